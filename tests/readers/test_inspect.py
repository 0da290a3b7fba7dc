import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.readers import open_recording
from edge_agent.simulator import Life, PressSettings
from tests.readers.saving import lvm_header, lvm_segment
from tests.recordings.shop import Shop, true_numbers
from trainer.commands.inspect import inspect


def test_it_says_what_it_understood_and_plots_it(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    force = np.concatenate([b.samples[:, 0] for b in Life(PressSettings(run_strokes=12), 0).blocks()])
    columns = {"$\\punch$": force * 1000, "Taco": force * 0}
    segments = (lvm_segment(columns, 1000, "Newtons", x0=x0) for x0 in (0, 100))
    (tmp_path / "a.lvm").write_text(lvm_header() + "".join(segments))
    inspect(tmp_path / "a.lvm")
    said = " ".join(capsys.readouterr().out.split())
    for words in (
        "LabVIEW",
        "1,000 Hz, from the time column",
        "[Newtons]: not used",
        "unit: kN",
        "Strokes: 24",
        "Gaps: 1",
    ):
        assert words in said
    assert (tmp_path / "a-strokes.png").read_bytes().startswith(b"\x89PNG")

    np.save(tmp_path / "a.npy", force[:600].reshape(3, 200))
    inspect(tmp_path / "a.npy", sample_rate=1000, layout="rows")  # replaces the earlier plot
    assert "from --sample-rate" in capsys.readouterr().out
    (tmp_path / "photo.png").write_bytes(b"someone's")
    with pytest.raises(InputError, match="no earlier plot"):
        inspect(tmp_path / "a.lvm", tmp_path / "photo.png")


def test_a_life_of_the_agent_s_recordings_is_a_recording(tmp_path):
    with Shop(tmp_path / "p7") as shop:
        shop.strike(30)
    assert true_numbers(open_recording(shop.folder / shop.life).events()) == list(range(1, 31))
    with pytest.raises(InputError, match="one life"):
        open_recording(shop.folder)
