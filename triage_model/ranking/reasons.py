"""Short true phrases for why a picture won or lost: the terms that decided, the largest first."""

from collections import defaultdict

import numpy as np

from triage_model.measure.signals import Signals
from triage_model.pictures import Floats
from triage_model.ranking import policy
from triage_model.ranking.face_measures import OfFaces, smiling
from triage_model.ranking.people import Person
from triage_model.ranking.policy import Standings
from triage_model.ranking.term import Term

BLANK = "blank"

_MAX_REASONS = 3
# In log-odds: a gap that is worth naming beside a larger one, and one that is a fault.
_TELLING_GAP, _FAULTY_GAP = 0.35, 2.5
_LEAST_GAP = 0.02
_SHARPNESS_RATIO = 1.03
_BLURRED_RATIO = 1.3
_BLANK_CONTRAST = 0.012
_PRAISE_FOR_FAULT = {
    "blurred": "sharper",
    "softer": "sharper",
    "underexposed": "better exposed",
    "overexposed": "better exposed",
    "low contrast": "more contrast",
    "noisier": "less noise",
    BLANK: "not blank",
}
# A picture that lacks these is not faulty, however far behind it is.
_MATTERS_OF_TASTE = {"not smiling", "weaker framing", "softer", "less preferred overall"}


def reasons_for_winner(standings: Standings, winner: int) -> tuple[str, ...]:
    """What it does better than its rivals."""
    signals = standings.field.pictures[winner].signals
    if signals and signals.contrast < _BLANK_CONTRAST:
        return (BLANK,)
    rivals = [row for row in range(len(standings.field.pictures)) if row != winner]
    if not rivals:
        return ("only candidate",)
    praise_for = _PRAISE_FOR_FAULT | {term.fault: term.praise for term in policy.TERMS.values()}
    gaps = defaultdict[str, float](float)
    for rival in rivals:
        for fault, gap in _shortcomings(standings, rival, winner).items():
            gaps[praise_for[fault]] += gap / len(rivals) ** 0.5
    # To be less bad than the rest is not to deserve the praise.
    for term in policy.TERMS.values():
        if isinstance(term.measure, OfFaces) and not _has_merit(standings, winner, term):
            gaps.pop(term.praise, None)
    return _largest(gaps, policy.TERMS["preference"].praise) or ("as good as any",)


def reasons_for_loser(standings: Standings, loser: int, winner: int) -> tuple[str, ...]:
    gaps = _shortcomings(standings, loser, winner)
    return _largest(gaps, policy.TERMS["preference"].fault) or ("as good as the best",)


def faults_of(standings: Standings, loser: int, winner: int) -> tuple[str, ...]:
    """Those of its reasons that would make a person reject it, and not only prefer another."""
    gaps = _shortcomings(standings, loser, winner)
    reasons = reasons_for_loser(standings, loser, winner)
    return tuple(r for r in reasons if gaps.get(r, 0) >= _FAULTY_GAP and r not in _MATTERS_OF_TASTE)


def face_verdict(person: Person, row: int) -> str | None:
    """The worst fault of one face, beside the same person's others."""
    if row not in person.faces:
        return policy.TERMS["hidden face"].fault
    costs = {}
    for term in policy.TERMS.values():
        if isinstance(measure := term.measure, OfFaces):
            merits = {place: measure.of(face, person) for place, face in person.faces.items()}
            # A look that a person always has may just be their face.
            usual = min(max(merits.values()), 0) * measure.is_look
            costs[term.fault] = term.weight * (usual - merits[row])
    worst = max(costs, key=costs.__getitem__)
    return worst if costs[worst] >= _FAULTY_GAP / 2 else None


def _has_merit(standings: Standings, row: int, term: Term) -> bool:
    assert isinstance(term.measure, OfFaces)
    people = [person for person in standings.field.people if row in person.faces]
    merits = [term.measure.of(person.faces[row], person) for person in people]
    return max(merits, default=-1) > (0.5 if term.measure is smiling else -0.5)


def _largest(gaps: dict[str, float], vague: str) -> tuple[str, ...]:
    """The `vague` phrase is the last resort."""
    ordered = sorted(gaps, key=lambda phrase: -gaps[phrase])
    named = [phrase for phrase in ordered if phrase != vague]
    telling = [phrase for phrase in named if gaps[phrase] >= _TELLING_GAP]
    if not telling and named and 3 * gaps[named[0]] >= gaps.get(vague, 0):
        telling = named[:1]
    return tuple(telling[:_MAX_REASONS] or ordered[:1])


def _shortcomings(standings: Standings, loser: int, winner: int) -> dict[str, float]:
    """Each term in which the loser is behind, by its name or by what measurements show of it."""
    poorer, better = (standings.field.pictures[row] for row in (loser, winner))
    technical = (
        poorer.signals and better.signals and _technical_faults(poorer.signals, better.signals)
    )
    gaps = {name: float(values[winner] - values[loser]) for name, values in standings.terms.items()}
    causes = {
        "preference": technical,
        "framing": _framing_faults(poorer.assessment.subject, better.assessment.subject),
    }
    if technical and technical != ["softer"] and gaps["preference"] >= _FAULTY_GAP:
        # Blur and bad exposure make every detail soft, and open eyes look narrow.
        gaps = {"preference": gaps["preference"]}
    if technical and "blurred" in technical:
        gaps.pop("dissolve", None)  # A smear is a double image too.
    if not poorer.faces:
        gaps = {n: g for n, g in gaps.items() if not isinstance(policy.TERMS[n].measure, OfFaces)}
    if gaps.get("closed eyes", 0) >= _TELLING_GAP:
        gaps["closed eyes"] += gaps.pop("narrow eyes", 0)
    faults = defaultdict[str, float](float)
    for name, gap in gaps.items():
        if gap >= _LEAST_GAP:
            for fault in causes.get(name) or [policy.TERMS[name].fault]:
                faults[fault] += gap
    return dict(faults)


def _framing_faults(subject: Floats | None, reference: Floats | None) -> list[str]:
    if subject is None or reference is None:
        return []
    if subject.max() < 0.5 < 0.8 < reference.max():
        return ["subject missing"]
    return ["subject cut off"] if _at_edges(subject) > _at_edges(reference) + 0.08 else []


def _at_edges(subject: Floats) -> float:
    """Most subjects reach the bottom, so that edge is left out."""
    return float(np.mean([subject[0], subject[:, 0], subject[:, -1]]))


def _technical_faults(picture: Signals, reference: Signals) -> list[str]:
    if picture.contrast < _BLANK_CONTRAST:
        return ["blank"]
    faults = []
    if picture.brightness < min(0.35, 0.75 * reference.brightness):
        faults.append("underexposed")
    elif picture.brightness > max(0.55, reference.brightness + 0.05) and (
        picture.clipped_share > reference.clipped_share + 0.05
        or picture.brightness > reference.brightness + 0.2
    ):
        faults.append("overexposed")
    elif picture.contrast < 0.65 * reference.contrast:
        faults.append("low contrast")
    # Clipping makes false edges in one picture and erases true ones in the other.
    if abs(picture.clipped_share - reference.clipped_share) < 0.2:
        if picture.sharpness * _BLURRED_RATIO < reference.sharpness:
            faults.append("blurred")
        elif picture.sharpness * _SHARPNESS_RATIO < reference.sharpness:
            faults.append("softer")
    if picture.noise_levels > 1.5 * reference.noise_levels + 1:
        faults.append("noisier")
    return faults
