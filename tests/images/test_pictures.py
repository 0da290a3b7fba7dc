import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge_agent.errors import InputError
from edge_agent.vision.framing import Framing
from edge_agent.vision.guards import Guards, look
from edge_agent.vision.pictures import pictures_under, read_picture
from tests.core.press import MODELS
from tests.images.kit import save, texture

COLOUR = texture(0)
GREY = COLOUR[..., 0]


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif", ".ppm"])
def test_colours_come_in_opencvs_order(tmp_path, suffix):
    np.testing.assert_array_equal(read_picture(save(tmp_path / f"a{suffix}", COLOUR)), COLOUR)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (GREY, np.dstack([GREY] * 3)),
        (GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
        (COLOUR.astype(np.uint16) * 257, COLOUR),
        (np.dstack([COLOUR, np.full_like(GREY, 255)]), COLOUR),
    ],
)
def test_grey_deep_and_alpha_pictures(tmp_path, suffix, stored, expected):
    np.testing.assert_array_equal(read_picture(save(tmp_path / f"a{suffix}", stored)), expected)


def test_a_turned_camera_gives_an_upright_picture(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert read_picture(tmp_path / "a.jpg").shape == (40, 20, 3)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_a_cut_file_is_refused_by_name(tmp_path, suffix, share):
    file = save(tmp_path / f"cut{suffix}", texture(0, 128))
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError, match=f"cut{suffix}"):
        read_picture(file)


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    content = bytearray(save(tmp_path / "a.png", GREY).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match="megapixels"):
        read_picture(tmp_path / "a.png")


def test_hidden_files_are_not_pictures(tmp_path):
    for name in ("10.PNG", "2.png", "._2.png", "__MACOSX/3.png", ".thumbnails/4.png"):
        save(tmp_path / name, GREY)
    assert [file.name for file in pictures_under(tmp_path)] == ["2.png", "10.PNG"]


@given(st.integers(1, 700), st.integers(1, 700))
def test_any_crop_is_resized_much_as_by_area(width, height):
    crop = cv2.resize(texture(1, 16), (width, height))
    found = Framing(32).resize(crop)
    assert found.shape == (32, 32, 3)
    if min(width, height) >= 32:
        assert np.abs(found - cv2.resize(crop, (32, 32), interpolation=cv2.INTER_AREA).astype(int)).mean() < 2


def test_fine_stripes_do_not_alias():
    stripes = np.zeros((800, 800, 3), np.uint8)
    stripes[:, ::2] = 200
    assert Framing(128).resize(stripes).std() < 10


def test_the_region_follows_the_resolution_but_not_the_shape():
    framing, frame = Framing(32, (20, 10, 40, 30), (100, 60)), texture(0, 200)
    np.testing.assert_array_equal(framing.crop(frame[:60, :100]), frame[10:40, 20:60])
    np.testing.assert_array_equal(framing.crop(frame[:120]), frame[20:80, 40:120])
    np.testing.assert_array_equal(framing.crop(frame[:30, :40]), frame[:30, :40])
    for unsuited in (frame, frame[:60, :100, 0], frame[:0]):
        assert framing.crop(unsuited) is None
    assert Framing(32, (20, 10, 40, 30)).crop(frame[:35]) is None


def test_one_black_training_picture_does_not_open_the_guards():
    pictures = [np.zeros_like(COLOUR), *(texture(seed) for seed in range(29))]
    guards = Guards.learn(np.array([look(picture) for picture in pictures]))
    assert [guards.flaw(look(picture)) for picture in pictures] == ["dark"] + 29 * [None]


def test_a_force_model_loads_without_opencv():
    code = f"import sys, edge_agent.bundle as b; b.load_force({str(MODELS / 'fine')!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"cv2", "PIL"} & set(loaded.split())
