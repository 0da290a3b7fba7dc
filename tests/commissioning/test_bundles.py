import hashlib
import threading
from itertools import pairwise

import pytest

from edge_agent.errors import InputError
from edge_agent.service import setups
from edge_agent.store.installed import Installed
from tests.agent.rig import BUNDLE, Rig, simulated, write_config
from tests.commissioning.kit import SIMULATOR, cli, copy_bundle, tar_of
from tests.mosquitto import wait_until


def test_bundles_change_between_strokes_and_wear_carries_on(tmp_path, bundles, mosquitto, mes):
    a, b, _ = bundles
    with Rig(tmp_path, {"url": mosquitto.url}, model=str(a.path), new_tool=True) as rig:
        rig.strike(250)
        hand, strokes, enough = rig.hand, simulated()[1][250:], threading.Event()

        def keep_striking():
            while not enough.wait(0.01) and len(strokes) > 20:
                hand(strokes.pop(0))

        (press := threading.Thread(target=keep_striking)).start()
        for words, in_use in ((("install", b.path), b), (("rollback",), a)):
            assert f"runs with bundle {in_use.id}" in cli(rig.config, "bundle", *words).stdout
            hand(simulated()[1][300])  # in case the press has run out of strokes
            wait_until(lambda now=in_use: mes.latest("stroke").get("model") == now.id)
        enough.set()
        press.join()
        total = 400 - len(strokes) + 2
        wait_until(lambda: len(mes.unique("stroke")) == total)
    messages = mes.unique("stroke")
    assert [m["stroke"] for m in messages] == [m["seq"] for m in messages] == list(range(1, total + 1))
    changes = [(x, y) for x, y in pairwise(messages) if x["model"] != y["model"]]
    assert [y["model"] for _, y in changes] == [b.id, a.id]
    for before, after in changes:  # a new tool has 20 µm
        assert 30 < before["wear"]["low"] < after["wear"]["value"] < before["wear"]["high"]


def test_strokes_go_on_while_a_bundle_loads(tmp_path, monkeypatch):
    loading, may_finish, load = threading.Event(), threading.Event(), setups.load_bundle

    def slow_load(path, **options):
        loading.set()
        may_finish.wait(60)
        return load(path, **options)

    with Rig(tmp_path, model=str(BUNDLE), new_tool=True) as rig:
        monkeypatch.setattr(setups, "load_bundle", slow_load)
        limits = {"default": {"wear_limit": 150}}
        write_config(tmp_path, {"kind": "hand"}, model=str(BUNDLE), tools=limits, outbox={"max_mb": 9})
        said = []
        reload = threading.Thread(target=lambda: said.append(rig.do("reload").message))
        reload.start()
        assert loading.wait(60)
        assert rig.strike(5).wear.limit == 200
        may_finish.set()
        reload.join()
        assert (rig.strike(1).wear.limit, rig.state.stroke) == (150, 6)
    assert "The change to outbox needs a restart" in said[0]


def test_a_bundle_of_another_quantity_says_that_wear_is_kept_aside(tmp_path):
    def measure_burr(manifest):
        manifest["force"]["model"]["stations"][0]["calibration"]["growth"]["quantity"] = "burr"

    with Rig(tmp_path, model=str(BUNDLE), new_tool=True) as rig:
        rig.strike(30)
        said = cli(rig.config, "bundle", "install", copy_bundle(tmp_path / "burr", measure_burr).path).stdout
    assert "kept aside" in said


def garbage_network(folder):
    def change(manifest):
        (folder / "station-1.tflite").write_bytes(b"no model")
        manifest["files"]["station-1.tflite"] = hashlib.sha256(b"no model").hexdigest()

    return copy_bundle(folder, change).path


def damaged(folder):
    (copy_bundle(folder).path / "arrays.npz").write_bytes(b"")
    return folder


@pytest.mark.parametrize(
    ("make", "cause"),
    [(damaged, "checksum"), (garbage_network, "cannot be loaded"), (lambda _: BUNDLE.parent / "shear", "Hz")],
)
def test_a_bad_bundle_leaves_the_old_one(tmp_path, bundles, make, cause):
    bad, good = make(tmp_path / "bad"), bundles[0]
    with Rig(tmp_path, model=str(good.path)) as rig:
        write_config(tmp_path, {"kind": "hand"}, model=str(bad))
        with pytest.raises(InputError, match=cause):
            cli(rig.config, "reload")
        assert (rig.strike(2).model, rig.state.alarms) == (good.id, ("reload_refused",))
        write_config(tmp_path, {"kind": "hand"}, model=str(good.path))
        cli(rig.config, "reload")
        with pytest.raises(InputError, match=cause):
            cli(rig.config, "bundle", "install", bad)
        assert (rig.strike(2).model, rig.state.alarms) == (good.id, ())
    assert list(tmp_path.glob("state/bundles/*")) == []


def test_an_install_that_the_running_agent_refuses_is_taken_back(tmp_path):
    with Rig(tmp_path) as rig:
        write_config(tmp_path, {"kind": "simulator", "process": "shear"})
        with pytest.raises(InputError, match="Hz"):
            cli(rig.config, "bundle", "install", BUNDLE.parent / "shear")
        assert (rig.state.model, rig.state.alarms) == (None, ())
    assert Installed.read(tmp_path / "state").ids == set()


def test_each_tool_has_its_own_history_with_the_agent_stopped(tmp_path, bundles):
    a, b, c = bundles
    rig = Rig(tmp_path, model=str(a.path))
    piped = tar_of({f"./x/{file.name}": file.read_bytes() for file in c.path.iterdir()})
    assert "next start" in cli(rig.config, "bundle", "install", b.path).stdout
    assert "already" in cli(rig.config, "bundle", "install", b.path).stdout
    cli(rig.config, "bundle", "install", "-", "--tool", "../die 12", stdin=piped)
    with rig:
        assert rig.state.model == b.id
        rig.do("mount", tool="../die 12")
        cli(rig.config, "bundle", "rollback")
        assert rig.state.model == c.id
        cli(rig.config, "bundle", "rollback", "--tool", "../die 12")
        assert rig.state.model == a.id
        with pytest.raises(InputError, match="none to take back"):
            cli(rig.config, "bundle", "rollback")


def test_a_damaged_installed_bundle_is_mended_by_installing_it_again(tmp_path, bundles):
    rig = Rig(tmp_path)
    cli(rig.config, "bundle", "install", bundles[0].path)
    (tmp_path / "state" / "bundles" / bundles[0].id / "arrays.npz").write_bytes(b"")
    with pytest.raises(InputError, match="bundle rollback"), rig:
        pass
    cli(rig.config, "bundle", "install", bundles[0].path)
    with rig:
        assert rig.state.model == bundles[0].id


@pytest.mark.parametrize(
    ("piped", "cause"),
    [(b"", "no tar"), (tar_of({"a": b""}), "holds 0"), (tar_of({"../manifest.json": b""}), "not safe")],
    ids=["empty", "no bundle", "outside"],
)
def test_bad_piped_input_is_refused(tmp_path, piped, cause):
    with pytest.raises(InputError, match=cause):
        cli(write_config(tmp_path, SIMULATOR), "bundle", "install", "-", stdin=piped)
