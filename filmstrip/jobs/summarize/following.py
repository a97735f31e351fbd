"""Follow the faces of a scene through the candidates that could win by them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from filmstrip.jobs.summarize.contest import Candidate
from filmstrip.jobs.summarize.offers import Offer
from filmstrip.video.display import Display
from triage_model.measure.faces.detect import MIN_FACE_PX
from triage_model.measure.faces.measure import Face, examine_faces
from triage_model.ranking.policy import pair_leads
from triage_model.runtime.judge import Judge

# Log-odds. No look on a face makes up for more than this.
_REACH = 8
# Of a frame's side. In a face below the first a viewer notices nothing, and below the second only
# a blink.
_LEAST_FACE_SHARE, _TELLING_FACE_SHARE = 0.064, 0.08


def follow_faces(judge: Judge, display: Display, offer: Offer) -> dict[Candidate, list[Face]]:
    """Empty if faces decide nothing.

    Large faces are followed through the small pictures that every candidate has. Small ones need
    whole frames, so only those that stayed decoded contend.
    """

    def in_frame(candidate: Candidate, expected: Sequence[Face] = ()) -> list[Face]:
        frame = candidate.small_frame or candidate.frame
        assert frame is not None
        picture = display.for_faces(frame)
        least_px = _LEAST_FACE_SHARE * (picture.width * picture.height) ** 0.5
        return examine_faces(picture, expected, max(least_px, MIN_FACE_PX))

    members, champion = offer.members, offer.champion
    leads = pair_leads(judge, [one.seen for one in members], [champion.seen] * len(members))
    contenders = [members[row] for row in np.argsort(-leads) if leads[row] > -_REACH]
    held = [contender for contender in contenders if contender.is_held]
    first_faces = faces = in_frame(held[0]) if held else _in_preview(champion)
    if not faces:
        # The best frame may be one in which the face is turned away.
        faces = next((_in_preview(one) for one in offer.finalists if one not in held[:1]), [])
    largest = max((face.size_share for face in faces), default=0)
    if largest < _TELLING_FACE_SHARE and not any(face.eyes_closed > 0.5 for face in faces):
        return {}
    if held and largest * (champion.preview.size / 3) ** 0.5 < MIN_FACE_PX:
        return {held[0]: first_faces} | {one: in_frame(one, faces) for one in held[1:]}
    followed = {}
    for contender in sorted(contenders, key=lambda one: one.pts):
        followed[contender] = _in_preview(contender, faces)
        faces = followed[contender] or faces
    return followed


def _in_preview(candidate: Candidate, expected: Sequence[Face] = ()) -> list[Face]:
    return examine_faces(Image.fromarray(candidate.preview), expected)
