"""The one ranking, on evidence that is written out, so that each term shows alone."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.measure import Face
from triage_model.ranking.evidence import Evidence
from triage_model.ranking.policy import pair_leads, rank_pictures
from triage_model.ranking.reasons import (
    face_verdict,
    faults_of,
    reasons_for_loser,
    reasons_for_winner,
)
from triage_model.runtime.judge import Assessment, Judge

PLAIN = Face(FaceBox((0, 0), 200, 0), 0.2, (0.3, 0.5), 0, 0.33, 0.33, 0, 0, 0, 0, 0, 0)
BLINK = {"eyes_closed": 1, "eye_opening": 0.12}


class LargerWins(Judge):
    def assess(self, picture):
        raise NotImplementedError

    def compare(self, first, second):
        return (first - second)[:, 0]


def face(**changes):
    return replace(PLAIN, **changes)


def picture(*faces, strength=0, damage=0, rows=slice(4, 10), layout=(1, 0), **seen):
    subject = np.zeros((12, 12), np.float32)
    subject[rows, 4:8] = 1
    assessment = Assessment(np.float32([strength]), 0.5, damage, subject=subject, **seen)
    return Evidence(assessment, faces=faces, layout=np.float32(layout))


def rank(*pictures, **options):
    return rank_pictures(LargerWins(), pictures, **options)


@pytest.mark.parametrize(
    ("worse", "fault", "praise"),
    [
        (picture(face(**BLINK)), "eyes closed", "eyes open"),
        (picture(face(eye_opening=0.2)), "eyes less open", "eyes open"),
        (picture(face(sharpness=0.2)), "soft face", "sharper face"),
        (picture(), "face hidden", "face in view"),
        (picture(face(cut_share=0.3)), "face cut off", "whole face"),
        (picture(face(turn_radians=0.8)), "turned away", "facing the camera"),
        (picture(face(gaze_radians=0.5)), "looking away", "looking at the camera"),
        (picture(face(talking=1)), "mid-word", "not mid-word"),
        (picture(face(grimacing=1)), "grimacing", "natural look"),
        (picture(PLAIN, framing=-2), "weaker framing", "better framed"),
        (picture(PLAIN, rows=slice(6), layout=(0, 1)), "subject cut off", "whole subject"),
        (picture(PLAIN, rows=slice(4, 6)), "subject missing", "subject in view"),
        (picture(PLAIN, lettering=1), "text over the picture", "no text over it"),
        (picture(PLAIN, dissolve=1), "mid-dissolve", "clear of a dissolve"),
    ],
)
def test_each_term_decides_and_is_the_reason(worse, fault, praise):
    standings = rank(picture(PLAIN), worse)
    assert standings.values[0] > standings.values[1] + 0.5
    assert reasons_for_winner(standings, 0) == (praise,)
    assert reasons_for_loser(standings, 1, 0) == (fault,)


@pytest.mark.parametrize("level", [30, 210])
def test_a_smile_is_lost_in_darkness_or_glare_unless_the_shot_is_sound(level):
    def lead(level, damage):
        smile = picture(face(smiling=1), strength=-0.5, damage=damage, level=level)
        return np.diff(rank(picture(PLAIN, damage=0.05), smile).values)[0]

    assert lead(level, 0.16) < 0 < min(lead(128, 0.16), lead(level, 0.05))


def test_a_smaller_subject_is_no_fault_in_another_view():
    assert np.ptp(rank(picture(), picture(rows=slice(4, 6), layout=(0, 1))).values) == 0


def test_framing_counts_for_less_between_pictures_of_one_view():
    same, other = (rank(picture(), picture(framing=1, layout=one)) for one in ((1, 0), (0, 1)))
    assert (np.ptp(same.values), np.ptp(other.values)) == pytest.approx((0.4, 1))


def test_lids_that_are_lower_than_usual_lose_however_large_the_eyes():
    series = [picture(face(eye_opening=opening)) for opening in (0.4, 0.4, 0.31)]
    assert reasons_for_loser(rank(*series), 2, 0) == ("eyes less open",)


def test_a_look_that_a_face_always_has_is_no_verdict_but_closed_eyes_are():
    def verdict(*faces):
        return face_verdict(rank(*map(picture, faces)).field.people[0], 0)

    odd = face(grimacing=0.8)
    assert (verdict(odd, odd), verdict(odd, PLAIN)) == (None, "grimacing")
    assert verdict(face(**BLINK), face(**BLINK)) == "eyes closed"


def test_a_slightly_odd_look_loses_and_is_no_fault():
    standings = rank(picture(PLAIN), picture(face(grimacing=0.15)))
    assert standings.values[0] > standings.values[1] + 0.4
    assert faults_of(standings, 1, 0) == ()
    assert face_verdict(standings.field.people[0], 1) is None


def test_a_face_with_no_detail_counts_for_less():
    def blink_cost(sharpness):
        pair = (picture(face(sharpness=sharpness, **eyes)) for eyes in ({}, BLINK))
        return np.ptp(rank(*pair).values)

    assert 2 < blink_cost(0.21) < 0.6 * blink_cost(0.33)


def test_a_smile_that_narrows_the_eyes_beats_a_stare():
    standings = rank(picture(face(smiling=1, eye_opening=0.22)), picture(face(eye_opening=0.5)))
    assert standings.values[0] > standings.values[1]
    assert reasons_for_winner(standings, 0) == ("smiling",)
    assert faults_of(standings, 1, 0) == ()


def test_one_blink_in_a_group_is_a_fault_of_that_face():
    other = {"place": (0.7, 0.5)}
    standings = rank(picture(PLAIN, face(**other)), picture(PLAIN, face(**other, **BLINK)))
    assert faults_of(standings, 1, 0) == ("eyes closed",)
    assert [face_verdict(person, 1) for person in standings.field.people] == [None, "eyes closed"]


def test_eyes_closed_throughout_decide_nothing():
    assert np.ptp(rank(picture(face(**BLINK)), picture(face(**BLINK))).values) == 0


def test_narrow_eyes_are_compared_with_their_own_and_not_a_neighbours():
    wide = face(place=(0.7, 0.5), eye_opening=0.4)
    series = [picture(face(eye_opening=opening), wide) for opening in (0.2, 0.205)]
    assert not rank(*series).terms["narrow eyes"].any()


def test_a_bystanders_blink_counts_for_less_than_a_smile():
    bystander = {"place": (0.9, 0.2), "size_share": 0.03}
    smile = picture(face(smiling=1), face(**bystander, **BLINK))
    assert rank(smile, picture(PLAIN, face(**bystander))).values.argmax() == 0


def test_a_blink_loses_to_a_softer_picture_but_not_to_a_ruined_one():
    blink, softer, ruined = rank(
        picture(face(**BLINK), strength=3),
        picture(PLAIN, damage=0.15),
        picture(face(smiling=1), strength=-1, damage=0.6),
    ).values
    assert softer > blink > ruined


def test_hiding_a_face_gains_nothing():
    profile = picture(face(turn_radians=1, gaze_radians=1))
    assert rank(profile, *[picture()] * 5).values.argmax() == 0


def test_across_scenes_a_face_is_welcome_but_not_with_closed_eyes():
    person, view, blink = rank(
        picture(PLAIN), picture(), picture(face(**BLINK)), is_one_scene=False
    ).values
    assert view + 2 > person > view > blink + 3


_pictures = st.builds(
    lambda strength, damage, framing, closed: picture(
        *(face(place=(0.2 * n, 0.5), eyes_closed=one) for n, one in enumerate(closed)),
        strength=strength,
        damage=damage,
        framing=framing,
    ),
    st.floats(-2, 2),
    st.floats(0, 1),
    st.floats(-2, 2),
    st.lists(st.floats(0, 1), max_size=3),
)


@given(st.lists(_pictures, min_size=2, max_size=5))
def test_the_order_of_the_pictures_makes_no_difference(pictures):
    assert rank(*pictures).values == pytest.approx(rank(*pictures[::-1]).values[::-1])


@given(_pictures, _pictures)
def test_the_knockouts_lead_is_the_rankings_without_faces(first, second):
    values = rank(Evidence(first.assessment), Evidence(second.assessment)).values
    [lead] = pair_leads(LargerWins(), [first.assessment], [second.assessment])
    assert lead == pytest.approx(values[0] - values[1], abs=0.02)
