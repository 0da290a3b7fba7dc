"""Stored values are compressed, which spares the disk, and so carry a checksum, which SQLite's pages lack."""

import zlib

# Primes the compressor for short messages. It is part of the stored format: change it only with the version.
_VOCABULARY = (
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
_WINDOW_BITS = 12  # a small window is quicker to set up, and messages are short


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
