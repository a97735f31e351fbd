"""Damaged files, full disks and locked folders: a clear error or a reported partial result."""

import io
import os
import random

import av
import pillow_heif
import pytest
from PIL import Image

import filmstrip
from tests import media
from tests.albums import contents, write_album
from tests.serving import running_server

VIDEOS = {
    "v.mp4": {"muxer": {"movflags": "faststart"}},
    "v.mov": {"codec": "prores", "pixel_format": "yuv422p10le"},
    "v.mkv": {"options": {"g": "5"}},
    "v.ts": {"options": {"g": "5"}},
    "v.avi": {"codec": "mpeg4"},
    "v.webm": {"codec": "libvpx-vp9", "options": {"cpu-used": "8"}},
}


def damaged_copies(path, count):
    """Rewrites the file again and again. Headers get most of the damage, as they matter most."""
    whole, generator = path.read_bytes(), random.Random(path.name)
    for number in range(count):
        data = bytearray(whole)
        if number % 3 == 0:
            del data[generator.randrange(len(data)) :]
        else:
            for _ in range(generator.choice([1, 4, 30])):
                reach = min(generator.choice([200, 1000, len(data)]), len(data))
                data[generator.randrange(reach)] ^= 1 << generator.randrange(8)
        path.write_bytes(data)
        yield path


def outcome(job, *arguments, **options):
    """The result, or the one line that names the file and the cause."""
    try:
        return job(*arguments, **options)
    except (filmstrip.InputError, filmstrip.LimitError) as error:
        return str(error)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with filmstrip.Client(server.address, timeout_s=60) as connected:
        yield connected


@pytest.mark.parametrize("name", VIDEOS)
def test_a_damaged_video(client, tmp_path, name):
    video = media.write_video(tmp_path / name, media.numbered_frames(8, (160, 90)), **VIDEOS[name])
    outputs = [tmp_path / f"out{extension}" for extension in (".png", ".otio", ".vtt")]
    for path in damaged_copies(video, 24):
        result = outcome(filmstrip.summarize, path, 2, output=outputs)
        assert type(result) is type(outcome(client.summarize, path, 2, output=outputs))
        if isinstance(result, str):
            assert result.startswith(f"{path}: ")
        else:
            assert len(result.frames) == 2 or result.warnings
            Image.open(outputs[0]).load()


def test_a_soft_frame_beats_a_broken_one(tmp_path):
    frames = [media.scene()] * 30 + [media.blurred(media.scene())] * 10
    video = media.write_video(tmp_path / "v.mp4", frames, options={"g": "30"})
    with av.open(video) as container:
        keyframe = next(container.demux(video=0))
    with video.open("r+b") as file:
        file.seek(keyframe.pos + keyframe.size * 2 // 3)
        file.write(random.Random(0).randbytes(200))
    summary = filmstrip.summarize(video, 1)
    assert summary.frames[0].time_s >= 1
    assert "damaged at 0.0 s" in summary.warnings[0]
    assert len(filmstrip.summarize(video, 4).frames) == 4


@pytest.mark.parametrize("extension", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"])
def test_a_damaged_photo(client, tmp_path, extension):
    pillow_heif.register_heif_opener()
    photo, exif = tmp_path / "album" / f"p{extension}", Image.Exif()
    exif.update({271: "Maker", 274: 6, 0x8769: {36867: "2026:05:01 12:00:00", 34855: 200}})
    photo.parent.mkdir()
    media.scene(0, (96, 64)).save(photo, exif=exif.tobytes())
    for path in damaged_copies(photo, 24):
        ranking = outcome(filmstrip.rank_series, [path])
        assert ranking == outcome(client.rank_series, [path])
        assert isinstance(ranking, str) == isinstance(outcome(filmstrip.cull, path.parent), str)
        result = outcome(filmstrip.enhance, path, aspect=1, crop=False, color=False)
        if isinstance(result, str):
            assert result.startswith(f"{path}: ")
        else:
            Image.open(io.BytesIO(result.data)).load()


@pytest.mark.parametrize(
    "arguments",
    [
        ("cull", "album", "--xmp", "--json", "--no-cache", "--copy-keepers", "keepers"),
        ("cull", "album"),
        ("enhance", "album/c1.jpg", "-o", "album/a1_soft.jpg", "--force"),
        ("batch", "album", "-o", "out"),
    ],
)
def test_a_full_disk_is_named_and_damages_nothing(run, workspace, arguments):
    media.write_video(write_album(workspace / "album") / "v.mp4", media.numbered_frames(3))
    before = contents(workspace)
    result = run(*arguments, under=("prlimit", "--fsize=99"))
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "cannot be written" in result.stderr or "the cache" in result.stderr
    assert contents(workspace) == before


def saved_scene(path, seed):
    media.scene(seed).save(path)
    return path


# Root writes anywhere, unless it gives that power up.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()


@pytest.mark.parametrize(
    "arguments",
    [
        ("album/v.mp4", "-o", "strip.jpg", "-o", "locked/picks.otio"),
        ("album/v.mp4", "--frames", "locked/stills"),
        ("album/v.mp4", "-o", "locked/sprites.vtt", "--server", "{server}"),
        ("cull", "album", "-o", "locked/viewer.html"),
        ("cull", "album", "--copy-keepers", "locked"),
        ("cull", "album", "--xmp", "--json"),
        ("enhance", "album/c1.jpg", "-o", "new.jpg", "--compare", "locked/both.jpg"),
        ("enhance", "album/c1.jpg", "-o", "locked/new.jpg", "--server", "{server}"),
        ("batch", "album", "-o", "locked"),
        ("model", "train", "ratings.csv", "-o", "locked/model"),
        ("model", "bank", "ratings.csv", "-o", "locked/own.bank"),
        ("model", "evaluate", "ratings.csv", "--plot", "locked/plot.png"),
        ("model", "attractiveness", "ratings.csv", "--target", "rating", "-o", "locked/scorer"),
    ],
    ids=" ".join,
)
def test_a_read_only_folder_is_named_and_nothing_is_written(run, workspace, server, arguments):
    album = write_album(workspace / "album")
    media.write_video(album / "v.mp4", media.numbered_frames(3))
    photos = [saved_scene(album / f"r{number}.jpg", number) for number in range(12)]
    rows = (f"album/{photo.name},{n % 2},{n / 12}" for n, photo in enumerate(photos))
    (workspace / "ratings.csv").write_text("\n".join(["file,series,rating", *rows]))
    (workspace / "locked").mkdir(0o555)
    album.chmod(0o555)
    before = contents(workspace)
    words = (word.format(server=server.address) for word in arguments)
    result = run(*words, under=AS_A_USER)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
    assert "cannot be written: Permission denied" in result.stderr
    assert contents(workspace) == before
