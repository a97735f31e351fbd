"""The formats that a summary is written in. The ending of an output's name chooses one.

Each writer imports its module only when called, since most jobs write a strip alone.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from filmstrip.options import ExportOptions, SummaryOptions
from filmstrip.options.summary import DEFAULT_SPRITE_WIDTH_PX
from filmstrip.results.summary import Summary
from triage_model.errors import OptionError

type Files = Iterator[tuple[str, bytes]]
type Writer = Callable[[Summary, str, ExportOptions], Files]


@dataclass(frozen=True)
class Format:
    purpose: str
    write: Writer
    needs: Mapping[str, Any]
    """Options that it sets, unless they are set already."""
    companions: str | None
    """A pattern for what follows the stem in the names of the files that go with it."""


FORMATS: dict[str, Format] = {}


def format_of(name: str | PurePath) -> Format:
    """The longest ending wins, as `.anim.webp` does over `.webp`."""
    if not (endings := [ending for ending in FORMATS if str(name).lower().endswith(ending)]):
        raise OptionError(f"{name}: unknown output format; end the name in {', '.join(FORMATS)}")
    return FORMATS[max(endings, key=len)]


def for_outputs(options: SummaryOptions, names: Iterable[str | PurePath]) -> SummaryOptions:
    """With the pictures that these outputs need."""
    needs = {option: value for name in names for option, value in format_of(name).needs.items()}
    return replace(options, **{key: getattr(options, key) or needs[key] for key in needs})


def render(summary: Summary, name: str, options: ExportOptions) -> Files:
    """The file called `name`, and any that go with it in the same folder."""
    return format_of(name).write(summary, name, options)


def _format(
    purpose: str, *endings: str, companions: str | None = None, **needs: Any
) -> Callable[[Writer], Writer]:
    def add(write: Writer) -> Writer:
        FORMATS.update(dict.fromkeys(endings, Format(purpose, write, needs, companions)))
        return write

    return add


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower()


@_format("a strip", ".jpg", ".jpeg", ".png", ".webp", ".avif")
def _strip(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export.picture import encode_picture
    from filmstrip.export.strip import draw_strip

    strip = draw_strip(summary, options)
    yield name, encode_picture(strip, _extension(name), options.asked.quality)


@_format("an animated preview", ".gif", ".anim.webp", ".mp4", clips=True)
def _animation(summary: Summary, name: str, _: ExportOptions) -> Files:
    from filmstrip.export.animation import animation

    yield name, animation(summary, _extension(name))


@_format("markers", ".otio", ".fcpxml", ".xml")
def _timeline(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export import timeline

    write = {"otio": timeline.otio, "fcpxml": timeline.fcpxml, "xml": timeline.fcp7_xml}
    yield name, write[_extension(name)](timeline.make_timeline(summary, options))


@_format("markers", ".edl", companions=r"-part\d+\.edl")
def _edl(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export import timeline

    return timeline.edl_files(timeline.make_timeline(summary, options), options.edl_dialect, name)


@_format("chapters", ".txt", ".chapters.vtt", ".ffmetadata")
def _chapters(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export.chapters import chapters

    yield name, chapters(summary, _extension(name), "Shot" if options.asked.shots else "Chapter")


@_format("a page", ".html", sprite_width_px=DEFAULT_SPRITE_WIDTH_PX, runners_up=True)
def _page(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export.player.page import player_page

    yield name, player_page(summary, options.video_name, options.video_uri)


@_format(
    "seek previews", ".vtt", companions=r"-sheet\d+\.jpg", sprite_width_px=DEFAULT_SPRITE_WIDTH_PX
)
def _sprites(summary: Summary, name: str, _: ExportOptions) -> Files:
    from filmstrip.export.trickplay import sprite_files

    return sprite_files(summary, name)


@_format("seek previews", ".bif", sprite_width_px=DEFAULT_SPRITE_WIDTH_PX)
def _bif(summary: Summary, name: str, _: ExportOptions) -> Files:
    from filmstrip.export.trickplay import bif

    yield name, bif(summary)


@_format("data", ".csv")
def _csv(summary: Summary, name: str, options: ExportOptions) -> Files:
    from filmstrip.export.spreadsheet import summary_csv

    yield name, summary_csv(summary, options.video_name)


@_format("data", ".json")
def _json(summary: Summary, name: str, _: ExportOptions) -> Files:
    from filmstrip.export.json_report import summary_json

    yield name, summary_json(summary).encode()
