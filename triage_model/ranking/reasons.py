"""Short true phrases for why a picture won or lost. Each rests on a measured difference."""

from collections.abc import Sequence

from triage_model.measure.faces.compare import FaceVerdict
from triage_model.measure.signals import Signals

_SHARPNESS_RATIO = 1.06
_BLURRED_RATIO = 1.3
_BLANK_CONTRAST = 0.012


def reasons_for_winner(
    winner: Signals,
    rivals: Sequence[Signals],
    faces: FaceVerdict,
    rival_faces: Sequence[FaceVerdict],
    has_finer_focus: bool = False,
) -> tuple[str, ...]:
    """What the winner does better than half of its rivals, or for faces, than any."""
    if winner.contrast < _BLANK_CONTRAST:
        return ("blank",)
    if not rivals:
        return ("only candidate",)
    praise_for_fault = {
        "blurred": "sharper",
        "softer": "sharper",
        "underexposed": "better exposed",
        "overexposed": "better exposed",
        "low contrast": "more contrast",
        "noisier": "less noise",
        "blank": "not blank",
    }
    praises = [praise_for_fault[fault] for rival in rivals for fault in _faults(rival, winner)]
    common = [
        p for p in dict.fromkeys(praise_for_fault.values()) if 2 * praises.count(p) >= len(rivals)
    ]
    if has_finer_focus and "sharper" not in common:
        common.append("sharper in fine detail")
    for fault, praise in (("eyes closed", "eyes open"), ("soft face", "sharper face")):
        if not faces.faults and any(fault in rival.faults for rival in rival_faces):
            common.append(praise)
    return tuple(common) or ("preferred overall",)


def reasons_for_loser(
    loser: Signals, winner: Signals, faces: FaceVerdict, has_softer_focus: bool = False
) -> tuple[str, ...]:
    faults = _faults(loser, winner)
    if has_softer_focus and not faults:
        faults.append("softer in fine detail")
    # Heavy blur makes every face soft, and open eyes look narrow.
    return tuple(faults) + faces.faults * ("blurred" not in faults) or ("less preferred overall",)


def _faults(picture: Signals, reference: Signals) -> list[str]:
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
