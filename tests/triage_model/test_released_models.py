"""A model folder and a scorer that the first release wrote, and its results with them.

The folder's large tensors are zeros or a repeated pattern, so that it packs small.
"""

import json
import tarfile

import numpy as np
import pytest
from PIL import ImageEnhance

import filmstrip
from tests import RELEASED, media
from triage_model.pictures import resize_for_model
from triage_model.runtime.judge import load_judge
from triage_model.runtime.model_folder import open_model_folder

RESULTS = json.loads((RELEASED / "model_results.json").read_text())


def photo(number):
    """The scorer was fitted on the first 40."""
    picture = media.blurred(media.scene(number, (160, 120)), 0.1 + number % 5 / 2)
    return ImageEnhance.Color(picture).enhance(number % 3)


def released_model(folder):
    with tarfile.open(RELEASED / "model.tar.xz") as archive:
        archive.extractall(folder)
    return folder / "model"


def test_a_released_model_gives_the_same_results(tmp_path, series):
    folder = open_model_folder(model := released_model(tmp_path))
    assert (folder.encoder_name, folder.training["photo_count"]) == ("mobilenet", 12)
    judge = load_judge(model, "cpu")
    seen = [judge.assess(np.asarray(photo(number))).result() for number in range(40, 43)]
    embeddings = np.stack([one.embedding for one in seen])
    assert [one.score for one in seen] == pytest.approx(RESULTS["scores"], rel=1e-3)
    log_odds = judge.compare(embeddings[:2], embeddings[1:])
    assert log_odds.tolist() == pytest.approx(RESULTS["log_odds"], abs=1e-3)
    assert len(filmstrip.rank_series(series, model=model).photos) == 3


def test_a_released_model_can_be_trained_further(tmp_path):
    network = pytest.importorskip("triage_model.runtime.network", reason="needs the train extra")
    import torch

    encoder = network.load_network(open_model_folder(released_model(tmp_path))).encoder
    picture = np.asarray(resize_for_model(photo(40)))
    score = encoder(torch.tensor(picture[None]))[1][0, 0].item()
    assert score == pytest.approx(RESULTS["scores"][0], rel=1e-3)


def test_a_released_scorer_gives_the_same_order_with_the_shipped_model(tmp_path):
    photos = [photo(number) for number in range(40, 52)]
    scored = filmstrip.score_photos(photos, tags=["cat"], scorer=RELEASED / "scorer.json").photos
    now, then = [one.attractiveness for one in scored], RESULTS["attractiveness"]
    # Equal values, and so a Kendall's tau of 1.
    assert now == pytest.approx(then, rel=1e-2)
    assert np.argsort(now).tolist() == np.argsort(then).tolist()
    assert [one.is_attractive for one in scored] == RESULTS["is_attractive"]
    with pytest.raises(filmstrip.InputError, match="another model"):
        filmstrip.score_photos(
            photos, scorer=RELEASED / "scorer.json", model=released_model(tmp_path)
        )
