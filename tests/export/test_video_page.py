"""The page that reviews a video's picks, in a real browser."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

import filmstrip
from tests import media
from tests.serving import wait_for

NAME = "<img src=x onerror=fail()> #1.mp4"
PHONE = {"width": 390, "height": 844}

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    video = media.write_video(folder / NAME, media.numbered_frames(200), rate=10)
    summary = filmstrip.summarize(video, 20, effort="fast", output=folder / "pages" / "v.html")
    return (folder / "pages" / "v.html").as_uri(), summary.frames


def number_on_show(page):
    """Read from a screenshot, so it is what a person sees."""
    stage = Image.open(io.BytesIO(page.locator("#stage").screenshot()))
    width = min(stage.width, stage.height * 16 // 9)
    left, top = (stage.width - width) // 2, (stage.height - width * 9 // 16) // 2
    return media.read_number(stage.crop((left, top, left + width, stage.height - top)))


def expect_frame(page, frame):
    """Once the video has settled. No event says that a frame has reached the screen."""
    wait_for(lambda: page.evaluate("isUnplayable || (originS !== null && !heldFrame)"))
    wait_for(lambda: number_on_show(page) == round(10 * frame.time_s))


def test_a_click_holds_that_frame_and_shows_its_runners_up(page, review):
    address, picks = review
    page.goto(address)
    expect(page.locator("h1")).to_have_text(NAME)
    page.locator("#picks button").nth(1).click()
    expect(page.locator("#about")).to_contain_text(f"{picks[1].timecode}: score 0.")
    expect_frame(page, picks[1])
    expect(page.locator("video")).to_have_js_property("paused", True)
    expect(page.locator("#still")).to_be_hidden()
    page.locator("#runners-up button").first.click()
    expect_frame(page, picks[1].runners_up[0])


@pytest.mark.parametrize(("name", "start_s"), [("a.mp4", 3), ("a.mkv", 3), ("a.mkv", 0)])
def test_a_late_start_moves_no_pick(page, tmp_path, name, start_s):
    plain = media.write_video(tmp_path / "v.mp4", media.numbered_frames(80), rate=10)
    video = media.with_sound(plain, tmp_path / name, start_s=start_s)
    picks = filmstrip.summarize(video, 4, effort="fast", output=tmp_path / "v.html").frames
    page.goto((tmp_path / "v.html").as_uri())
    for number in (1, 3, 0):
        page.locator("#picks button").nth(number).click()
        expect_frame(page, picks[number])
    expect(page.locator("#still")).to_be_hidden()


def test_space_before_the_video_has_loaded_plays_it(page, review):
    page.goto(review[0])
    page.locator("h1").click()  # Only after a person's gesture may a page play.
    page.evaluate("""async () => {
      [originS, video.loop, video.src] = [null, true, video.src];
      picks.children[3].click();
      document.dispatchEvent(new KeyboardEvent("keydown", { key: " " }));
      await new Promise((done) => (video.onloadeddata = done));
    }""")
    assert page.evaluate("[video.paused, still.hidden, problem.hidden]") == [False, True, True]


def test_a_codec_that_the_browser_lacks_is_named_and_stills_stand_in(page, tmp_path):
    options = {"codec": "prores", "pixel_format": "yuv422p10le", "rate": 10}
    plain = media.write_video(tmp_path / "v.mov", media.numbered_frames(10), **options)
    video = media.with_sound(plain, tmp_path / "sound.mov")
    picks = filmstrip.summarize(video, 2, output=tmp_path / "v.html").frames
    page.goto((tmp_path / "v.html").as_uri())
    expect(page.locator("#problem")).to_contain_text("cannot play")
    page.locator("#picks button").last.click()
    expect_frame(page, picks[1])


@pytest.mark.parametrize("size", [{"width": 1400, "height": 850}, PHONE])
def test_the_keyboard_reaches_everything(page, review, size):
    address, picks = review
    page.set_viewport_size(size)
    page.goto(address)
    page.locator("#picks button").first.focus()
    for key, number in (("End", 19), ("Home", 0), ("ArrowRight", 1)):
        page.keyboard.press(key)
        expect(page.locator("#about")).to_contain_text(picks[number].timecode)
        expect(page.locator(":focus")).to_be_in_viewport(ratio=0.99)
    expect_frame(page, picks[1])
    for is_paused in (False, True):
        page.keyboard.press("Space")
        expect(page.locator("video")).to_have_js_property("paused", is_paused)
    page.keyboard.press("Tab")
    expect(page.locator("#runners-up button").first).to_be_focused()


def test_on_a_phone_the_video_and_the_runners_up_fill_the_width(page, review):
    page.set_viewport_size(PHONE)
    page.goto(review[0])
    page.locator("#picks button").first.click()
    box = page.locator("video").bounding_box()
    assert (box["width"], box["height"]) == pytest.approx((390, 390 * 9 / 16), abs=1)
    assert page.locator("#runners-up img").first.bounding_box()["width"] > 110
    assert page.evaluate("document.documentElement.scrollWidth") == 390
