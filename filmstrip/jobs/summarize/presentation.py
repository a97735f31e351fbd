"""Make the pictures and the facts of a pick, once its frame is chosen."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING

import av
import numpy as np
from PIL import Image, ImageOps

from filmstrip.export.picture import encode_picture, encode_preview
from filmstrip.export.strip_layout import lay_out, lay_out_poster
from filmstrip.jobs.summarize.framing import Framing, choose_framing
from filmstrip.jobs.summarize.winner import Rival, Winner
from filmstrip.options import MAX_ASPECT, SummaryOptions
from filmstrip.options.summary import DEFAULT_CLIP_S, DEFAULT_CLIP_WIDTH_PX
from filmstrip.results.summary import Pick, Picked, RunnerUp, StripLayout, Thumbnail, VideoInfo
from filmstrip.video.footage import Footage
from filmstrip.video.windows import Window
from triage_model.enhance.crop import Size
from triage_model.errors import LimitError
from triage_model.measure.faces.measure import locate_faces
from triage_model.runtime.judge import Judge

if TYPE_CHECKING:
    from triage_model.enhance.bank import Bank

type Shape = tuple[float, float]

_RUNNER_UP_WIDTH_PX = 240
_CLIP_QUALITY = 93
# Four minutes at the usual size. One clip, which is held unpacked, may take only a share of it.
_MAX_ANIMATION_PIXELS, _MIN_CLIP_SHARES = 10**9, 8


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
        self._cropping_losses: dict[Fraction, tuple[str, ...]] = {}

    def present(self, winner: Winner) -> Picked:
        window, options = winner.window, self._options
        whole_size = self._footage.display.size(winner.frame)
        framing, (finish, enhancements) = self._framing(winner), self._enhancement(winner)
        size = framing.size_px(whole_size)
        layout = self._layout(whole_size, size)

        def picture(size: Size | None, frame: av.VideoFrame = winner.frame) -> Image.Image:
            return finish(self._framed(frame, framing, size))

        def stills(extension: str) -> Iterator[bytes]:
            # A still loses its bars only with a new shape. Otherwise it is exactly the frame.
            kept = framing if options.aspect else Framing()
            for width_px in options.still_widths_px or [None]:
                scaled = _at_width(kept.size_px(whole_size), width_px) if width_px else None
                still = finish(self._framed(winner.frame, kept, scaled))
                yield encode_picture(still, extension, options.quality)

        # Pictures that are shown side by side have one size, whatever their rounding.
        shape = (options.aspect, 1) if options.aspect else size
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
            preview=encode_preview(picture(_at_width(shape, preview_width_px)))
            if preview_width_px
            else None,
            runners_up=tuple(
                self._runner_up(rival, framing, shape)
                for rival in winner.runners_up
                if options.runners_up
            ),
            rank=winner.rank if options.best_count else None,
            stills=tuple(stills(options.still_format)) if options.still_format else (),
            clip=self._clip(winner, shape, picture) if options.clips else (),
        )
        return Picked(
            pick, layout, self._uniform_sample(window, layout) if options.compare else None
        )

    def warnings(self) -> Iterator[str]:
        """What the new shape could not hold, once for each kind of loss."""
        kinds = defaultdict(list)
        for time_s, losses in sorted(self._cropping_losses.items()):
            for loss in losses:
                kinds["".join(filter(str.isalpha, loss))].append((time_s, loss))
        for (first_s, loss), *others in kinds.values():
            later = f"; likewise in {len(others)} more" if others else ""
            yield f"in the pick at {float(first_s):.1f} s: {loss}{later}"

    def video_info(self) -> VideoInfo:
        facts, index = self._footage.facts, self._footage.index
        return VideoInfo(
            size_px=self._footage.display.first_size,
            frame_rate=facts.frame_rate,
            timecode=facts.timecode,
            origin_s=float(self._origin_s),
            end_s=float(facts.time_s(index.end_pts)),
            has_audio=facts.has_audio,
            audio_channel_count=facts.audio_channel_count,
            audio_rate_hz=facts.audio_rate_hz,
            colour_codes=facts.colour_codes,
            has_private_timecode=facts.has_private_timecode,
            size_bytes=self._footage.size_bytes,
            container_start_s=float(facts.origin_s),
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
        return facts.timecode.label_after(time_s - self._origin_s, facts.frame_rate)

    def _enhancement(
        self, winner: Winner
    ) -> tuple[Callable[[Image.Image], Image.Image], tuple[str, ...]]:
        if self._bank is not None:
            from triage_model.enhance.colour_search import choose_grade, describe_grade

            picture = self._footage.display.picture(winner.frame)
            if grade := choose_grade(picture, locate_faces(picture), self._judge, self._bank):
                return grade.apply, tuple(describe_grade(picture, grade))
        return lambda picture: picture, ()

    def _framing(self, winner: Winner) -> Framing:
        if not (self._options.poster or self._options.aspect):
            return Framing()
        picture = self._footage.display.picture(winner.frame)
        faces = locate_faces(picture) if self._options.aspect else []
        framing = choose_framing(picture, faces, self._options.aspect, self._judge)
        self._cropping_losses[winner.time_s] = framing.warnings
        return framing

    def _layout(self, whole_size: Size, framed_size: Size) -> StripLayout:
        options, (width_px, height_px) = self._options, whole_size
        if options.is_drawn_alone:
            return lay_out_poster(framed_size, options.width_px)
        if aspect := options.aspect:
            width_px = max(min(width_px, round(height_px * aspect)), 1)
            height_px = max(round(width_px / aspect), 1)
        size = (width_px, height_px)
        return lay_out(self._window_count, size, options.width_px, options.column_count)

    def _framed(self, frame: av.VideoFrame, framing: Framing, size: Size | None) -> Image.Image:
        display = self._footage.display
        if not framing.crops:
            return display.picture(frame, size)
        if size is None:
            return framing.apply(display.picture(frame))
        whole_size = display.size(frame)
        scale = min(2 * size[0] / framing.size_px(whole_size)[0], 1)
        enough = _at_width(whole_size, round(scale * whole_size[0])) if scale < 1 else None
        return framing.apply(display.picture(frame, enough)).resize(size, Image.Resampling.LANCZOS)

    def _clip(
        self, winner: Winner, shape: Shape, picture: Callable[[Size, av.VideoFrame], Image.Image]
    ) -> tuple[bytes, ...]:
        from filmstrip.export.animation import clip_rate_hz
        from filmstrip.jobs.summarize.moments import clip_around

        options, rate_hz = self._options, clip_rate_hz(self._footage.facts.frame_rate)
        longer_px = min(DEFAULT_CLIP_WIDTH_PX, max(self._footage.display.first_size))
        width_px = options.clip_width_px or round(longer_px * shape[0] / max(shape))
        # H.264 needs even sides.
        width_px, height_px = (side + side % 2 for side in _at_width(shape, max(width_px, 1)))
        length_s = options.clip_s or DEFAULT_CLIP_S
        pick_count = 1 if options.poster else self._window_count
        pixels = length_s * rate_hz * width_px * height_px
        if pixels * max(pick_count, _MIN_CLIP_SHARES) > _MAX_ANIMATION_PIXELS:
            raise LimitError(
                f"{pick_count} clips of {length_s:g} s at {width_px}x{height_px} are over the "
                "limit for an animated preview; ask for fewer, shorter or narrower ones"
            )
        draw = partial(picture, (width_px, height_px))
        pictures = clip_around(self._footage, winner, length_s, rate_hz, draw)
        return tuple(encode_preview(one, _CLIP_QUALITY) for one in pictures)

    def _runner_up(self, rival: Rival, framing: Framing, shape: Shape) -> RunnerUp:
        picture = framing.apply(Image.fromarray(rival.preview))
        picture = picture.resize(_at_width(shape, _RUNNER_UP_WIDTH_PX))
        time_s, timecode = float(rival.time_s), self._timecode(rival.time_s)
        return RunnerUp(time_s, timecode, rival.score, encode_preview(picture))

    def _uniform_sample(self, window: Window, layout: StripLayout) -> Thumbnail | None:
        """The frame on show at the window's middle."""
        footage, facts, pts = self._footage, self._footage.facts, self._footage.index.pts
        middle_pts = int((window.middle_s + facts.origin_s) / facts.time_base_s)
        middle = max(int(pts.searchsorted(middle_pts, "right")) - 1, window.frames[0])
        for decoded in list(footage.frames([int(pts[middle])])):
            if self._options.aspect:
                picture = ImageOps.fit(footage.display.picture(decoded.frame), layout.tile_size)
            else:
                picture = footage.display.picture(decoded.frame, layout.tile_size)
            return Thumbnail(float(facts.time_s(decoded.pts)), picture)
        return None


def _at_width(shape: Shape, width_px: int) -> Size:
    return width_px, min(max(round(width_px * shape[1] / shape[0]), 1), MAX_ASPECT * width_px)
