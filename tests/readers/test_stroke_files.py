import numpy as np
import pytest

from edge_agent.errors import InputError
from edge_agent.readers import open_recording
from trainer.data import load_data
from trainer.reading import Reading

RNG = np.random.default_rng(0)
LOAD = 300 * np.exp(-((np.linspace(-4, 6, 80)) ** 2))
NUMBERS = [5852 + 3 * i + (i > 10) * 40 for i in range(24)]


def save_stroke(path, number, heading="Force,AE", scale=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    force = np.r_[number, LOAD[1:] * 50] * scale
    np.savetxt(path, np.column_stack([force, RNG.normal(size=80)]), "%.3f", ",", header=heading, comments="")


@pytest.fixture
def punch(tmp_path):
    """As the MultiModPunch data set is laid out."""
    rows = [rf"{n},0.5,Sensors\{n}.csv,Image\{n}.png,1" for n in NUMBERS]
    for number in NUMBERS:
        save_stroke(tmp_path / f"punch/Sensors/{number}.csv", number)
    (tmp_path / "punch/LookUp.csv").write_text(
        "\n".join(["Stroke,Thickness,Sensors,Image,Labels", *rows[::-1]])
    )
    return tmp_path / "punch"


def numbers_read(path, **options):
    recording = open_recording(path, sample_rate_hz=1000, **options)
    strokes = list(recording.events())
    assert recording.signal.channels == ("Force",)
    numbers = (recording.origin.counter_offset + np.cumsum([stroke.elapsed for stroke in strokes])).tolist()
    assert numbers == [stroke.samples[0, 0] for stroke in strokes]
    return numbers


@pytest.mark.parametrize(
    ("below", "layout"), [("", None), ("LookUp.csv", None), ("Sensors", None), ("Sensors", "rows")]
)
def test_an_index_or_the_names_give_the_stroke_numbers(punch, below, layout):
    assert numbers_read(punch / below, layout=layout) == NUMBERS


def test_bad_files_are_skipped_by_name(punch, caplog):
    files = [punch / f"Sensors/{number}.csv" for number in NUMBERS]
    files[0].write_bytes(b"")
    files[3].write_bytes(files[3].read_bytes()[:-9])
    files[5].write_text("".join(files[5].read_text().splitlines(True)[:60]))
    files[7].unlink()
    files[9].rename(files[9].with_suffix(".CSV"))
    assert numbers_read(punch) == [n for i, n in enumerate(NUMBERS) if i not in (0, 3, 5, 7)]
    assert all(files[i].name in caplog.text for i in (0, 3, 5, 7))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (r"..\outside.csv", "not within"),
        ("{outside}", "not within"),
        (r"C:\data\1.csv", "not within"),
        (r"\\server\share\1.csv", "not within"),
        ("secret.key", "not a recording"),
        ("link.csv", "not a recording"),
        (r"Sensors\5852.csv", "one file for several strokes"),
    ],
)
def test_an_index_names_only_recordings_in_its_folder(punch, cell, message):
    save_stroke(punch.parent / "outside.csv", 1)
    (punch / "secret.key").write_text("1\n2\n")
    (punch / "link.csv").symlink_to("secret.key")
    with (punch / "LookUp.csv").open("a") as index:
        index.write(f"\n9000,0.5,{cell.format(outside=punch.parent / 'outside.csv')},,")
    with pytest.raises(InputError, match=message):
        open_recording(punch / "LookUp.csv", sample_rate_hz=1000)


@pytest.mark.parametrize(
    ("inspected", "first", "from_new"),
    [((1, 110), 1, True), ((5852, 5961), 5852, False), ((1, 5961), 5852, False)],
)
def test_the_inspections_show_whether_the_numbers_are_a_press_counter(punch, inspected, first, from_new):
    (punch / "inspections.csv").write_text(
        "run,stroke,wear_um\npunch,{},20\nSensors,{},90".format(*inspected)
    )
    (life,) = load_data(punch, Reading(1000)).lives
    assert (life.numbers[0], life.numbers[-1], life.from_new) == (first, first + 109, from_new)


@pytest.mark.parametrize("samples_a_file", [110, 160])
def test_a_stream_that_a_clock_cut_into_files_stays_a_stream(tmp_path, samples_a_file):
    stream = np.tile(LOAD, 60)
    for i in range(25):
        np.save(tmp_path / f"{i}.npy", stream[i * samples_a_file :][:samples_a_file])
    assert open_recording(tmp_path, sample_rate_hz=1000).layout == "stream"


def test_units_are_converted_for_each_file_and_never_mixed(tmp_path):
    for number in range(1, 25):
        unit, scale = ("N", 1000) if number % 2 else ("kN", 1)
        save_stroke(tmp_path / f"{number}.csv", number, f"Force [{unit}],AE", scale)
    assert numbers_read(tmp_path, layout="rows") == list(range(1, 25))
    save_stroke(tmp_path / "25.csv", 25, "Force [V],AE")
    with pytest.raises(InputError, match=r"25\.csv differs .* unit \(V against kN\)"):
        numbers_read(tmp_path, layout="rows")


@pytest.mark.parametrize(
    ("scales", "message"), [((1, 1, 1000, 1000), "not in one unit"), ((1, 1000, 1, 1), "mixed")]
)
def test_unnamed_units_that_differ_show_in_the_size_of_the_strokes(tmp_path, scales, message):
    for i, scale in enumerate(scales):
        (tmp_path / f"life-{i // 2}").mkdir(exist_ok=True)
        np.save(tmp_path / f"life-{i // 2}/{i}.npy", np.tile(LOAD * scale, (15, 1)))
    with pytest.raises(InputError, match=message):
        load_data(tmp_path, Reading(1000, "rows"))


def test_a_folder_of_stroke_files_is_one_life_and_strays_are_named(punch, caplog):
    assert [len(life.strokes) for life in load_data(punch / "Sensors", Reading(1000)).lives] == [24]
    (punch.parent / "life-2.h5").touch()
    assert [life.name for life in load_data(punch.parent, Reading(1000)).lives] == ["punch"]
    assert "Passed over, as no recordings: life-2.h5." in caplog.text
