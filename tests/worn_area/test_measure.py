from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.errors import InputError
from tests.worn_area.sem import render, save
from trainer.region import Region
from trainer.worn_area.measure import examine, worn_mask
from trainer.worn_area.region import choose_region, load_grey


def surface_of(picture):
    grey = picture.astype(np.float32)
    return examine(choose_region(Path("edge.tif"), grey, None).of(grey))


@given(
    share=st.floats(0.01, 0.85),
    worn=st.sampled_from(["brighter", "darker"]),
    bits=st.sampled_from([8, 16]),
    bar=st.sampled_from(["bottom", "top", None]),
    light=st.floats(0, 0.35),
    seed=st.integers(0, 1000),
)
def test_the_worn_share_is_found(share, worn, bits, bar, light, seed):
    surface = surface_of(render(share, worn=worn, bits=bits, bar=bar, light=light, seed=seed))
    assert worn_mask(surface.bright, worn).mean() == pytest.approx(share, abs=0.002 + 0.05 * share)


@pytest.mark.parametrize("noise", [0.06, 0.15])
def test_an_unworn_edge_is_plain(noise):
    surface = surface_of(render(0, noise=noise))
    assert surface.plain and surface.bright is None


def test_a_narrow_part_of_sixteen_bits_is_stretched():
    picture = 30_000 + render(0.2, bits=16) // 8
    assert worn_mask(surface_of(picture).bright, "brighter").mean() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    "picture", [render(0.3, contrast=1.12), np.full((200, 200), 90), np.zeros((200, 200))]
)
def test_faint_wear_and_blank_pictures_are_neither_measured_nor_unworn(picture):
    surface = surface_of(picture)
    assert surface.bright is None and not surface.plain


def test_background_beside_worn_and_intact_surface_is_not_measured():
    picture = render(0.3, bar=None)
    picture[:, :90] = np.random.default_rng(0).normal(12, 3, (360, 90)).clip(0)
    assert surface_of(picture).has_third_level


def test_pits_are_filled_and_dust_and_large_islands_are_not():
    bright = np.zeros((400, 400), bool)
    bright[:200] = bright[300:302, 300:302] = True
    bright[20:30, 20:30] = bright[50:150, 200:300] = False
    assert worn_mask(bright, "brighter").sum() == 200 * 400 - 100 * 100


@pytest.mark.parametrize(("bar", "top"), [("bottom", 0), ("top", 45)])
@pytest.mark.parametrize("suffix", [".tif", ".jpg"])
def test_the_data_bar_is_left_out(tmp_path, bar, top, suffix):
    path = save(tmp_path / f"edge{suffix}", render(0.2, bar=bar))
    region = choose_region(path, load_grey(path), None)
    assert top <= region.y and region.y + region.height <= top + 360 and region.height >= 350


def test_an_overexposed_band_is_not_a_data_bar():
    grey = render(0.2, contrast=5, bar=None).astype(np.float32)
    assert choose_region(Path("edge.tif"), grey, None) == Region(0, 0, 480, 360)


@pytest.mark.parametrize("wanted", [Region(0, 0, 481, 100), Region(0, 0, 10, 100), Region(0, 340, 480, 65)])
def test_an_impossible_region_is_refused(wanted):
    with pytest.raises(InputError, match="region"):
        choose_region(Path("edge.tif"), render(0.2).astype(np.float32), wanted)


def test_sixteen_bits_and_colour_files_keep_their_grey_levels(tmp_path):
    deep, plain = render(0.2, bits=16), render(0.2)
    assert np.array_equal(load_grey(save(tmp_path / "deep.tif", deep)), deep)
    assert np.array_equal(
        load_grey(save(tmp_path / "rgb.tif", cv2.cvtColor(plain, cv2.COLOR_GRAY2BGR))), plain
    )
