"""The one ranking: which picture is best, for frames, photos, posters and trial edits alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from types import MappingProxyType

import numpy as np

from triage_model.ranking import face_measures as faces
from triage_model.ranking import picture_measures as pictures
from triage_model.ranking import subject_measures as subjects
from triage_model.ranking.evidence import Evidence, Field
from triage_model.ranking.term import Alone, Term
from triage_model.runtime.judge import Assessment, Judge

type _Bounds = tuple[float, float]

# In log-odds. The first two are fitted with the network, and the third on rated crops. No labels
# exist for the rest.
TERMS = MappingProxyType(
    {
        "preference": Term(1, pictures.preference, "preferred overall", "less preferred overall"),
        "framing": Term(1, subjects.framing, "better framed", "weaker framing"),
        "cut subject": Term(2, subjects.whole, "whole subject", "subject cut off"),
        "missing subject": Term(1.5, subjects.in_view, "subject in view", "subject missing"),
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

# Damage hides a blink or a caption, and people forgive it less than a dull look. So a picture
# gains nothing on another by these terms once it is so much more damaged: in part from the first
# figure, and wholly from the second.
_FAULTS = ("lettering", "dissolve", "fine focus", "closed eyes", "soft face", "hidden face")
_FRAMINGS = ("framing", "cut subject", "missing subject")
_LOOKS = tuple(name for name in TERMS if name not in (*_FAULTS, *_FRAMINGS, "preference"))
_VOIDING_DAMAGE: dict[tuple[str, ...], tuple[Callable[[Assessment], float], _Bounds]] = {
    _FAULTS: (attrgetter("damage"), (0.2, 0.4)),
    _LOOKS: (pictures.obscurity, (0.06, 0.24)),
    _FRAMINGS: (attrgetter("damage"), (0.03, 0.15)),
}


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
    for names, (damage_of, bounds) in _VOIDING_DAMAGE.items():
        damages = np.array([damage_of(picture.assessment) for picture in evidence])
        merits = np.sum([terms[name] for name in names], axis=0)
        voided = _voided(merits[:, None] - merits, damages[:, None] - damages, bounds)
        terms["preference"] -= voided.max(axis=1)
    return Standings(field, terms)


def own_merit(assessment: Assessment, names: Iterable[str] = TERMS) -> float:
    """The sum of those terms that need neither rivals nor faces."""
    terms = (TERMS[name] for name in names)
    return sum(t.weight * t.measure.of(assessment) for t in terms if isinstance(t.measure, Alone))


def pair_leads(
    judge: Judge, firsts: Sequence[Assessment], seconds: Sequence[Assessment]
) -> np.ndarray:
    """By how much `rank_pictures` puts each first above its second, from the two assessments alone.

    All the pairs go to the model as one batch.
    """
    leads = judge.compare(
        *(np.stack([one.embedding for one in side]) for side in (firsts, seconds))
    )
    pairs = list(zip(firsts, seconds, strict=True))
    total = TERMS["preference"].weight * leads.astype(float)
    for names, (damage_of, bounds) in _VOIDING_DAMAGE.items():
        damage_gaps = np.array([damage_of(one) - damage_of(other) for one, other in pairs])
        gains = np.array([own_merit(one, names) - own_merit(other, names) for one, other in pairs])
        total += gains - _voided(gains, damage_gaps, bounds) + _voided(-gains, -damage_gaps, bounds)
    return total


def _voided(gains: np.ndarray, damage_gaps: np.ndarray, bounds: _Bounds) -> np.ndarray:
    return np.asarray(np.maximum(gains, 0) * np.interp(damage_gaps, bounds, (0, 1)))
