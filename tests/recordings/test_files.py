"""The files themselves: opened without this project, cut off, killed in mid-write, and exported."""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from edge_agent.cli import app
from edge_agent.errors import InputError
from edge_agent.recordings import export, layout
from edge_agent.recordings.lives import read_lives
from tests.agent.rig import EDGE_AGENT, ask_agent, write_config
from tests.mosquitto import wait_until
from tests.recordings.shop import Shop, true_numbers
from trainer.data import load_data
from trainer.reading import Reading

MANUAL = Path(__file__).parents[2] / "docs" / "recordings.md"
HOSTILE = '=HYPERLINK("x")/../<b>ü'


def command(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def config_of(shop):
    return write_config(shop.config.state_dir.parent, {"kind": "simulator"})


@pytest.fixture
def shop(tmp_path):
    with Shop(tmp_path / "p1", tool=HOSTILE) as shop:
        shop.do("set_context", job="007", coil=HOSTILE)
        shop.inspect(20)
        shop.strike(60, photos=True)
        shop.inspect(80)
    return shop


def test_the_manuals_lines_open_an_export_without_this_project(shop, tmp_path):
    command("recordings", "export", tmp_path / "p7", "--config", config_of(shop))
    (lines,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)
    found = (
        "[strokes.stroke.tolist(), strokes.job[0], strokes.coil[0], about['tool'], float(force[59][0, 0]), "
        "[each['wear'] for each in events[events.kind == 'inspection'].detail], frames.stroke.tolist()]"
    )
    script = (
        f"import sys\nsys.modules.update(edge_agent=None, trainer=None)\n{lines}\nprint(json.dumps({found}))"
    )
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    expected = [list(range(1, 61)), "007", HOSTILE, HOSTILE, 60 / 2**20, [20, 80], list(range(1, 61, 10))]
    assert json.loads(printed.stdout) == expected


def test_users_text_reaches_no_path(shop):
    assert all(re.fullmatch(r"[\w.-]+", each.name, re.ASCII) for each in shop.folder.rglob("*"))
    assert "/" not in layout.life_name("../../x")  # an imported tool brings its own life's id
    header, row = command("recordings", "list", shop.folder).stdout.splitlines()
    assert row.startswith(shop.life) and HOSTILE in row
    assert dict(zip(header.split()[-5:], row.split()[-5:], strict=True)) == {
        **{"start": "new", "strokes": "1-60", "runs": "4", "frames": "6", "inspections": "2"}
    }


@pytest.mark.parametrize("share_left", [0, 0.01, 0.5, 0.99])
def test_a_cut_off_file_is_skipped_by_name(shop, share_left, caplog):
    life = shop.folder / shop.life
    cut = [sorted(life.glob(pattern))[1] for pattern in ("*.npz", "*.life.jsonl", "*.frame.json")]
    for file in cut:
        file.write_bytes(file.read_bytes()[: int(share_left * file.stat().st_size)])
    data = load_data(shop.folder, Reading())
    assert (
        true_numbers(data.lives[0].strokes)
        == data.lives[0].numbers.tolist()
        == [*range(1, 17), *range(33, 61)]
    )
    assert len(data.inspections.readings) == 1 and len(read_lives(shop.folder)[0].frames) == 5
    said = caplog.text
    assert all(f"{file} is damaged" in said for file in cut)


def test_a_flipped_bit_in_the_samples_is_found(shop, caplog):
    file = sorted((shop.folder / shop.life).glob("*.npz"))[1]
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert len(load_data(shop.folder, Reading()).lives[0].strokes) == 44
    assert file.name in caplog.text


def test_what_a_power_cut_left_half_done_is_cleared(shop, tmp_path):
    life = shop.folder / shop.life
    litter = [life / ".0000000000099-1-2.strokes.npz.partial", life / "0000000000098-7-7.frame.jpg"]
    for file in [*litter, life / "notes.txt"]:
        file.write_bytes(b"half")
    with Shop(tmp_path / "p1", die=shop.die) as again:
        again.strike(20)
    assert not any(file.exists() for file in litter) and (life / "notes.txt").exists()
    assert again.recorded() == list(range(1, 81))


def test_a_newer_format_is_refused_by_every_reader(shop, tmp_path):
    (shop.folder / layout.MARKER).write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        load_data(shop.folder, Reading())
    with pytest.raises(InputError, match="Upgrade"):
        command("recordings", "export", tmp_path / "out", "--config", config_of(shop))
    assert not (tmp_path / "out").exists()


def test_export_overwrites_nothing_and_goes_through_a_pipe(shop, tmp_path):
    with pytest.raises(InputError, match="not empty"):
        command("recordings", "export", tmp_path, "--config", config_of(shop))
    piped = command("recordings", "export", "-", "--config", config_of(shop)).stdout_bytes
    with tarfile.open(fileobj=io.BytesIO(piped)) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive}
    own = [each for each in shop.folder.rglob("*") if each.is_file()]
    assert files == {each.relative_to(shop.folder).as_posix(): each.read_bytes() for each in own}


def test_exports_from_before_and_after_a_clear_out_add_up(shop, tmp_path):
    command("recordings", "export", tmp_path / "data" / "may", "--config", config_of(shop))
    shutil.rmtree(shop.folder / shop.life)
    with Shop(tmp_path / "p1", die=shop.die, clock=shop.clock) as again:
        again.strike(40)
    command("recordings", "export", tmp_path / "data" / "june", "--config", config_of(shop))
    (life,) = load_data(tmp_path / "data", Reading()).lives
    assert true_numbers(life.strokes) == life.numbers.tolist() == list(range(1, 101))


def test_export_keeps_up_with_relabelling_and_thinning(tmp_path):
    short = np.ones((1, 100))
    with Shop(tmp_path / "p1", recordings={"max_mb": 1}) as shop:
        shop.rush(800, short)

        def meanwhile(files):
            yield next(files)
            shop.inspect(50)
            shop.rush(2000, short)
            yield from files

        export.write_folder(meanwhile(export.snapshot(shop.config.state_dir)), tmp_path / "out")
        names = {each.name for each in (shop.folder / shop.life).iterdir()}
    copied = sorted(each.name for each in (tmp_path / "out" / shop.life).iterdir())
    assert names <= set(copied) and len({name.split(".")[0] for name in copied}) == len(copied)


def test_a_killed_agent_leaves_whole_files_and_exports_meanwhile_are_whole(tmp_path, caplog):
    source = {"kind": "simulator", "speed": 2000.0, "life_strokes": 100_000, "run_strokes": 20_000}
    config = write_config(tmp_path, source, new_tool=True, recordings={"max_mb": 1}, web={"enabled": False})
    folder, reached = tmp_path / "state" / layout.FOLDER, 0

    def last_stroke():
        return max(
            (piece.last for life in folder.glob("life-*") for piece in layout.pieces_in(life)), default=0
        )

    for turn in range(2):
        with subprocess.Popen([*EDGE_AGENT, "run", "--config", config], stderr=subprocess.DEVNULL) as agent:
            try:
                wait_until(lambda goal=reached + 400: last_stroke() > goal, 60)
                assert ask_agent(tmp_path, "inspect", wear=30 + turn, unit="um").ok
                command("recordings", "export", tmp_path / f"copy-{turn}", "--config", config)
                wait_until(lambda n=turn: len(list(folder.glob("*/*.life.jsonl"))) > n, 60)
            finally:
                agent.kill()
        reached = last_stroke()
    for each in ("copy-0", "copy-1", "state"):
        (life,) = (data := load_data(tmp_path / each, Reading())).lives
        assert life.from_new and life.numbers[0] == 1 and life.numbers[-1] > 400
    assert [each.wear for each in data.inspections.readings] == [30, 31]
    assert "damaged" not in caplog.text
