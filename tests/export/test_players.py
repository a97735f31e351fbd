"""Sprites and BIF, as players read them."""

import functools
import http.server
import io
import itertools
import struct
import threading
from urllib.parse import unquote

import pytest
from PIL import Image

import filmstrip
from tests import media

READ_CUES = """address => new Promise((resolve, reject) => {
  const video = document.body.appendChild(document.createElement("video"));
  const element = video.appendChild(document.createElement("track"));
  const describe = cue => [cue.startTime, cue.endTime, cue.text];
  element.onload = () => resolve([...element.track.cues].map(describe));
  element.onerror = reject;
  element.src = address;
  element.track.mode = "hidden";
})"""


@pytest.fixture
def site(tmp_path):
    """Browsers load no text track from disk."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_each_cue_spans_its_window_and_shows_its_pick(page, site, tmp_path):
    video = media.write_video(tmp_path / "v.mp4", media.numbered_frames(105), rate=2)
    output = tmp_path / "a #1 --> b.vtt"
    summary = filmstrip.summarize(video, every_s=0.5, output=output, sprite_width_px=120)
    page.goto(site)
    cues = page.evaluate(READ_CUES, "a %231 --> b.vtt")
    assert [cue[:2] for cue in cues] == [[n / 2, (n + 1) / 2] for n in range(105)]
    for (_, _, text), pick in zip(cues, summary.frames, strict=True):
        name, box = text.split("#xywh=")
        left, top, width, height = map(int, box.split(","))
        tile = Image.open(tmp_path / unquote(name)).crop((left, top, left + width, top + height))
        assert (width, media.read_number(tile)) == (120, 2 * pick.time_s)
    assert len(list(tmp_path.glob("*sheet*"))) == 2


def test_bif_numbers_its_pictures_in_units_of_the_interval(clip, tmp_path):
    summary = filmstrip.summarize(clip, every_s=2, effort="fast", output=tmp_path / "v.bif")
    data = (tmp_path / "v.bif").read_bytes()
    assert struct.unpack_from("<8sIII44s", data) == (b"\x89BIF\r\n\x1a\n", 0, 3, 2000, bytes(44))
    stamps, offsets = zip(*struct.iter_unpack("<II", data[64:96]), strict=True)
    assert (stamps, offsets[0], offsets[-1]) == ((0, 1, 2, 0xFFFFFFFF), 96, len(data))
    pictures = [Image.open(io.BytesIO(data[a:b])) for a, b in itertools.pairwise(offsets)]
    assert list(map(media.read_number, pictures)) == [round(30 * p.time_s) for p in summary.frames]
