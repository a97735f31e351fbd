"""CSV that spreadsheets open rightly, and never run."""

import csv
import io
from collections.abc import Iterable, Sequence

from filmstrip.results.culling import Culling
from filmstrip.results.summary import Summary

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that would be read as a formula gets an apostrophe, and a path gets `./`."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    # Without the byte order mark, Excel does not take the file for UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def summary_csv(summary: Summary, video_name: str) -> bytes:
    facts = ("timecode", "time_s", "window_start_s", "window_end_s", "score")
    rows: list[list[object]] = [["name", *facts, "reasons", "source", "rank"]]
    for number, pick in enumerate(summary.frames, 1):
        figures = (getattr(pick, fact) for fact in facts)
        rows.append(
            [f"Pick {number}", *figures, ", ".join(pick.reasons), video_name, pick.rank or ""]
        )
    has_ranks = any(pick.rank for pick in summary.frames)
    return csv_bytes(row if has_ranks else row[:-1] for row in rows)


def culling_csv(culling: Culling) -> bytes:
    header = ("series", "file", "rank", "keeper", "stars", "poor", "score", "win_probability")
    rows: list[Sequence[object]] = [(*header, "reasons", "twin", "verdict")]
    for series in culling.series:
        rows += [
            (
                *(series.name, photo.path, photo.rank, photo.is_keeper, photo.stars, photo.is_poor),
                *(round(photo.score, 4), round(photo.win_probability, 4), ", ".join(photo.reasons)),
                photo.twins[-1] if photo.twins else "",
                photo.verdict,
            )
            for photo in series.photos
        ]
    blanks = [""] * (len(header) - 2)
    left_out = [(one.path, f"unreadable: {one.cause}") for one in culling.unreadable]
    left_out += [(path, "left out: is a video") for path in culling.videos]
    rows += [("", path, *blanks, cause, "", "") for path, cause in left_out]
    return csv_bytes(rows)


def _as_text(cell: object) -> object:
    if isinstance(cell, int | float) or not str(cell).lstrip(" ").startswith(_FORMULA_STARTS):
        return cell
    return f"'{cell}" if isinstance(cell, str) else f"./{cell}"
