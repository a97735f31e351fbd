"""Every option of a summary reaches every interface, with the same meaning."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import filmstrip
from filmstrip.cli import batch, video
from filmstrip.cli.common import Parser
from filmstrip.cli.summary_options import summary_settings
from filmstrip.jobs.summarize.delivery import plan_delivery
from filmstrip.options import SUMMARY_OPTIONS, SummaryKeywords
from filmstrip.service.messages.summary_options import options_from_message, options_to_message
from filmstrip.v1 import filmstrip_pb2 as pb
from tests import media
from tests.serving import running_server

# Each keyword with a value that is not its default, and the same on the command line.
SAMPLES = {
    "n": (np.int64(3), "-n 3"),
    "every_s": (120, "--every 2m"),
    "shots": (True, "--shots"),
    "best": (4, "--best 4"),
    "poster": (True, "--poster"),
    "at_s": (np.array([0, 90.5]), "--at 0 1:30.5"),
    "start_s": (0, "--start 0"),
    "end_s": (2.25, "--end 2.25"),
    "effort": ("fast", "--effort fast"),
    "lut": ("dim.cube", "--lut dim.cube"),
    "decoder": ("decord", "--decoder decord"),
    "aspect": (9 / 16, "--aspect 9:16"),
    "enhance": (True, "--enhance"),
    "frame_format": ("avif", "--frame-format avif"),
    "frame_width_px": ([320, 64], "--frame-width 320 --frame-width 64"),
    "quality": (40, "--quality 40"),
    "width_px": (900, "--width 900"),
    "columns": (2, "--columns 2"),
    "timestamps": (False, "--no-timestamps"),
    "header": (True, "--header"),
    "compare": (True, "--compare"),
    "sprite_width_px": (100, "--sprite-width 100"),
    "clip_s": (0.5, "--clip-length 500ms"),
    "clip_width_px": (96, "--clip-width 96"),
    "edl_dialect": ("resolve", "--edl-dialect resolve"),
    "timeline_start": ("01:00:00:00", "--timeline-start 01:00:00:00"),
}


def options_of(**keywords):
    return plan_delivery(Path("v.mp4"), stills=True, **keywords).options


def test_the_typed_keywords_and_the_help_list_every_option():
    assert {"n", *SummaryKeywords.__annotations__} == SAMPLES.keys()
    assert all(f"\n    {keyword}: " in filmstrip.summarize.__doc__ for keyword in SAMPLES)


@pytest.mark.parametrize("name", SUMMARY_OPTIONS)
def test_an_option_means_the_same_everywhere(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dim.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n0.7 0.7 0.7\n")
    keyword = SUMMARY_OPTIONS[name].keyword
    value, words = SAMPLES[keyword]
    options, usual = options_of(**{keyword: value}), options_of()
    assert [field for field in vars(usual) if vars(options)[field] != vars(usual)[field]] == [name]

    for command, start in ((video, ["v.mp4"]), (batch, ["in", "-o", "out"])):
        command.describe(parser := Parser())
        assert options_of(**summary_settings(parser.parse_args(start + words.split()))) == options

    sent = pb.SummarizeOptions.FromString(
        options_to_message(options, pb.Source()).SerializeToString()
    )
    assert options_from_message(sent, options.lut.data if options.lut else b"") == options
    assert json.loads(json.dumps(options.as_record())) == options.as_record() != usual.as_record()


def test_an_unknown_keyword_is_a_type_error(clip):
    with pytest.raises(TypeError, match="colums"):
        filmstrip.summarize(clip, colums=3)


def test_a_batch_and_a_server_make_the_files_of_a_local_run(tmp_path):
    (tmp_path / "in").mkdir()
    clip = media.write_video(tmp_path / "in" / "v.mp4", media.numbered_frames(40))
    shared = ("aspect", "frame_format", "frame_width_px", "quality", "columns", "timestamps")
    keywords = {key: SAMPLES[key][0] for key in (*shared, "header", "clip_s", "clip_width_px")}
    keywords["at_s"] = np.array([0.1, 0.5, 1])
    endings, out = ("jpg", "gif", "anim.webp", "mp4", "chapters.vtt"), tmp_path / "out"

    def made():
        paths = (path for path in out.iterdir() if path.suffix != ".json")
        files = {path.name.partition("filmstrip")[2]: path.read_bytes() for path in paths}
        shutil.rmtree(out)
        return files

    places = {"output": [out / f"filmstrip.{ending}" for ending in endings], "frames_dir": out}
    filmstrip.summarize(clip, **places, **keywords)
    assert len(local := made()) == len(endings) + 3 * 2
    with running_server(tmp_path / "server") as server, filmstrip.Client(server.address) as client:
        client.summarize(clip, **places, **keywords)
    assert made() == local
    for outcome in ("done", "skipped"):
        report = filmstrip.batch(clip.parent, out, formats=endings, frames=True, **keywords)
        assert getattr(report, outcome) == (clip,)
    assert made() == local
