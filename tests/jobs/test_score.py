"""Visual features, keywords, and fitted attractiveness."""

import json

import numpy as np
import pytest
from PIL import ImageEnhance

import filmstrip
from filmstrip.cli.main import main
from tests import media
from tests.serving import running_server
from tests.triage_model.test_released_models import released_model
from triage_model.attractiveness.features import visual_features

XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag>'
    "<rdf:li>{}</rdf:li><rdf:li>Été</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def test_features_of_known_pictures():
    def features(*colours):
        return visual_features(
            np.repeat(np.array([colours], np.uint8), 32, axis=1).repeat(64, axis=0)
        )

    grey = features((51, 51, 51))
    assert grey.pop("brightness") == pytest.approx(0.2)
    assert list(grey.values()) == pytest.approx([0] * 8, abs=1e-4)
    split = features((255, 0, 0), (0, 0, 0))
    assert (
        split["saturation"],
        split["saturation_variation"],
        split["rgb_contrast"],
    ) == pytest.approx((0.5, 0.5, 0.5))
    assert split["colourfulness"] == pytest.approx(1.3 * np.hypot(0.5, 0.25))
    assert (
        features((73, 128, 182))["naturalness"]
        > 0.99
        > 0.1
        > features((0, 128, 255))["naturalness"]
    )


def test_with_nothing_fitted_the_command_gives_features_and_the_score(run, series):
    sharp, blurred, dark = json.loads(run("score", *series, "--json").stdout)["photos"]
    assert (len(sharp["features"]), sharp["attractiveness"]) == (9, None)
    assert sharp["score"] > blurred["score"]
    assert sharp["features"]["sharpness"] > blurred["features"]["sharpness"]
    assert sharp["features"]["brightness"] > 3 * dark["features"]["brightness"]


def test_tags_come_from_the_request_then_the_sidecar_then_the_photo(tmp_path):
    media.scene().save(tmp_path / "p.jpg", xmp=XMP.format("Golden Gate").encode())

    def tags(**options):
        return filmstrip.score_photos([tmp_path / "p.jpg"], **options).photos[0].tags

    assert tags() == ("golden", "gate", "été")
    (tmp_path / "p.xmp").write_text(XMP.format("bridge"), "utf-8")
    assert tags() == ("bridge", "été")
    assert tags(tags=["Fog; sea"]) == ("fog", "sea")


def test_the_break_even_point():
    fitting = pytest.importorskip(
        "triage_model.training.attractiveness", reason="needs the train extra"
    )
    assert fitting.break_even_point(np.array([4, 3, 2, 1]), np.array([1, 0, 1, 0], bool)) == 0.5
    assert fitting.break_even_point(np.zeros(4), np.array([1, 0, 0, 0], bool)) == 0.25


def test_a_fitted_scorer_uses_pictures_and_tags_here_and_on_a_server(tmp_path, capsys):
    pytest.importorskip("sklearn", reason="needs the train extra")
    rows = ["file,tags,favorites"]
    for number in range(40):
        is_vivid, is_cat = number % 2, number // 2 % 2
        ImageEnhance.Color(media.scene(number // 4, (96, 96))).enhance(2 * is_vivid).save(
            tmp_path / f"{number}.png"
        )
        rows.append(
            f'{number}.png,"{"cat" if is_cat else "bin"}, home",{10 * is_vivid + 10 * is_cat}'
        )
    (tmp_path / "photos.csv").write_text("\n".join(rows))
    scorer = tmp_path / "scorer.json"
    assert (
        main(["model", "attractiveness", str(tmp_path / "photos.csv"), "-o", str(scorer), "--json"])
        == 0
    )
    figures = json.loads(capsys.readouterr().out)["features"]
    assert figures["visual + text"]["break_even_point"] == 1 > figures["text"]["break_even_point"]

    photos = [tmp_path / "0.png", tmp_path / "1.png"]
    cats, bins = (
        filmstrip.score_photos(photos, tags=[tag], scorer=scorer) for tag in ("cat", "bin")
    )
    assert [photo.is_attractive for photo in (*cats.photos, *bins.photos)] == [
        False,
        True,
        False,
        False,
    ]
    assert (
        cats.photos[1].attractiveness
        > cats.photos[0].attractiveness
        > bins.photos[0].attractiveness
    )
    with (
        running_server(tmp_path, "--scorer", scorer) as server,
        filmstrip.Client(server.address) as client,
    ):
        assert client.score_photos(photos, tags=["cat"]) == cats

    # It brings its own network, so any other model will do.
    model = released_model(tmp_path)
    others = filmstrip.score_photos(photos, tags=["cat"], scorer=scorer, model=model).photos
    for other, usual in zip(others, cats.photos, strict=True):
        assert other.attractiveness == pytest.approx(usual.attractiveness, rel=1e-4)
        assert other.score != pytest.approx(usual.score)
