"""The candidates of one window, and whether any is good enough to stop looking."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import av

from filmstrip.video.windows import Window
from triage_model.measure.likeness import Look
from triage_model.pictures import Pixels
from triage_model.ranking.picture_measures import USUAL_LEVELS
from triage_model.ranking.policy import own_merit
from triage_model.runtime.judge import Assessment

_GOOD_SCORE = 0.4
_GOOD_DAMAGE = 0.2
_MAX_GOOD_OVERLAY = 0.8
# The model forgives a sharp frame its exposure, yet a better exposed one may be near.
_GOOD_DAMAGE_IF_UNUSUAL = 0.06
_PASSABLE_DAMAGE = 0.33
_LOG_ODDS_PER_SCORE = 20

# Each part of a window sends a finalist, so that one blink cannot spoil them all.
PART_COUNT = 4


@dataclass(eq=False)
class Candidate:
    pts: int
    time_s: Fraction
    preview: Pixels
    assessment: Future[Assessment]
    frame: av.VideoFrame | None
    small_frame: av.VideoFrame | None = None
    """For faces, in place of a frame that is large, and quick to decode again."""
    suspicion: float = 0
    """That it is in a dissolve, by its neighbours."""

    @property
    def seen(self) -> Assessment:
        alone = self.assessment.result()
        # Reflections and smears can look like a dissolve, so the model's word counts for half.
        return replace(alone, dissolve=max(alone.dissolve / 2, self.suspicion))

    @property
    def is_held(self) -> bool:
        return bool(self.frame or self.small_frame)

    @property
    def score(self) -> float:
        return self.assessment.result().score

    @cached_property
    def promise(self) -> float:
        """A guess, in log-odds, at how it will fare. It decides only what stays decoded."""
        return _LOG_ODDS_PER_SCORE * self.score + own_merit(self.seen)

    @cached_property
    def look(self) -> Look:
        return Look.of(self.preview, self.assessment.result())

    @property
    def is_sound(self) -> bool:
        """Good enough to stop looking, but for any lettering."""
        seen = self.assessment.result()
        is_usual = USUAL_LEVELS[0] <= seen.level <= USUAL_LEVELS[1]
        max_damage = _GOOD_DAMAGE if is_usual else _GOOD_DAMAGE_IF_UNUSUAL
        is_unmixed = seen.dissolve < _MAX_GOOD_OVERLAY
        return seen.score >= _GOOD_SCORE and seen.damage <= max_damage and is_unmixed

    @property
    def is_lettered(self) -> bool:
        return self.assessment.result().lettering >= _MAX_GOOD_OVERLAY

    @property
    def is_passable(self) -> bool:
        """No worse than footage that is soft or dim throughout."""
        return self.assessment.result().damage <= _PASSABLE_DAMAGE


@dataclass
class Contest:
    window: Window
    examined_pts: set[int] = field(default_factory=set)
    """The candidates, and the frames that a sharper look-alike stood for."""
    candidates: dict[int, Candidate] = field(default_factory=dict)
    held: dict[int, Candidate] = field(default_factory=dict)
    """The most promising in each part. Only these keep their frames, to spare a second decoding."""
    has_banner: bool = False
    """The video is lettered throughout, so no search will find a frame that is not."""

    def is_good(self, candidate: Candidate) -> bool:
        """Good enough to stop looking."""
        return candidate.is_sound and (self.has_banner or not candidate.is_lettered)

    @property
    def best_score(self) -> float:
        return max((candidate.score for candidate in self.candidates.values()), default=-1)

    @property
    def is_poor(self) -> bool:
        return not any(map(self.is_good, self.candidates.values()))

    @property
    def is_spoiled(self) -> bool:
        return not any(candidate.is_passable for candidate in self.candidates.values())

    def off_centre(self, time_s: Fraction) -> tuple[Fraction, Fraction]:
        """Sorts the time nearest the window's middle first. That one wins a tie."""
        return abs(time_s - self.window.middle_s), time_s

    def in_time_order(self) -> list[Candidate]:
        return [self.candidates[pts] for pts in sorted(self.candidates)]

    def from_the_middle(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return sorted(set(candidates), key=lambda one: self.off_centre(one.time_s))

    def part_at(self, time_s: Fraction, part_count: int = PART_COUNT) -> int:
        window = self.window
        return int(part_count * (time_s - window.start_s) / (window.end_s - window.start_s))

    def hold_if_best(self, candidate: Candidate) -> None:
        """One thread at a time may call this."""
        part = self.part_at(candidate.time_s)
        rivals = self.from_the_middle({candidate, self.held.get(part, candidate)})
        self.held[part], *beaten = sorted(rivals, key=lambda rival: -rival.promise)
        for loser in beaten:
            loser.frame = loser.small_frame = None
