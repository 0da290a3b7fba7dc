"""Each way in which a broker can fail loses nothing, and shows its cause in health and the log."""

import signal
import socket
import subprocess
import time

import pytest

from benchmarks.delivery_kills import compare
from tests.agent.rig import Rig
from tests.mosquitto import DOCUMENTED_SETTINGS, Mosquitto, Subscriber, wait_until

SECRET = "correct horse"


def seqs(mes):
    return [message["seq"] for message in mes.unique("stroke")]


def expect_problem(rig, caplog, cause):
    wait_until(lambda: cause in (rig.health.broker.problem or ""), what=cause)
    assert not rig.health.ok
    assert cause in caplog.text


def expect_recovery(rig, mes, strokes, cause):
    wait_until(lambda: len(seqs(mes)) >= strokes and mes.latest("health").get("ok"), what="recovery")
    assert seqs(mes) == list(range(1, strokes + 1))
    assert cause in mes.latest("health")["broker"]["last_problem"]
    wait_until(lambda: rig.health.outbox.waiting == 0)


def certificate(folder, name, signer=None, host="IP:127.0.0.1"):
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
    if signer:
        command += ["-CA", f"{signer}.crt", "-CAkey", f"{signer}.key", "-addext", f"subjectAltName={host}"]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    else:
        command += ["-addext", "keyUsage=keyCertSign"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def test_kills_of_broker_and_agent_lose_nothing(tmp_path):
    found = compare(tmp_path, strokes=3000, kills=3, strokes_per_s=300)
    assert found["strokes"] == 3000
    assert found["missing"] == found["out_of_order"] == found["seq_used_twice"] == 0
    assert found["other_than_undisturbed"] == 0
    assert found["final_wear_um"][0] == found["final_wear_um"][1] > 100


def test_a_denied_topic_waits_and_holds_up_no_other(tmp_path, caplog):
    acl = tmp_path / "acl"
    acl.write_text("topic deny presswear/v1/p7/stroke\ntopic readwrite #\n")
    with (
        Mosquitto(tmp_path / "broker", f"acl_file {acl}") as broker,
        Subscriber(broker.port) as mes,
        Rig(tmp_path, {"url": broker.url}) as rig,
    ):
        rig.strike(30)
        rig.do("set_context", coil="C-88")
        expect_problem(rig, caplog, "refused presswear/v1/p7/stroke: Not authorized")
        wait_until(lambda: "context" in [event["kind"] for event in mes.messages("event")])
        wait_until(lambda: "Not authorized" in str(mes.latest("health")["problems"]))
        assert (seqs(mes), mes.latest("state")["stroke"]) == ([], 30)
        acl.write_text("topic readwrite #\n")
        broker.process.send_signal(signal.SIGHUP)
        expect_recovery(rig, mes, 30, "Not authorized")


@pytest.mark.parametrize("key", ["password_file", "password_credential"])
def test_a_wrong_password(tmp_path, caplog, monkeypatch, key):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "p7", SECRET], check=True)
    (tmp_path / "secret").write_text(f"in{SECRET}\n")
    settings = f"allow_anonymous false\npassword_file {tmp_path / 'users'}"
    with (
        Mosquitto(tmp_path / "broker", settings) as broker,
        Subscriber(broker.port, prepare=lambda client: client.username_pw_set("p7", SECRET)) as mes,
        Rig(tmp_path, {"url": broker.url, "username": "p7", key: "secret"}) as rig,
    ):
        rig.strike(30)
        expect_problem(rig, caplog, "Check the username and password")
        (tmp_path / "secret").write_bytes(f"{SECRET}\r\n".encode())
        expect_recovery(rig, mes, 30, "Not authorized")
    assert SECRET not in caplog.text + str(mes.received)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("ca", "certificate is not trusted"), ("name", "mismatch"), ("client", "certificate")],
)
def test_tls_verifies_both_ends(tmp_path, caplog, fault, cause):
    certificate(tmp_path, "plant")
    certificate(tmp_path, "stranger")
    certificate(tmp_path, "broker", "plant", "DNS:elsewhere.invalid" if fault == "name" else "IP:127.0.0.1")
    certificate(tmp_path, "box", "stranger" if fault == "client" else "plant")
    trusted = tmp_path / "trusted.crt"
    trusted.write_bytes((tmp_path / ("stranger.crt" if fault == "ca" else "plant.crt")).read_bytes())
    files = {"cafile": "plant.crt", "certfile": "broker.crt", "keyfile": "broker.key"}
    settings = (
        "".join(f"{key} {tmp_path / name}\n" for key, name in files.items()) + "require_certificate true"
    )
    mqtt = {"ca_file": "trusted.crt", "cert_file": "box.crt", "key_file": "box.key"}
    with (
        Mosquitto(tmp_path / "broker", settings) as broker,
        Rig(tmp_path, mqtt | {"url": f"mqtts://127.0.0.1:{broker.port}"}) as rig,
    ):
        rig.strike(300)
        expect_problem(rig, caplog, cause)
        assert rig.health.outbox.waiting > 300
        if fault != "name":
            own = [str(tmp_path / name) for name in ("plant.crt", "broker.crt", "broker.key")]
            with Subscriber(broker.port, prepare=lambda client: client.tls_set(*own)) as mes:
                certificate(tmp_path, "box", "plant")
                trusted.write_bytes((tmp_path / "plant.crt").read_bytes())
                wait_until(lambda: len(seqs(mes)) == 300)
                assert seqs(mes) == list(range(1, 301))


def test_a_broker_that_falls_silent(tmp_path, caplog, mosquitto, mes):
    with Rig(tmp_path, {"url": mosquitto.url, "timeout_s": 1}) as rig:
        rig.strike(10)
        wait_until(lambda: len(seqs(mes)) == 10)
        mosquitto.process.send_signal(signal.SIGSTOP)
        rig.strike(20)
        expect_problem(rig, caplog, "silent")
        mosquitto.process.send_signal(signal.SIGCONT)
        expect_recovery(rig, mes, 30, "silent")
        wait_until(lambda: mes.latest("status")["online"])


def test_a_port_that_does_not_speak_mqtt_does_not_delay_a_stop(tmp_path, caplog):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with Rig(tmp_path, {"url": f"mqtt://127.0.0.1:{server.getsockname()[1]}", "timeout_s": 1}) as rig:
            with server.accept()[0] as link:
                link.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n" + b"x" * 200)
                wait_until(lambda: rig.health.broker.problem)
            expect_problem(rig, caplog, "silent")
            assert rig.strike(5).stroke == 5
        assert rig.running.done()


def test_health_shows_that_nobody_subscribes_and_a_resend_makes_up_for_it(tmp_path, caplog, mosquitto):
    with Rig(tmp_path, {"url": mosquitto.url}) as rig:
        rig.strike(20)
        wait_until(lambda: "Nobody subscribes" in caplog.text and rig.health.outbox.waiting == 0)
        assert rig.health.broker.subscribers is False
        with Subscriber(mosquitto.port) as mes:
            assert "5 to 20" in rig.do("resend", first=5, last=999).message
            wait_until(lambda: len(seqs(mes)) == 16)
            assert seqs(mes) == list(range(5, 21))
            assert rig.health.broker.subscribers is True
            assert "holds 1 to 20" in rig.ask("resend", first=21, last=30).message


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_state_and_alarms_are_current_while_a_backlog_drains(tmp_path, caplog, version):
    broker = Mosquitto(tmp_path / "broker", DOCUMENTED_SETTINGS)
    mqtt = {"url": broker.url, "version": version, "max_messages_per_s": 100}
    rig = Rig(tmp_path, mqtt, tools={"default": {"index_warning": 0.01}})
    with rig:
        rig.strike(200)
        expect_problem(rig, caplog, "cannot be reached")
    with broker, Subscriber(broker.port) as mes, rig:
        wait_until(lambda: len(seqs(mes)) == 200)
    order = [topic.split("/", 3)[3] for topic, _, _ in mes.received]
    assert {"state", "alarm/wear_warning", "status"} <= set(order[: order.index("stroke")])
    assert mes.messages("state")[0]["stroke"] == 200


def test_strokes_that_the_broker_acknowledged_and_lost_are_sent_again(tmp_path):
    with Mosquitto(tmp_path / "broker") as broker, Rig(tmp_path, {"url": broker.url, "overlap_s": 60}) as rig:
        rig.strike(10)
        wait_until(lambda: rig.health.outbox.waiting == 0)
        broker.kill()
        time.sleep(0.1)
        rig.__exit__()
        with Subscriber(broker.start().port) as mes, rig:
            wait_until(lambda: len(seqs(mes)) == 10)
