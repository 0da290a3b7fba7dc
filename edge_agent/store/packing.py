"""Stored values are compressed, which spares the disk, and so carry a checksum, which SQLite's pages lack."""

import zlib

# Primes the compressor. It is part of the stored format: change it only with the version.
_VOCABULARY = (
    b'{"arrays":["a0","a1","a2","a3"],"document":{"format":1,"name":"","began_new":true,"setup_mode":false,'
    b'"alarms":{},"channels":["punch"],"watch":{"teaching":false,"taught":[],"channels":{"0":{"envelope":'
    b'{"template":{"band":[0.35,0.65],"fall_band":[0.35,0.65],"load_share":null,"unit_samples":,"span":[-0.],'
    b'"phases":{"clamping":["blanking":["pre_stripping":["stripping":["push":["withdraw":[]},"within":null},'
    b'"moments":"a0"},"peak":,"peak_variance":,"usual_pull":0.,"pull":0.}},"good_strokes":,"stepped":[],'
    b'"coil_expected":0,"friction":false},"stations":{"main":{"life":"","anchor":{"stroke":0,"new":true,'
    b'"wear":null,"spread":null,"unit":null,"quantity":null},"stroke":,"index":{"lengths":[],"peaks":[],'
    b'"jitter":[0.0],"count":,"step_score":0.,"steps":,"zero":,"level":0.0},"model":"","track":{"belief":'
    b'{"weight":"a1","mean":"a2","covariance":"a3"},"outlook":{"value":,"spread":,"wear_per_stroke":0.0,'
    b'"remaining":[],"signal":,"signal_variance":},"strokes":,"blind":0,"evidence_sum":,"evidence_count":,'
    b'"evidence_seen":,"last_evidence":,"noisiness":1.,"stage":"steady"},"scale":["edge_radius","um"],'
    b'"estimator":{"first":[],"previous":[],"changes":[],"distances":[],"spacing":1,"change":0.0,'
    b'"variance":0.0},"reading":null,"unseen":0,"misfits":0,"misfit":"","wrong_tool":false,"aside":null,'
    b'"photos":{"stroke":,"lines":[[]],"photos":,"strays":0,"offset":0.0},"disagree":false}},"earlier":null,'
    b'"period_s":0.,'
    b'"running":true,"faulty":0,"foreign":false,"after_gap":false},"used_s":"source":"wall_s":"boot":'
    b'"monotonic_s":"stroke_seq":"label":"confidence":0."force":{"quantity":"camera":{"quantity":'
    b'"kind":"alarm","message":"","detail":{"teaching","unknown_start","run_in","accelerated","stations":[{'
    b'"value":null,"low":null,"high":null,"unit":null,"limit":null,"stage":null,"remaining_strokes":null,'
    b'"remaining_low":null,"remaining_high":null},{"id":"","seq":,"press":"","tool":"default","life":"",'
    b'"stroke":,"time":"20Z","model":null,"context":{"job":null,"coil":null},"force":{"peak":,"reverse":-,'
    b'"unit":"kN"},"channels":{"ch0":{"peak":,"reverse":-,"work":}},"wear":{"station":"main","life":"",'
    b'"stroke":,"quantity":"edge_radius","index":,"value":,"low":,"high":,"unit":"um","limit":200.0,'
    b'"stage":"steady","remaining_strokes":,"remaining_low":,"remaining_high":,"force":null,'
    b'"camera":null},"anomaly":false,'
    b'"anomalies":[],"quality":[]}'
)
_WINDOW_BITS = 13  # a small window is quicker to set up, and messages are short


def pack(value: bytes) -> bytes:
    packer = zlib.compressobj(3, wbits=_WINDOW_BITS, memLevel=5, zdict=_VOCABULARY)
    return packer.compress(value) + packer.flush()


def unpack(packed: bytes) -> bytes:
    """Raises zlib.error for damaged bytes. Padding after the end is ignored."""
    unpacker = zlib.decompressobj(_WINDOW_BITS, zdict=_VOCABULARY)
    if not isinstance(packed, bytes):
        raise zlib.error("a stored value has changed its type")
    value = unpacker.decompress(packed)
    if not unpacker.eof:
        raise zlib.error("a stored value is cut short")
    return value
