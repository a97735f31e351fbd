"""Which writer an output's extension chooses."""

import functools
from collections.abc import Iterator
from pathlib import Path

from filmstrip.export.json_report import summary_json
from filmstrip.export.picture import encode_picture
from filmstrip.export.strip import draw_strip
from filmstrip.options import STRIP_EXTENSIONS, ExportOptions
from filmstrip.results.summary import Summary


def render(summary: Summary, name: str, options: ExportOptions) -> Iterator[tuple[str, bytes]]:
    """The file called `name`, after any others that it refers to. All go in one folder."""
    extension = Path(name).suffix.lower()
    if extension in STRIP_EXTENSIONS:
        yield name, encode_picture(draw_strip(summary), extension[1:])
        return
    # Loaded only now, since most jobs write a strip alone.
    from filmstrip.export import spreadsheet, timeline, trickplay
    from filmstrip.export.player.page import player_page

    if extension == ".vtt":
        yield from trickplay.sprite_files(summary, name)
        return
    markers = functools.partial(timeline.make_timeline, summary, options)
    writers = {
        ".json": lambda: summary_json(summary).encode(),
        ".csv": lambda: spreadsheet.summary_csv(summary, options.video_name),
        ".html": lambda: player_page(summary, options.video_name, options.video_uri),
        ".bif": lambda: trickplay.bif(summary),
        ".otio": lambda: timeline.otio(markers()),
        ".edl": lambda: timeline.edl(markers(), options.edl_dialect),
        ".fcpxml": lambda: timeline.fcpxml(markers()),
        ".xml": lambda: timeline.fcp7_xml(markers()),
    }
    yield name, writers[extension]()
