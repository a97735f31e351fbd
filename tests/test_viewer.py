"""The album viewer, opened from disk in Chromium."""

import pytest
from playwright.sync_api import expect

import filmstrip
from filmstrip.jobs.model.datasets import read_judgements
from tests.albums import landscape, save_shot, write_album
from tests.serving import wait_for

ALL_LOADED = "images => images.length && images.every(image => image.naturalWidth > 0)"


@pytest.fixture
def album(tmp_path):
    return write_album(tmp_path / "my album #1")


def show(page, album):
    path = album.with_name("100% mine.html")
    filmstrip.cull(album, output=path)
    page.goto(path.as_uri())


def wait_for_pictures(page, selector):
    wait_for(lambda: page.locator(selector).evaluate_all(ALL_LOADED), 10)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_it_shows_a_keeper_for_each_series_and_opens_one_side_by_side(page, album):
    show(page, album)
    expect(page.locator(".card .name")).to_have_text(["a2_sharp.jpg", "b1_sharp.jpg", "c1.jpg"])
    wait_for_pictures(page, ".card img")
    press(page, "ArrowRight", "Enter")
    expect(page.locator("figure .reasons")).to_have_text(["sharper", "blurred"])
    expect(page.locator("figure .figures").first).to_contain_text("% best")
    wait_for_pictures(page, ".frame img")
    assert page.locator(".frame img").first.evaluate("image => image.naturalWidth") == 600
    fitted = page.locator(".frame img").first.bounding_box()["width"]
    press(page, "z")
    assert page.locator(".frame img").last.bounding_box()["width"] >= 1.9 * fitted


def test_choices_outlive_the_tab_and_reach_cull_and_training(page, album, tmp_path):
    show(page, album)
    press(page, "Enter", "ArrowRight", "k", "ArrowDown", "Space", "u", "Escape")
    page.reload()
    expect(page.locator(".card .name")).to_have_text(["a1_soft.jpg", "b1_sharp.jpg", "c1.jpg"])
    with page.expect_download() as saving:
        press(page, "s")
    saving.value.save_as(tmp_path / "choices.json")
    keepers = filmstrip.cull(album, choices=tmp_path / "choices.json").keepers
    assert [photo.path.stem for photo in keepers] == ["a1_soft", "b1_sharp", "c1"]
    [series] = read_judgements(tmp_path / "choices.json")
    assert (series.paths[0], series.preferences[0, 1] > 0.9) == (album / "a1_soft.jpg", True)


def test_names_stay_text_and_every_format_shows(page, tmp_path):
    name = "<img src=x onerror=fail()>\"'&amp; #?%41.jpg"
    album = tmp_path / "<" / "script><script>fail()"
    save_shot(album / name, landscape(1))
    landscape(2).save(album / "z.tif")
    show(page, album)
    expect(page.locator(".card .name")).to_have_text([name, "z.tif"])
    for key in ("Enter", "ArrowDown"):
        press(page, key)
        wait_for_pictures(page, ".frame img")
        assert page.locator(".frame img").evaluate("image => image.naturalWidth") == 600
