"""The judge, the tournament and Bradley-Terry."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import filmstrip
from tests import media
from triage_model.pictures import is_model_size, model_size
from triage_model.ranking.bradley_terry import fit_strengths, sigmoid
from triage_model.ranking.tournament import knockout
from triage_model.runtime.judge import Assessment, load_judge
from triage_model.runtime.model_folder import open_model_folder


@pytest.fixture(scope="module")
def embeddings():
    pictures = [media.scene(), *(fault(media.scene()) for fault in media.FAULTS.values())]
    return np.stack([load_judge().assess(np.asarray(p)).result().embedding for p in pictures])


def test_the_head_is_odd(embeddings):
    judge, others = load_judge(), np.roll(embeddings, 1, axis=0)
    assert judge.compare(embeddings, others) == pytest.approx(
        -judge.compare(others, embeddings), abs=1e-6
    )
    assert not judge.compare(embeddings, embeddings).any()


@pytest.mark.parametrize("fault", media.FAULTS)
def test_a_fault_lowers_the_score_and_shows_as_damage(fault):
    clean, spoiled = (
        load_judge().assess(np.asarray(p)).result()
        for p in (media.scene(), media.FAULTS[fault](media.scene()))
    )
    assert 0 <= spoiled.score < clean.score <= 1
    assert spoiled.damage > clean.damage + 0.15


class LargerWins:
    def __init__(self):
        self.batch_sizes = []

    def compare(self, first, second):
        self.batch_sizes.append(len(first))
        return (first - second)[:, 0]


@given(st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=30), min_size=1, max_size=6))
def test_the_knockout_finds_the_first_of_the_best_in_one_batch_a_round(fields):
    judge = LargerWins()
    winners = knockout(
        judge, [[Assessment(np.float32([n]), 0, 0) for n in field] for field in fields]
    )
    assert winners == [field.index(max(field)) for field in fields]
    assert sum(judge.batch_sizes) == sum(len(field) - 1 for field in fields)
    assert len(judge.batch_sizes) == (max(map(len, fields)) - 1).bit_length()


@given(st.lists(st.floats(-3, 3), min_size=2, max_size=12))
def test_bradley_terry_recovers_the_strengths_behind_votes(values):
    strengths = np.array(values) - np.mean(values)
    assert fit_strengths(100 * sigmoid(strengths[:, None] - strengths)) == pytest.approx(
        strengths, abs=0.01
    )


def test_an_unbeaten_item_has_a_finite_strength():
    first, second = fit_strengths(np.array([[0, 9], [0, 0]]))
    assert 2 < first == pytest.approx(-second)
    assert first < 10


@given(st.floats(0.01, 100))
def test_a_picture_at_model_size_is_left_alone(aspect):
    width, height = model_size(aspect)
    assert is_model_size(np.empty((height, width, 3), np.uint8))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", json.dumps({"format_version": 99}), "format 99"),
        ("model.json", "{", "damaged"),
        ("encoder.onnx", "junk", "not a usable ONNX model"),
    ],
)
def test_a_bad_model_folder_is_named(clip, tmp_path, name, content, cause):
    shutil.copytree(open_model_folder().path, tmp_path / "model")
    (tmp_path / "model" / name).write_text(content)
    with pytest.raises(filmstrip.InputError, match=cause):
        filmstrip.summarize(clip, model=tmp_path / "model")
