import pytest

from edge_agent.service.config_file import read_document


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\n")])
def test_a_config_reads_the_same_however_it_is_saved(tmp_path, encoding, newline):
    text = 'press\xa0=\xa0"Süd\xa07"\n[source]\n\xa0\xa0speed = 2\n'
    (tmp_path / "agent.toml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_document(tmp_path / "agent.toml") == {"press": "Süd\xa07", "source": {"speed": 2}}
