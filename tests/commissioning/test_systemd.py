"""The installer runs for real under a prefix, on a small wheel that stands in for presswear."""

import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.commissioning.kit import ROOT

UNIT = ROOT / "systemd" / "presswear@.service"
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is missing.")


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def install(folder, version, agent_module=""):
    (wheels := folder / f"wheels {version}").mkdir()
    about = f"presswear-{version}.dist-info"
    files = {
        "edge_agent/cli.py": f"def main(): print({version!r})",
        "edge_agent/service/agent.py": agent_module,
        "ai_edge_litert/interpreter.py": "",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: presswear\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": "[console_scripts]\nedge-agent = edge_agent.cli:main\n",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(wheels / f"presswear-{version}-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    options = ["--prefix", folder / "box", "--wheels", wheels, "--python", sys.executable]
    return run(ROOT / "systemd" / "install.sh", *options)


def upgrade(folder, agent_module):
    """Over an old release, a config and a state, which must stay as they are."""
    box = folder / "box"
    own = [box / "etc/presswear/p7.toml", box / "var/lib/presswear/p7/agent.db"]
    (releases := box / "opt/presswear/releases").mkdir(parents=True)
    for name in ("old", "older"):
        (releases / name).mkdir()
    (current := box / "opt/presswear/current").symlink_to(releases / "old")
    for path in own:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    before = [path.stat() for path in own]
    done = install(folder, "2.0", agent_module)
    assert [path.stat() for path in own] == before
    return done, current.readlink().name, {path.name for path in releases.iterdir()}


def test_an_upgrade_keeps_config_and_state_and_a_failed_one_keeps_the_release(tmp_path):
    with ThreadPoolExecutor() as pool:
        good, bad = pool.map(upgrade, (tmp_path / "good", tmp_path / "bad"), ("", "raise ImportError"))
    done, current, releases = bad
    assert done.returncode and "unchanged" in done.stderr and (current, releases) == ("old", {"old", "older"})
    done, current, releases = good
    assert (done.returncode, releases) == (0, {"old", current}), done.stderr
    box = tmp_path / "good" / "box"
    assert run(box / "usr/local/bin/edge-agent").stdout == "2.0\n"
    unit = (box / "etc/systemd/system" / UNIT.name).read_text()
    assert f"ExecStart={box}/opt/presswear/current/bin/edge-agent run" in unit
    assert (box / "etc/udev/rules.d/70-presswear.rules").exists()


@pytest.mark.parametrize("words", [["--wheels", "."], ["--wheels"], ["--python", "false"], ["--force"]])
def test_the_installer_refuses_bad_options_before_it_writes(tmp_path, words):
    done = run(
        ROOT / "systemd" / "install.sh", "--prefix", tmp_path / "box", "--python", sys.executable, *words
    )
    assert (done.returncode, done.stderr[:7]) == (2, "Error: ") and not (tmp_path / "box").exists()


@needs_systemd
def test_the_unit_verifies(tmp_path):
    unit = UNIT.read_text().replace("/opt/presswear/current", sys.prefix)
    for text, code in ((unit, 0), (unit.replace("WatchdogSec", "Watchdog"), 1)):
        (tmp_path / UNIT.name).write_text(text)
        done = run("systemd-analyze", "verify", "--recursive-errors=no", tmp_path / UNIT.name)
        assert done.returncode == code, done.stderr


@needs_systemd
def test_the_units_exposure_is_at_most_2_5():
    done = run("systemd-analyze", "security", "--offline=true", "--threshold=25", UNIT)
    assert done.returncode == 0 and "Overall exposure" in done.stdout, done.stdout + done.stderr
