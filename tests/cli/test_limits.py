"""Just below a limit the job is done, and just past it the limit is named."""

import io
import struct

import av
import pytest

import filmstrip
from filmstrip.photos import album
from filmstrip.video import index_estimate, index_scan
from tests import media


def write_claimed_size(path, width_px, height_px):
    """Motion JPEG whose headers give this size."""
    encoded = io.BytesIO()
    media.scene().save(encoded, "JPEG")
    size = struct.pack(">HH", *media.SIZE[::-1])
    jpeg = encoded.getvalue().replace(size, struct.pack(">HH", height_px, width_px), 1)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", 30)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width_px, height_px, "yuvj420p"
        for number in range(3):
            packet = av.Packet(jpeg)
            packet.stream, packet.pts, packet.dts = stream, number, number
            container.mux(packet)
    return path


@pytest.mark.parametrize("name", ["v.mov", "v.mkv", "v.avi"])
def test_frames_of_too_many_pixels(tmp_path, name):
    with pytest.raises(filmstrip.LimitError, match="15808x8880 are over the limit"):
        filmstrip.summarize(write_claimed_size(tmp_path / name, 15808, 8880))


def limit_frames(monkeypatch, count):
    for module in (index_estimate, index_scan):
        monkeypatch.setattr(module, "MAX_VIDEO_FRAMES", count)


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
@pytest.mark.parametrize("scanned_bytes", [0, 10**9])
def test_the_frames_in_a_video(tmp_path, monkeypatch, name, scanned_bytes):
    video = media.write_video(tmp_path / name, media.numbered_frames(40), options={"g": "10"})
    monkeypatch.setattr(index_estimate, "_ALWAYS_SCAN_BYTES", scanned_bytes)
    limit_frames(monkeypatch, 40)
    assert len(filmstrip.summarize(video, 1).frames) == 1
    limit_frames(monkeypatch, 39)
    with pytest.raises(filmstrip.LimitError, match="over 39 frames"):
        filmstrip.summarize(video, 1)


def test_the_photos_in_an_album(series, monkeypatch):
    monkeypatch.setattr(album, "MAX_ALBUM_SIZE", 3)
    assert sum(len(one.photos) for one in filmstrip.cull(series[0].parent).series) == 3
    monkeypatch.setattr(album, "MAX_ALBUM_SIZE", 2)
    with pytest.raises(filmstrip.LimitError, match="limit of 2 photos"):
        filmstrip.cull(series[0].parent)
