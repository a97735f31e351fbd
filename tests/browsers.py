"""Debian's Chromium and Firefox, driven through WebDriver with real keys and clicks."""

import contextlib
import json
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By

from tests.serving import wait_for

DESKTOP, PHONE = (1400, 850), (390, 844)
_KEYS = {"Ctrl": Keys.CONTROL, "Shift": Keys.SHIFT, "Space": Keys.SPACE, "Esc": Keys.ESCAPE}
_PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
_CLICK_AGAIN = """
  const [clientX, clientY] = arguments;
  const again = new MouseEvent("click", { clientX, clientY, detail: 2, bubbles: true });
  document.elementFromPoint(clientX, clientY).dispatchEvent(again);
"""
_WATCH_ERRORS = "() => addEventListener('error', (e) => (sessionStorage.error = e.message))"


@contextlib.contextmanager
def started(name, downloads):
    program, driver = map(shutil.which, _PROGRAMS[name])
    if not (program and driver):
        pytest.skip(f"needs the programs {' and '.join(_PROGRAMS[name])}")
    if name == "chromium":
        options, service = webdriver.ChromeOptions(), webdriver.ChromeService(driver)
        for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    else:
        options, service = webdriver.FirefoxOptions(), webdriver.FirefoxService(driver)
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
    options.binary_location, options.enable_bidi = program, True
    kind = webdriver.Chrome if name == "chromium" else webdriver.Firefox
    with kind(options, service) as session:
        session.script.pin(_WATCH_ERRORS)
        yield Browser(session, downloads)


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, page, size=DESKTOP):
        self.resize(size)
        self.driver.get(page.as_uri())

    def resize(self, size):
        viewport = {"width": size[0], "height": size[1]}
        tab = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=tab, viewport=viewport)
        wait_for(lambda: self.run("return [innerWidth, innerHeight]") == list(size))

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def each(self, selector, expression):
        """`expression` of every `e` that matches and is laid out."""
        found = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.run(f"return {found}.map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def wait_for_pictures(self, selector):
        wait_for(lambda: min(self.each(selector, "e.complete * e.naturalWidth"), default=0))

    def press(self, keys):
        """Such as `Enter Ctrl+z`."""
        actions = ActionChains(self.driver)
        for chord in keys.split():
            names = chord.split("+") if chord != "+" else [chord]
            codes = [
                _KEYS.get(n) or (n if len(n) == 1 else getattr(Keys, n.upper())) for n in names
            ]
            for code in codes:
                actions.key_down(code)
            for code in reversed(codes):
                actions.key_up(code)
        actions.perform()

    def click(self, selector, *, offset=(0, 0)):
        shown = (
            e for e in self.driver.find_elements(By.CSS_SELECTOR, selector) if e.is_displayed()
        )
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(next(shown), *offset).click().perform()

    def double_click(self, selector):
        """The second half is made in the page, since a driver on a busy machine sends it late."""
        spot = self.centre(selector)
        self.click(selector)
        self.run(_CLICK_AGAIN, *spot)

    def touch(self, *strokes):
        """A finger for each stroke, which is a list of points. One of a single point is a tap."""
        actions = ActionBuilder(self.driver)
        for number, points in enumerate(strokes):
            finger = actions.add_pointer_input("touch", f"finger {number}")
            for step, (x, y) in enumerate(points):
                finger.create_pointer_move(duration=0, x=x, y=y)
                if not step:
                    finger.create_pointer_down(button=0)
            finger.create_pointer_up(0)
        actions.perform()

    def centre(self, selector):
        box = self.box(selector)
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def take_download(self, target):
        def finished():
            with contextlib.suppress(ValueError, OSError):
                [path] = self.downloads.iterdir()
                return path.suffix == ".json" and json.loads(path.read_text())
            return None

        wait_for(finished)
        return shutil.move(next(self.downloads.iterdir()), target)
