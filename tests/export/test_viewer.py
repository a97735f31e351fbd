"""The album viewer, opened from disk in Chromium and Firefox, on a desktop and on a phone."""

import json
import re
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageChops, ImageOps
from selenium.webdriver import ActionChains

import filmstrip
from filmstrip.jobs.model.datasets import read_judgements
from tests import RELEASED, browsers, media
from tests.albums import kept, landscape, save_choices, save_shot, write_album
from tests.browsers import DESKTOP, PHONE
from tests.serving import wait_for

HEAD_PX = 110
SUGGESTED = ["a2_sharp.jpg", "b1_sharp.jpg", "c1.jpg"]
both_sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def running(request, tmp_path_factory):
    with browsers.started(request.param, tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def tab(running):
    """It fails its test if a script throws."""
    yield running
    error = running.run("return sessionStorage.error")
    running.run("localStorage.clear(); sessionStorage.clear()")
    running.driver.get("about:blank")
    # Or the next test's first click could count as the second of two.
    ActionChains(running.driver).reset_actions()
    assert error is None


@pytest.fixture
def album(tmp_path):
    return write_album(tmp_path / "my album #1")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The viewer of the usual album, for tests that change no file."""
    return viewer_of(write_album(tmp_path_factory.mktemp("plain") / "album"), cache=False)


@pytest.fixture(scope="module")
def burst(tmp_path_factory):
    """A series of ten, and a poor photo."""
    album, scene = tmp_path_factory.mktemp("burst") / "album", landscape(2, (1500, 1000))
    for number in range(10):
        save_shot(album / f"DSC_{number:04}.jpg", ImageChops.offset(scene, 3 * number, 0), number)
    save_shot(album / "poor.jpg", media.FAULTS["dark"](media.blurred(landscape(4), 7)), 9000)
    return viewer_of(album, cache=False)


def viewer_of(album, **options):
    filmstrip.cull(album, output=(page := album.with_name("100% mine.html")), **options)
    return page


def cards(tab):
    return tab.texts(".card .name")


def action(name):
    return f".screen:not([inert]) [data-action={name}]"


def test_choices_outlive_the_tab_and_reach_cull_and_training(tab, album, tmp_path):
    tab.open(viewer_of(album))
    assert cards(tab) == SUGGESTED
    tab.wait_for_pictures(".card img")
    tab.press("Enter Right k Down Down x Esc")
    tab.driver.refresh()
    assert cards(tab) == ["a1_soft.jpg", *SUGGESTED[1:]]
    assert tab.texts(".card .tag") == ["chosen", "seen", "dropped"]
    tab.press("s")
    choices = tab.take_download(tmp_path / "choices.json")
    assert kept(filmstrip.cull(album, choices=choices)) == ["a1_soft", "b1_sharp"]
    [series] = read_judgements(choices)
    assert (series.paths[0], series.preferences[0, 1] > 0.9) == (album / "a1_soft.jpg", True)


def test_undo_goes_one_step_back_across_series(tab, plain):
    tab.open(plain)
    tab.press("Enter Right Space Right Space Down Right k u")
    assert tab.texts("figure.kept .name") == ["b1_sharp.jpg"]
    tab.press("Ctrl+z")
    assert tab.texts("figure.kept .name") == ["a2_sharp.jpg", "a1_soft.jpg"]
    tab.press("Ctrl+Shift+z Shift+u")
    assert tab.texts("figure.kept .name") == ["b2_blurred.jpg"]


def test_choices_follow_content_and_not_names(tab, album):
    tab.open(viewer_of(album))
    tab.press("Enter Right k Down Down x Esc")
    (album / "a1_soft.jpg").rename(album / "renamed.jpg")
    save_shot(album / "a4_new.jpg", media.blurred(landscape(1), 4), 2)
    save_shot(album / "c1.jpg", landscape(4), 900)
    tab.open(viewer_of(album))
    assert cards(tab) == ["renamed.jpg", *SUGGESTED[1:]]
    assert tab.texts(".card .tag") == ["chosen", "new photos", "seen"]
    assert tab.texts(".card .tally") == ["1 of 4 kept", "1 of 2 kept", "1 of 1 kept"]


def test_two_tabs_keep_each_others_choices(tab, plain):
    tab.open(plain)
    first = tab.driver.current_window_handle
    tab.driver.switch_to.new_window("tab")
    tab.open(plain)
    second = tab.driver.current_window_handle
    tab.driver.switch_to.window(first)
    tab.press("Enter Right k Esc")
    tab.driver.switch_to.window(second)
    tab.press("Right Enter Right k Esc")
    tab.driver.close()
    tab.driver.switch_to.window(first)
    wait_for(lambda: cards(tab) == ["a1_soft.jpg", "b2_blurred.jpg", "c1.jpg"])


def test_an_applied_file_overtakes_the_browser_and_loses_nothing(tab, album):
    tab.open(viewer_of(album))
    tab.press("Enter Right k Down Right k Esc")
    choices = save_choices(album, {"a3_blurred": ["a1_soft", "a2_sharp"]})
    tab.open(viewer_of(album, choices=choices))
    assert cards(tab) == ["a3_blurred.jpg", "b2_blurred.jpg", "c1.jpg"]
    tab.click(action("adoptEarlier"))
    assert (cards(tab)[0], tab.texts("#offer")) == ("a1_soft.jpg", [])


def test_choices_that_a_browser_stored_in_format_1_are_offered(tab, plain):
    saved = json.loads((RELEASED / "choices.json").read_text())
    tab.open(plain)
    key = f"filmstrip:{plain.with_name('album')}"
    tab.run("localStorage.setItem(...arguments)", key, json.dumps(saved["choices"]))
    tab.driver.refresh()
    assert cards(tab) == SUGGESTED
    tab.click(action("adoptEarlier"))
    assert tab.texts(".card .tally") == ["1 of 3 kept", "2 of 2 kept", "0 of 1 kept"]
    assert cards(tab)[0] == "a1_soft.jpg"


@both_sizes
def test_a_long_series_shows_its_length_and_the_place_is_kept(tab, burst, size):
    tab.open(burst, size)
    tab.press("Enter")
    assert (tab.texts("#position"), len(tab.texts(".thumbnail"))) == (["1 of 2"], 10)
    assert re.fullmatch(r"1.\d of 10", *tab.texts("#on-stage"))
    tab.press("Right " * 9)
    tab.driver.refresh()
    assert tab.texts("figure.current .number") == ["10"]
    tab.driver.back()
    wait_for(lambda: not tab.texts("#position"))
    for name, shown in (("Unreviewed", "poor"), ("Close calls", "DSC_"), ("Poor", "poor")):
        tab.click(f"#filters [value='{name}']")
        assert [card[:4] for card in cards(tab)] == [shown]


@both_sizes
def test_the_mouse_does_it_all_and_a_double_click_does_no_more(tab, plain, size):
    tab.open(plain, size)
    tab.run("addEventListener('click', (e) => (window.heard = (window.heard ?? 0) + 1))")
    tab.double_click(".card")
    assert (tab.run("return heard"), tab.texts("#zoom")) == (1, ["Fit"])
    tab.click("figure:nth-child(2) [data-action=keepOnly]")
    tab.click(action("nextSeries"))
    assert tab.texts("#position") == ["2 of 3"]
    tab.click(action("dropAll"))
    tab.click(action("undo"))
    tab.click(action("previousSeries"))
    tab.double_click(action("close"))
    assert (tab.run("return heard"), cards(tab)[0]) == (7, "a1_soft.jpg")
    assert tab.texts(".card .tag") == ["chosen", "seen"]


@both_sizes
def test_zoom_steps_and_pans_and_never_leaves_the_photo(tab, burst, size):
    def spot():
        """Which part of the photo is in the middle of its frame."""
        frame, image = tab.box(".frame"), tab.box(".frame img")
        assert image["left"] <= frame["left"] + 1 and image["right"] >= frame["right"] - 1
        assert image["top"] <= frame["top"] + 1 and image["bottom"] >= frame["bottom"] - 1
        return (frame["left"] + frame["width"] / 2 - image["left"]) / image["width"]

    tab.open(burst, size)
    tab.press("Enter")
    frame = tab.box(".frame")
    tab.click(".frame", offset=(int(-0.48 * frame["width"]), int(0.48 * frame["height"])))
    assert (tab.texts("#zoom"), (left := spot()) < 0.2) == (["100%"], True)
    assert set(tab.each(".frame img", "e.clientWidth")) == {1500}
    tab.press("Shift+Right Shift+Right")
    assert spot() > left + 0.05
    tab.press("+ +")
    assert tab.texts("#zoom") == ["200%"]
    tab.press("z")
    assert tab.texts("#zoom") == ["Fit"]


def test_fingers_swipe_tap_drag_and_pinch(tab, burst):
    def sweep(from_px, to_px):
        return [(x + round(offset), y) for offset in np.linspace(from_px, to_px, 4)]

    def shown():
        return [*tab.texts("figure.current .number"), *tab.texts("#zoom")]

    tab.open(burst, PHONE)
    tab.touch([tab.centre(".card")])
    wait_for(lambda: shown() == ["1", "Fit"])
    x, y = tab.centre(".frame")
    tab.touch(sweep(90, -90))
    wait_for(lambda: shown() == ["2", "Fit"])
    x, y = tab.centre(".current .frame")
    tab.touch([(x + 130, y)])
    wait_for(lambda: shown() == ["2", "100%"])
    left_px = tab.box(".frame img")["left"]
    assert left_px < -1000
    tab.touch(sweep(-90, 90))
    wait_for(lambda: tab.box(".frame img")["left"] == pytest.approx(left_px + 180, abs=1))
    tab.touch(sweep(-120, -60), sweep(120, 60))
    wait_for(lambda: shown() == ["2", "50%"])


def test_100_percent_is_exact_before_the_photo_loads_and_in_any_frame(tab, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    (tmp_path / "album").mkdir()
    landscape(1).resize((3000, 2000)).save(tmp_path / "album" / "upright.jpg", exif=exif)
    tab.open(viewer_of(tmp_path / "album"))
    # In one task, so that nothing can load in between.
    zoom_at_once = """
      for (const key of ["Enter", "z"]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      }
      return [zoom.value, document.querySelector(".frame img").naturalWidth];
    """
    assert tab.run(zoom_at_once) == ["100%", 0]
    tab.resize(PHONE)
    tab.press("o")
    assert tab.each(".frame img", "[e.clientWidth, e.clientHeight]") == [[2000, 3000]]


@pytest.fixture(scope="module")
def crowds(shared_data, tmp_path_factory):
    """Twelve small faces in two large photos, with one blink. Then the same, much reduced."""
    album = tmp_path_factory.mktemp("crowds") / "album"
    with av.open(shared_data / "footage" / "face_talking_expressions.mp4") as video:
        frames = video.decode(video=0)
        heads = [next(f for f in frames if f.time >= s).to_image() for s in (7.1, 7.43)]
    for take in range(2):
        photo = landscape(1, (750, 500)).resize((3000, 2000))
        for person in range(12):
            head = ImageOps.fit(heads[take == 1 and person == 2], (HEAD_PX, HEAD_PX))
            photo.paste(head, (300 + 200 * person, 900))
        save_shot(album / f"{take}.jpg", photo, take)
    save_shot(album / "small.jpg", photo.crop((200, 500, 2800, 1500)).reduce(2), 900)
    return viewer_of(album, cache=False)


@both_sizes
def test_each_face_of_a_large_group_has_its_row_and_its_verdict(tab, crowds, size):
    tab.open(crowds, size)
    tab.press("Enter Right")
    assert tab.texts("figure.current .reasons") == ["eyes closed (C)"]
    rows = tab.each("#faces tr:has(td)", "[...e.cells].map((cell) => cell.textContent)")
    assert [row[0] for row in rows] == list("ABCDEFGHIJKL")
    assert [(row[0], row.index("eyes closed")) for row in rows if "eyes closed" in row] == [
        ("C", 2)
    ]
    tab.click(".face")
    assert tab.texts("#zoom") == ["100%"]
    tab.press("Down")
    assert re.match(r"\d+ faces were too small to check", *tab.texts("#faces-note"))


def test_a_huge_album_has_only_the_cards_in_view(tab, plain):
    page = plain.read_text("utf-8")
    text = re.search('type="application/json">(.*?)</script>', page)[1]
    data = json.loads(text)
    [photo] = (single := data["series"][-1])["photos"]
    photos = (photo | {"id": str(number), "name": f"{number}.jpg"} for number in range(5000))
    data["series"] = [single | {"photos": [one]} for one in photos]
    (huge := plain.with_name("huge.html")).write_text(page.replace(text, json.dumps(data)), "utf-8")
    tab.open(huge)
    tab.press("End Left")
    tab.driver.refresh()
    assert (tab.texts("[aria-current=true] .name"), len(cards(tab)) < 60) == (["4998.jpg"], True)
    assert 0 < tab.box("[aria-current=true]")["bottom"] <= DESKTOP[1]
    tab.run("scroller.scrollTop = 0")
    wait_for(lambda: cards(tab)[0] == "0.jpg")


CONTRAST = """{
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, n) => sum + part * [0.2126, 0.7152, 0.0722][n], 0.05);
  let back = e;
  while (getComputedStyle(back).backgroundColor.endsWith(", 0)")) back = back.parentElement;
  const ratio = light(getComputedStyle(e).color) / light(getComputedStyle(back).backgroundColor);
  return Math.max(ratio, 1 / ratio);
}"""


@both_sizes
def test_every_text_fits_and_can_be_read(tab, plain, size):
    tab.open(plain, size)
    for keys in ("Enter k Down x Esc", "Enter Up"):
        tab.press(keys)
        texts = ".screen:not([inert]) :is(h1, .name, .reasons, .tag, .dim, button:enabled)"
        box = "e.getBoundingClientRect()"
        fits = f"e.scrollWidth <= {box}.width + 1 && {box}.right <= innerWidth"
        assert tab.each(texts, f"({fits}) || e.outerHTML") == [True] * len(tab.texts(texts))
        assert min(tab.each(texts, CONTRAST)) >= 4.5


def test_names_stay_text_and_previews_and_missing_pictures_are_named(tab, tmp_path):
    name = "<img src=x onerror=fail()>\"'&amp; #?%41.jpg"
    album = tmp_path / "<" / "script><script>fail()"
    save_shot(album / name, landscape(1))
    landscape(2).save(album / "z.tif")
    tab.open(page := viewer_of(album))
    assert cards(tab) == [name, "z.tif"]
    for key, notes in (("Enter", []), ("Down", ["Preview, not the full photo"])):
        tab.press(key)
        tab.wait_for_pictures(".frame img")
        assert (tab.each(".frame img", "e.naturalWidth"), tab.texts(".source")) == ([600], notes)
    tab.open(Path(shutil.copy(page, tmp_path)))
    wait_for(lambda: "Pictures are missing" in "".join(tab.texts("#missing")))
    tab.press("Enter")
    wait_for(lambda: tab.texts(".source") == ["Photo and thumbnail not found"])
