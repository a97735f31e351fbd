"""Make the pictures and the facts of a pick, once its frame is chosen."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from filmstrip.export.picture import encode_picture, encode_preview
from filmstrip.export.strip_layout import lay_out, lay_out_poster
from filmstrip.jobs.summarize.winner import Rival, Winner
from filmstrip.options import SummaryOptions
from filmstrip.results.summary import Pick, Picked, RunnerUp, StripLayout, Thumbnail, VideoInfo
from filmstrip.timecode import frame_count
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.runtime.judge import Judge

if TYPE_CHECKING:
    from triage_model.enhance.bank import Bank

_RUNNER_UP_WIDTH_PX = 240


class Presenter:
    """Threads may share one."""

    def __init__(
        self,
        footage: Footage,
        options: SummaryOptions,
        window_count: int,
        judge: Judge,
        bank: Bank | None,
    ) -> None:
        """With a `bank`, each pick's colour is enhanced."""
        self._footage, self._options, self._window_count = footage, options, window_count
        self._judge, self._bank = judge, bank

    def present(self, winner: Winner) -> Picked:
        window, options = winner.window, self._options
        display = self._footage.display
        size = display.size(winner.frame)
        layout = (
            lay_out_poster(size, options.width_px)
            if options.poster
            else lay_out(self._window_count, size, options.width_px)
        )
        finish, enhancements = self._enhancement(winner)

        def picture(size: tuple[int, int] | None) -> Image.Image:
            return finish(display.picture(winner.frame, size))

        preview_width_px = options.sprite_width_px
        pick = Pick(
            time_s=float(winner.time_s),
            timecode=self._timecode(winner.time_s),
            window_start_s=float(window.start_s),
            window_end_s=float(window.end_s),
            candidate_count=winner.candidate_count,
            score=winner.score,
            reasons=winner.reasons,
            thumbnail=picture(layout.tile_size),
            enhancements=enhancements,
            preview=encode_preview(picture(_at_width(size, preview_width_px)))
            if preview_width_px
            else None,
            runners_up=tuple(
                self._runner_up(rival, size) for rival in winner.runners_up if options.runners_up
            ),
        )
        still = (
            encode_picture(picture(None), options.still_format) if options.still_format else None
        )
        return Picked(
            pick, layout, still, self._uniform_sample(window, layout) if options.compare else None
        )

    def video_info(self) -> VideoInfo:
        facts, index = self._footage.facts, self._footage.index
        return VideoInfo(
            size_px=self._footage.display.first_size,
            frame_rate=facts.frame_rate,
            timecode=facts.timecode,
            origin_s=float(self._origin_s),
            end_s=float(facts.time_s(index.end_pts)),
            has_audio=facts.has_audio,
        )

    @cached_property
    def _origin_s(self) -> Fraction:
        """Timecode counts frames from the first. At a variable rate it follows the clock."""
        facts, pts = self._footage.facts, self._footage.index.pts
        in_frames = (pts - pts[0]) * float(facts.time_base_s * facts.frame_rate)
        is_steady = np.abs(in_frames - np.arange(len(pts))).max() < 0.5
        return facts.time_s(int(pts[0])) if is_steady else Fraction(0)

    def _timecode(self, time_s: Fraction) -> str:
        facts = self._footage.facts
        frame = frame_count(time_s - self._origin_s, facts.frame_rate)
        # Where timecode runs at half the rate, two frames share a label.
        labels = int(frame * facts.timecode.rate / facts.frame_rate + Fraction(1, 4))
        return facts.timecode.label(facts.timecode.start_frame + labels)

    def _enhancement(
        self, winner: Winner
    ) -> tuple[Callable[[Image.Image], Image.Image], tuple[str, ...]]:
        if self._bank is not None:
            from triage_model.enhance.colour_search import choose_grade, describe_grade

            picture = self._footage.display.picture(winner.frame)
            if grade := choose_grade(picture, winner.faces, self._judge, self._bank):
                return grade.apply, tuple(describe_grade(picture, grade))
        return lambda picture: picture, ()

    def _runner_up(self, rival: Rival, size: tuple[int, int]) -> RunnerUp:
        picture = Image.fromarray(rival.preview).resize(_at_width(size, _RUNNER_UP_WIDTH_PX))
        time_s, timecode = float(rival.time_s), self._timecode(rival.time_s)
        return RunnerUp(time_s, timecode, rival.score, encode_preview(picture))

    def _uniform_sample(self, window: Window, layout: StripLayout) -> Thumbnail | None:
        """The frame on show at the window's middle."""
        footage, facts, pts = self._footage, self._footage.facts, self._footage.index.pts
        middle_pts = int((window.middle_s + facts.origin_s) / facts.time_base_s)
        middle = max(int(pts.searchsorted(middle_pts, "right")) - 1, window.frames[0])
        for decoded in list(footage.frames([int(pts[middle])])):
            picture = footage.display.picture(decoded.frame, layout.tile_size)
            return Thumbnail(float(facts.time_s(decoded.pts)), picture)
        return None


def _at_width(size: tuple[int, int], width_px: int) -> tuple[int, int]:
    return width_px, min(max(round(width_px * size[1] / size[0]), 1), 8 * width_px)
