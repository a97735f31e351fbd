"""Choose one scene from each window, so that the strip as a whole shows the most of the video."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from filmstrip.jobs.summarize.offers import Offer, scene_costs
from triage_model.measure.likeness import Look, same_scene
from triage_model.ranking.policy import pair_leads
from triage_model.runtime.judge import Judge

# Windows that wait for later ones before they are settled, and earlier picks that are remembered.
_LOOK_AHEAD, _LOOK_BACK = 3, 8
_MAX_OFFERS = 4
# In log-odds. As the windows are counted, each repeat also costs some scene its place.
_REPEAT_COST = 4.0
_MAX_TASTE_COST = 2.0
# Framing was learned among crops of one photo, and overstates the gap between two scenes.
_FRAMING_SHARE = 0.4
# A scene is a sliver below this share of the main scene's time, and pays for each factor of e.
_SLIVER_RATIO, _SLIVER_COST = 0.5, 1.4


class Strip:
    """Offers go in by window, and come out chosen a few windows later."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._waiting = deque[dict[Offer, float]]()
        self._shown = deque[Look](maxlen=_LOOK_BACK)

    def add(self, windows: Iterable[Sequence[Offer]]) -> Iterator[Offer]:
        """A window with a single scene has no choice to wait for."""
        self._waiting += map(self._worth, windows)
        while self._waiting and (len(self._waiting) > _LOOK_AHEAD or len(self._waiting[0]) == 1):
            yield self._settle_first()

    def finish(self) -> Iterator[Offer]:
        while self._waiting:
            yield self._settle_first()

    def _settle_first(self) -> Offer:
        chosen = self._best_start(list(itertools.islice(self._waiting, _LOOK_AHEAD + 1)))
        self._waiting.popleft()
        self._shown.append(chosen.champion.look)
        return chosen

    def _worth(self, offers: Sequence[Offer]) -> dict[Offer, float]:
        """By its share of the window, less what it lacks beside the window's other scenes."""
        seen = (offer.champion.seen for offer in offers)
        champions = [replace(one, framing=_FRAMING_SHARE * one.framing) for one in seen]
        firsts, seconds = zip(*itertools.product(champions, repeat=2), strict=True)
        deficits = -pair_leads(self._judge, firsts, seconds).reshape(len(offers), -1)
        shares = np.array([offer.share for offer in offers]) + 0.02
        costs = scene_costs(champions, deficits, shares, _MAX_TASTE_COST)
        worths = _SLIVER_COST * np.log(np.minimum(shares / shares.max() / _SLIVER_RATIO, 1)) - costs
        return {
            offers[row]: worths[row] for row in np.argsort(-worths, kind="stable")[:_MAX_OFFERS]
        }

    def _best_start(self, windows: list[dict[Offer, float]]) -> Offer:
        offers = [offer for window in windows for offer in window]
        looks = [*(offer.champion.look for offer in offers), *self._shown]
        likeness, shown = same_scene(looks), list(range(len(offers), len(looks)))
        rows = {offer: row for row, offer in enumerate(offers)}

        def total(choice: tuple[Offer, ...]) -> float:
            chosen = [rows[offer] for offer in choice]
            repeats = (
                likeness[row, shown + chosen[:place]].max(initial=0)
                for place, row in enumerate(chosen)
            )
            worths = (window[offer] for window, offer in zip(windows, choice, strict=True))
            return float(sum(worths) - _REPEAT_COST * sum(repeats))

        return max(itertools.product(*windows), key=total)[0] if len(windows[0]) > 1 else offers[0]
