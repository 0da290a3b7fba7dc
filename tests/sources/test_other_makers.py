import re
import socket

from tests.sources.bench import ROOT, Fake, Run, make_source


def test_the_documented_driver_runs_through_its_entry_point(tmp_path, monkeypatch, tape):
    page = (ROOT / "docs" / "sources.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    group, entry = re.search(r'\[project.entry-points."(.*)"\]\n(.*)\n', page).groups()
    assert len(code.splitlines()) <= 30
    (tmp_path / "acme_source.py").write_text(code)
    (package := tmp_path / "acme-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    monkeypatch.syspath_prepend(tmp_path)
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        listen = free.getsockname()

    with Fake("acme", tmp_path, tape, listen=listen) as fake, Run(make_source(fake.table())) as run:
        run.survives(lambda: fake.lose_scans(300), "samples_lost")
    assert all(map(tape.holds, run.whole_strokes()))
