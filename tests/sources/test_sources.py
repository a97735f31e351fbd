"""Jobs give a file's results for its URL, its bytes and its pixels."""

import io
import itertools
import json
import threading
from concurrent.futures import CancelledError

import av
import numpy as np
import pytest

import filmstrip
from tests import media
from tests.web import WebServer

LAYOUTS = {
    "index at the end.mp4": {},
    "index first.mp4": {"movflags": "faststart"},
    "fragmented.mp4": {"movflags": "frag_keyframe+empty_moov"},
    "clusters.mkv": {},
    "packets.ts": {},
}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """The same 20 MB in each layout. Filler makes it as heavy to fetch as it is light to decode."""
    folder = tmp_path_factory.mktemp("videos")
    encoding = {"b": "8M", "maxrate": "8M", "bufsize": "1M", "x264-params": "nal-hrd=cbr:keyint=15"}
    source = media.write_video(folder / "source.mp4", media.numbered_frames(600), options=encoding)
    for name, options in LAYOUTS.items():
        with av.open(source) as reader, av.open(folder / name, "w", options=options) as writer:
            stream = writer.add_stream_from_template(reader.streams.video[0])
            for packet in filter(lambda packet: packet.size, reader.demux()):
                packet.stream = stream
                writer.mux(packet)
    return folder


@pytest.fixture
def server(videos):
    with WebServer(videos) as running:
        yield running


def picks(video, **options):
    return filmstrip.summarize(video, 2, effort="fast", **options).frames


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_url_gives_the_files_picks_from_its_needed_bytes_alone(server, name):
    assert picks(f"{server.url}/{name}", end_s=4) == picks(server.folder / name, end_s=4)
    spans = sorted(server.sent_spans, key=lambda span: span.start)
    assert all(one.stop <= later.start for one, later in itertools.pairwise(spans))
    share = server.sent_bytes / (server.folder / name).stat().st_size
    assert share == 1 if name.endswith(".ts") else share < 0.4


def test_a_server_with_no_ranges_gives_the_same_picks(server):
    server.has_ranges = False
    assert picks(f"{server.url}/source.mp4") == picks(server.folder / "source.mp4")
    assert len(server.requests) == 1


@pytest.mark.parametrize("good_count", [0, 1, 4])
@pytest.mark.parametrize(("fault", "cause"), [("change", "changed while"), (403, "denied")])
def test_a_failure_at_any_point_is_named_and_leaves_nothing(
    server, tmp_path, good_count, fault, cause
):
    server.faults += [""] * good_count + [fault] * 99
    with pytest.raises(filmstrip.InputError, match=cause):
        picks(f"{server.url}/source.mp4", output=tmp_path / "a/a.jpg", frames_dir=tmp_path / "a")
    assert not (tmp_path / "a").exists()


def test_a_playlist_behind_a_url_makes_us_fetch_nothing_else(server):
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{server.url}/packets.ts\n"
    (server.folder / "list.m3u8").write_text(f"{playlist}#EXT-X-ENDLIST\n")
    with pytest.raises(filmstrip.InputError, match="is a playlist"):
        picks(f"{server.url}/list.m3u8")
    assert [path for path, _ in server.requests] == ["/list.m3u8"]


def test_the_command_line_takes_urls_and_pipes_and_writes_no_signature(run, workspace, clip):
    outputs = [f"-oa.{ending}" for ending in ("otio", "html", "fcpxml", "xml", "edl", "csv")]
    with WebServer(clip.parent) as server, clip.open("rb") as file:
        by_url = run(f"{server.url}/clip.mp4?sig=sesame", "-n2", "--json", *outputs)
        piped = run("-", "-n2", "--json", stdin=file)
    assert json.loads(by_url.stdout)["frames"] == json.loads(piped.stdout)["frames"]
    assert f"{server.url}/clip.mp4" in (workspace / "a.otio").read_text()
    assert not any(b"sesame" in path.read_bytes() for path in workspace.iterdir())


def test_a_url_is_refused_unquoted_where_a_path_is_needed(clip, series, workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    for url in ("s3://media/a.jpg", "https://127.0.0.1/a.jpg?sig=sesame"):
        for job, given, keyword in (
            *((filmstrip.summarize, [clip], one) for one in ("output", "frames_dir", "lut")),
            *((filmstrip.enhance, series[:1], one) for one in ("output", "compare")),
            *((filmstrip.cull, [series[0].parent], one) for one in ("output", "copy_keepers")),
            (filmstrip.enhance_all, [series], "output_dir"),
            (filmstrip.batch, [clip.parent, "out"], "lut"),
            (filmstrip.cull, [], "album"),
        ):
            with pytest.raises(filmstrip.OptionError, match="path on this machine") as caught:
                job(*given, **{keyword: url})
            assert "sesame" not in str(caught.value)
    assert not list(workspace.iterdir())


def test_bytes_files_and_pipes_give_the_files_picks(clip):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    with clip.open("rb") as file:
        for given in (clip.read_bytes(), file, Pipe(clip.read_bytes())):
            assert picks(given) == picks(clip)
        assert not file.closed


def test_a_photo_may_be_a_url_bytes_an_image_or_an_array(tmp_path):
    (picture := media.scene()).save(path := tmp_path / "a.png")
    with WebServer(tmp_path) as server:
        url = f"{server.url}/a.png"
        photos = [path, f"{url}?sig=sesame", path.read_bytes(), picture, np.asarray(picture)]
        scores, ranking = filmstrip.score_photos(photos), filmstrip.rank_series(photos)
    names = [path, url, "photo 3", "photo 4", "photo 5"]
    assert [photo.path for photo in scores.photos] == names
    assert {photo.path for photo in ranking.photos} == set(names)
    assert len({p.score for p in scores.photos}) == len({p.score for p in ranking.photos}) == 1


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (7, "int; give a path"),
        (io.StringIO("a"), "mode 'rb'"),
        (b"", "is empty"),
        (np.zeros((8, 8, 3)), "give uint8"),
        (np.zeros((3, 8, 8), np.uint8), "give uint8"),
    ],
)
def test_what_is_no_input_is_named(given, cause):
    with pytest.raises(filmstrip.FilmstripError, match=cause):
        filmstrip.enhance(given)


def test_a_local_job_can_be_cancelled(slow_clip, tmp_path):
    cancel, shares = threading.Event(), []

    def on_progress(share):
        shares.append(share)
        cancel.set()

    options = {"output": tmp_path / "a" / "a.jpg", "cancel": cancel, "on_progress": on_progress}
    with pytest.raises(CancelledError):
        filmstrip.summarize(slow_clip, 400, **options)
    assert (max(shares) < 0.5, (tmp_path / "a").exists()) == (True, False)
