import logging
import socket
import ssl
import subprocess
from contextlib import ExitStack

import pytest

from edge_agent.commissioning.check.page import page_line
from edge_agent.errors import InputError
from edge_agent.service.config import parse_config
from edge_agent.web import page, port
from edge_agent.web.settings import WebSettings
from tests.mosquitto import free_port, wait_until
from tests.web.kit import TOKEN, Press, bearer, token_file

PRIVATE = ("/api/now", "/api/curve", "/api/fault", "/api/photo", "/api/history", "/metrics")


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(page, "RETRY_S", 0.0)
    monkeypatch.setattr(page, "TICK_S", 0.02)


@pytest.mark.parametrize(
    ("web", "refusal"),
    [
        ({"host": "0.0.0.0"}, "needs token_file"),
        ({"host": "::"}, "needs token_file"),
        ({"names": ["p7.plant.example"]}, "needs token_file"),
        ({"host": ""}, "web.host: must be an IP address"),
        ({"names": ["*"], "token_file": "token"}, "must be a host name"),
        ({"key_file": "key.pem"}, "needs cert_file"),
        ({"token": TOKEN}, "web.token: unknown key"),
    ],
)
def test_an_unsafe_config_is_refused(tmp_path, web, refusal):
    with pytest.raises(InputError, match=refusal) as caught:
        parse_config({"press": "p7", "source": {"kind": "hand"}, "web": web}, tmp_path)
    assert TOKEN not in str(caught.value)


def test_without_a_set_port_each_takes_the_next_free_one_on_loopback():
    settings = WebSettings()
    with port.listen(settings) as one, port.listen(settings) as two:
        (host, first), (_, second) = one.getsockname(), two.getsockname()
        assert host == "127.0.0.1" and first != second and {first, second} <= set(port.DEFAULT_PORTS)
        assert port.url_of(settings, two) == f"http://127.0.0.1:{second}/"


def test_a_taken_port_is_a_problem_until_it_is_free(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    taken = socket.create_server(("127.0.0.1", 0))
    settings = WebSettings(port=taken.getsockname()[1])
    with taken, Press(tmp_path, {"port": settings.port}) as press:
        assert press.strike(2).stroke == 2
        assert "is taken" in press.health.problems[0] and press.health.page.url is None
        assert (
            page_line(settings, None).verdict
            == page_line(settings, press.ask("status").status).verdict
            == "FAIL"
        )
        taken.close()
        wait_until(lambda: press.health.page.url == press.url)
        assert press.health.ok and press.get("/healthz").status == 200
        assert press.url in page_line(settings, press.ask("status").status).finding
    assert caplog.text.count("is taken") == 1 and press.url in caplog.text
    assert page_line(settings, None).verdict == "ok"  # so the agent has let go of it


def test_off_the_box_nothing_of_the_press_is_told_without_the_token(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with Press(tmp_path, {"host": "0.0.0.0", "names": ["P7.example"], **token_file(tmp_path)}) as press:
        for wrong in ({}, bearer(""), bearer(TOKEN[:-1]), bearer("é" * 32), {"authorization": TOKEN}):
            assert {press.get(path, wrong).status for path in PRIVATE} == {401}
            assert press.post("regrind", wrong).status == 401
        answers = [press.get(path, bearer() | {"host": "p7.example"}) for path in PRIVATE]
        assert {each.status for each in answers} == {200}
        assert press.get("/").status == press.get("/healthz").status == 200
        assert press.health.page.url == f"http://p7.example:{press.port}/"

        token_file(tmp_path, "short")
        wait_until(lambda: "web.token_file" in (press.health.page.problem or ""))
        assert {press.get("/api/now", bearer(each)).status for each in (TOKEN, "short", "")} == {401}
        token_file(tmp_path, TOKEN[::-1])
        wait_until(lambda: press.get("/api/now", bearer(TOKEN[::-1])).status == 200)
        assert TOKEN not in "".join([caplog.text, press.health.model_dump_json(), *(a.text for a in answers)])
    settings = WebSettings(host="0.0.0.0", port=free_port(), token_file=tmp_path / "token")
    assert "without TLS" in page_line(settings, None).finding


def certify(folder):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "cert.pem")


def test_tls_waits_for_its_certificate_and_follows_a_renewal(tmp_path):
    def is_served(trust):
        try:
            return press.get("/healthz", tls=trust).status == 200
        except ssl.SSLCertVerificationError:
            return False

    with Press(tmp_path, {"cert_file": "cert.pem", "key_file": "key.pem"}) as press:
        assert "web.cert_file" in press.health.page.problem
        trust = certify(tmp_path)
        assert wait_until(lambda: press.health.page.url).startswith("https://") and is_served(trust)
        trust = certify(tmp_path)
        wait_until(lambda: is_served(trust))
        (tmp_path / "key.pem").write_text("damaged")
        wait_until(lambda: press.health.page.problem)
        assert is_served(trust)


def test_requests_that_another_site_can_cause_are_refused(tmp_path):
    with Press(tmp_path) as press:
        life, own = press.state.life, {"origin": press.url.rstrip("/"), "sec-fetch-site": "same-origin"}
        for host in ("other.example", "127.0.0.1.other.example", "other.example@127.0.0.1", ""):
            assert press.get("/api/now", {"host": host}).status == 421
        for foreign in (
            {"origin": "http://127.0.0.1:1"},
            {"origin": "null"},
            {"sec-fetch-site": "same-site"},
            {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"},
        ):
            assert press.get("/api/now", foreign).status == press.post("regrind", foreign).status == 403
        assert press.post("regrind", own | {"content-type": "text/plain"}).status == 415
        assert press.get("/api/command?press=p7").status == 405
        assert press.get("/../page.py").status == 404
        assert press.state.life == life

        linked = press.get("/", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
        assert linked.status == 200 and "frame-ancestors 'none'" in linked.headers["content-security-policy"]
        assert press.get("/api/now", {"host": f"localhost:{press.port}"}).status == 200
        assert press.post("regrind", own).json["ok"] and press.state.life != life


def test_clients_that_never_finish_are_dropped_and_hold_up_nothing(tmp_path, caplog):
    with ExitStack() as stack, Press(tmp_path) as press:
        assert press.post("set_context", job="x" * 5000).status == 413
        idle = [stack.enter_context(press.connect()) for _ in range(port.MOST_CONNECTIONS + 1)]
        idle[-1].sendall(b"GET /page.css HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100)  # and never reads
        head = b"POST /api/command HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        idle[-2].sendall(head + b"Content-Length: 100\r\n\r\n{")
        assert idle[0].recv(1) == b""
        assert press.show(3).stroke == 3
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    socket.create_server(("127.0.0.1", press.port)).close()  # the page has stopped in spite of them
