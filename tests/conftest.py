import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests import ROOT, media
from triage_model.runtime.model_folder import open_model_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

FILMSTRIP = [sys.executable, "-m", "filmstrip"]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs other people's sample files in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Five seconds of numbered frames."""
    return media.write_video(
        tmp_path_factory.mktemp("clip") / "clip.mp4", media.numbered_frames(150)
    )


@pytest.fixture(scope="session")
def slow_clip(tmp_path_factory):
    """Long enough to be interrupted when every frame is asked for."""
    frames = media.numbered_frames(4000, (128, 72))
    return media.write_video(tmp_path_factory.mktemp("slow") / "slow.mp4", frames)


@pytest.fixture
def series(tmp_path):
    """A sharp photo, a blurred one and a dark one."""
    sharp = media.scene(3, (900, 600))
    photos = {"sharp": sharp, "blurred": media.blurred(sharp), "dark": media.FAULTS["dark"](sharp)}
    (tmp_path / "series").mkdir()
    for name, photo in photos.items():
        photo.save(tmp_path / "series" / f"{name}.jpg", quality=92)
    return [tmp_path / "series" / f"{name}.jpg" for name in photos]


@pytest.fixture(scope="session")
def otio():
    """Calls a function of otio_reader.py, in a Python for which OpenTimelineIO has a wheel."""
    script = Path(__file__).with_name("otio_reader.py")
    uv = [sys.executable, "-m", "uv", "run", "--quiet", "--no-build", "--python", ">=3.11,<3.14"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*uv, "--script", script], text=True, **pipes) as reader:

        def ask(*call):
            print(json.dumps(call, default=str), file=reader.stdin, flush=True)
            answer = json.loads(reader.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        yield ask


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since Playwright keeps an event loop running."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs the chromium program")
    with sync_playwright() as playwright:
        # Playwright's own flags already switch off updates, syncing and background requests.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A tab that fails its test if a script throws."""
    errors = []
    with browser.new_context(viewport={"width": 1400, "height": 850}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


@pytest.fixture
def renamed_model(tmp_path):
    """The shipped weights, passing for another model."""
    shipped = open_model_folder()
    folder = shutil.copytree(shipped.path, tmp_path / "model")
    manifest = folder / "model.json"
    manifest.write_text(manifest.read_text().replace(shipped.fingerprint, "another"))
    return folder


@pytest.fixture
def workspace(tmp_path):
    """The empty folder that `run` starts the program in."""
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def run(workspace):
    def run_filmstrip(*arguments, under=(), **options):
        """`under` is a program that sets limits. A `preexec_fn` can crash once gRPC is loaded."""
        if under and not shutil.which(under[0]):
            pytest.skip(f"needs the {under[0]} program")
        command = [*under, *FILMSTRIP, *map(str, arguments)]
        return subprocess.run(
            command, cwd=workspace, capture_output=True, text=True, timeout=240, **options
        )

    return run_filmstrip
