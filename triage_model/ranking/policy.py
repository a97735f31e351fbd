"""The one ranking: which picture is best, for frames, photos, posters and trial edits alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from triage_model.ranking import face_measures as faces
from triage_model.ranking import picture_measures as pictures
from triage_model.ranking.evidence import Evidence, Field
from triage_model.ranking.term import Alone, Term
from triage_model.runtime.judge import Assessment, Judge

# The first two are fitted together with the network, in log-odds. No labels exist for the rest.
TERMS = MappingProxyType(
    {
        "preference": Term(1, pictures.preference, "preferred overall", "less preferred overall"),
        "framing": Term(1, pictures.framing, "better framed", "weaker framing"),
        "lettering": Term(5, pictures.no_lettering, "no text over it", "text over the picture"),
        "dissolve": Term(5, pictures.no_dissolve, "clear of a dissolve", "mid-dissolve"),
        "fine focus": Term(
            8, pictures.fine_focus, "sharper in fine detail", "softer in fine detail"
        ),
        "closed eyes": Term(6, faces.eyes_open, "eyes open", "eyes closed"),
        "narrow eyes": Term(2.5, faces.eyes_fully_open, "eyes open", "eyes less open"),
        "soft face": Term(2.5, faces.sharp, "sharper face", "soft face"),
        "hidden face": Term(3.5, faces.shown, "face in view", "face hidden"),
        "cut face": Term(3, faces.whole, "whole face", "face cut off"),
        "turned head": Term(2, faces.facing, "facing the camera", "turned away"),
        "gaze": Term(3, faces.looking, "looking at the camera", "looking away"),
        "smile": Term(2.2, faces.smiling, "smiling", "not smiling"),
        "speech": Term(2, faces.quiet, "not mid-word", "mid-word"),
        "grimace": Term(3, faces.natural, "natural look", "grimacing"),
    }
)

CLEAR_LEAD = 0.4
"""Log-odds. Pictures nearer than this are equally good: 60 people in 100 would take the first."""

# By how much more of its rating a picture is damaged, when it begins and comes to be far worse.
_SPOILED_GAPS = (0.2, 0.4)


@dataclass(frozen=True)
class Standings:
    field: Field
    terms: dict[str, np.ndarray]
    """What each term gives each picture, in log-odds."""

    @property
    def values(self) -> np.ndarray:
        return np.asarray(np.sum(list(self.terms.values()), axis=0))


def rank_pictures(
    judge: Judge, evidence: Sequence[Evidence], *, is_one_scene: bool = True
) -> Standings:
    """The standings, in the order given. That order makes no difference to them."""
    field = Field(judge, evidence, is_one_scene)
    terms = {name: term.weight * term.measure(field) for name, term in TERMS.items()}
    looks = np.sum(list(terms.values()), axis=0) - terms["preference"]
    # Blur and bad exposure hide a blink or a caption. So a picture that is far worse than
    # another never gains on it by its looks.
    damages = np.array([picture.assessment.damage for picture in evidence])
    is_worse = np.interp(damages[:, None] - damages, _SPOILED_GAPS, (0, 1))
    terms["preference"] -= (is_worse * (looks[:, None] - looks)).max(axis=1)
    return Standings(field, terms)


def own_merit(assessment: Assessment) -> float:
    """The sum of the terms that need neither rivals nor faces."""
    alone = ((t.weight, t.measure) for t in TERMS.values() if isinstance(t.measure, Alone))
    return sum(weight * measure.of(assessment) for weight, measure in alone)


def pair_leads(
    judge: Judge, firsts: Sequence[Assessment], seconds: Sequence[Assessment]
) -> np.ndarray:
    """By how much `rank_pictures` puts each first above its second, before faces and focus.

    All the pairs go to the model as one batch.
    """
    leads = judge.compare(
        *(np.stack([one.embedding for one in side]) for side in (firsts, seconds))
    )
    pairs = list(zip(firsts, seconds, strict=True))
    looks = np.array([own_merit(first) - own_merit(second) for first, second in pairs])
    damage_gaps = np.array([first.damage - second.damage for first, second in pairs])
    is_worse = np.interp(np.sign(looks) * damage_gaps, _SPOILED_GAPS, (0, 1))
    return np.asarray(TERMS["preference"].weight * leads + (1 - is_worse) * looks)
