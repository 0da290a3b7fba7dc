import shutil

import cv2
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from tests.images.kit import save, texture, write_bars
from tests.recordings.shop import Shop
from trainer.images.labels import read_labels
from trainer.images.listing import list_photos
from trainer.images.options import PhotoReading
from trainer.images.photos import label_photos, load_photos
from trainer.images.split import split


def load(data, work, **reading):
    return load_photos(label_photos(data, PhotoReading(**reading)), PhotoReading(**reading), 32, work)


@pytest.mark.parametrize(
    ("texts", "given_unit", "values", "unit"),
    [
        (["0.10", "0", "0.8", "0.1"], None, (0, 0.1, 0.8), "mm"),
        (["0,10", "0,15"], None, (0.1, 0.15), "mm"),
        (["r_0.10mm", "r_0.05mm", "r_0"], None, (0, 0.05, 0.1), "mm"),
        (["100um", "20 µm"], None, (20, 100), "um"),
        (["0.2mm", "50um"], None, (50, 200), "um"),
        (["20", "100", "3"], "um", (3, 20, 100), "um"),
        (["0", "1", "2"], None, None, None),
        (["1.0", "2.0"], None, None, None),
        (["r10", "r15"], None, None, None),
        (["0.1", "0.2"], "none", None, None),
        (["new", "worn", "0.1"], None, None, None),
    ],
)
def test_labels_are_ordered_only_where_that_is_clear(texts, given_unit, values, unit):
    labels, _ = read_labels(texts, given_unit)
    assert (labels.values, labels.unit) == (values, unit)


@pytest.mark.parametrize(
    ("texts", "unit", "cause"),
    [
        (["a", "a"], None, "at least two"),
        (["10", "worn"], "um", "'worn' is no wear"),
        (["-10", "-20"], "um", "is no wear"),
        (["10um", "20"], None, "'20' has no unit"),
        (["10um", "20%"], None, "per cent"),
        ([str(20 + n / 2) for n in range(99)], None, "without a unit"),
    ],
)
def test_unclear_labels_are_refused(texts, unit, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(texts, unit)


@given(st.sets(st.integers(0, 5000), min_size=2, max_size=200))
def test_the_soft_targets_keep_the_true_wear(wears):
    labels, truth = read_labels([str(wear / 10) for wear in wears], "um")
    targets = labels.targets(truth)
    assert labels.continuous == (len(wears) > 32)
    assert len(set(labels.names)) == len(labels.names)
    assert targets.min() >= 0
    np.testing.assert_allclose(targets.sum(axis=1), 1)
    np.testing.assert_allclose(targets @ labels.values, truth, atol=1e-9)


@given(st.integers(3, 40), st.integers(2, 16), st.integers(0, 99))
def test_no_part_is_on_two_sides_and_each_class_on_all(parts, labels, seed):
    groups = np.repeat(np.arange(parts * labels), 4)
    classes = groups % labels
    sides = vars(split(groups, classes, np.arange(len(groups)), seed, "part")).values()
    assert sum(len(set(groups[side])) for side in sides) == parts * labels
    assert all(len(set(classes[side])) == labels for side in sides)


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("part12_view3", "Part12_view1", "part13_view3"),
        ("part-12_a", "part-12_b", "part-1_a"),
        ("0042_v1", "0042_v2", "0043_v1"),
        ("7_90deg", "7_180deg", "8_90deg"),
        ("x/1", "x/2", "y/1"),
    ],
)
def test_views_are_told_by_their_names(tmp_path, one, same, other):
    for name in (one, same, other):
        save(tmp_path / "a" / f"{name}.png", texture(0))
    listing = list_photos(tmp_path, PhotoReading())
    groups = {photo.file.relative_to(tmp_path / "a").as_posix()[:-4]: photo.group for photo in listing.photos}
    assert groups[one] == groups[same] != groups[other]


def test_folders_of_an_earlier_split_are_no_classes(tmp_path):
    write_bars(tmp_path / "train", 2), write_bars(tmp_path / "test", 1)
    assert label_photos(tmp_path, PhotoReading()).labels.names == ("high", "low")


def test_copies_stay_together_and_bad_files_are_left_out(tmp_path):
    data = write_bars(tmp_path / "data")
    original = cv2.imread(str(data / "low/0.png"))
    shutil.copy(data / "low/0.png", data / "high/same.png")
    save(data / "low/saved-again.jpg", cv2.resize(original, (64, 64), interpolation=cv2.INTER_CUBIC) + 9)
    save(data / "low/black.png", 0 * original)
    (data / "low/cut.png").write_bytes(b"\x89PNG")
    photos = load(data, tmp_path / "work")
    groups = {photos.files[i].name: photos.groups[i] for i in photos.usable}
    assert groups["0.png"] == groups["same.png"] == groups["saved-again.jpg"]
    assert len(set(groups.values())) == 40
    assert "black.png is dark" in photos.left_out[0]
    assert "cut.png" in photos.left_out[1]


def test_the_one_copy_among_the_steel_surfaces_is_found(outside_data, tmp_path):
    photos = load(outside_data / "steel-surfaces", tmp_path)
    shared = np.bincount(photos.groups)[photos.groups] > 1
    assert [photos.files[i].stem for i in np.flatnonzero(shared)] == ["patches_101", "patches_105"]


@pytest.mark.parametrize("name", ["index.csv", "index.xlsx"])
def test_an_index_as_windows_users_keep_it(tmp_path, name):
    rows = [("Image", "Radius [µm]", "Part ID", "View")]
    for number in range(8):
        save(tmp_path / "photos" / f"{number}.png", texture(number))
        rows.append((f"Photos\\{number}.PNG", 20.5 + number // 4 * 80, number // 2, number % 2))
    if name.endswith("csv"):
        text = "\r\n".join(";".join(map(str, row)) for row in rows).replace(".5", ",5")
        (tmp_path / name).write_text(text, "cp1252")
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / name)
    photos = load(tmp_path, tmp_path / "work")
    assert (photos.labels.values, photos.labels.unit) == ((20.5, 100.5), "um")
    assert photos.groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,label\nlow/0.png,a\nlow/9.png,b", r"line 3: there is no picture .*9\.png"),
        ("image,label\nlow/0.png,a\nlow/2.png,", "line 3: the label is empty"),
        ("image,part\nlow/0.png,1", "no column named label"),
        ("image,label,life\nlow/0.png,a,1\nhigh/1.png,b,2", "need a life of their own"),
    ],
)
def test_a_faulty_index_is_explained(tmp_path, text, cause):
    (write_bars(tmp_path, 2) / "index.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        load(tmp_path, tmp_path / "work").split(0)


def test_a_region_outside_the_pictures_is_refused(tmp_path):
    with pytest.raises(InputError, match="reaches outside"):
        load(write_bars(tmp_path / "data", 2), tmp_path / "work", region=(20, 0, 16, 16))


def test_the_agents_recordings_are_continuous_wear_by_life(tmp_path):
    with Shop(tmp_path / "press", recordings={"frame_every": 1}) as shop:
        for _ in range(3):
            shop.inspect(20)
            shop.strike(40, photos=True)
            shop.inspect(200)
            shop.do("regrind")
    listing, labels, truth = label_photos(tmp_path, PhotoReading())
    assert (listing.grouped_by, len({photo.group for photo in listing.photos})) == ("life", 3)
    assert (labels.continuous, labels.unit, truth.max()) == (True, "um", 200)
