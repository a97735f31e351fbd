"""Reading ratings, votes and pair lists, and the metrics on them."""

import numpy as np
import pytest

from filmstrip import InputError
from filmstrip.jobs.model.datasets import read_judgements
from triage_model.training.judgements import Series, hold_out, preferences_from_ratings
from triage_model.training.metrics import calibration_error, choice_probabilities, evaluate_choices


@pytest.fixture
def read(tmp_path):
    for name in ("a.jpg", "b.jpg", "c é.jpg", "d.jpg", "e.jpg"):
        (tmp_path / name).touch()

    def read_csv(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_judgements(tmp_path / "table.csv")

    return read_csv


@pytest.mark.parametrize(
    "text",
    [
        "file,series,rating\na.jpg,s,0.25\nc é.jpg,s,0.5\n",
        "\ufeffFile;Series;Rating\r\na.jpg;s;0,25\r\n;;\r\nc é.jpg;s;0,5\r\n",
        'Spring shoot,,\n\n"photo","series","mos",\n"a.jpg", s , 0.25,\n"c é.jpg",s,.5',
        "file,series,rating\na.jpg,Old  Harbour,0.25\nc é.jpg,old harbour,0.5\n",
        "file,series,subset,rating\na.jpg,café,A,0.25\nc é.jpg,cafe\u0301,a,0.5\n",
        "sep=\t\nrating\tnote\tfile\tseries\r0.25\tx, y\ta.jpg\ts\r0.5\t\tc é.jpg\ts\r",
    ],
)
def test_ratings_read_the_same_however_they_were_saved(read, text):
    [series] = read(text)
    assert ([path.name for path in series.paths], series.ratings.tolist()) == (
        ["a.jpg", "c é.jpg"],
        [0.25, 0.5],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,rating\na.jpg,0.5\nz.jpg,0.5", "line 3: there is no photo 'z.jpg'"),
        ("file,rating\na.jpg,0,5", "line 2: has 3 cells"),
        ("file,rating\na.jpg,4", "line 2: rating is 4"),
        ("file,rating\na.jpg,nan", "not a plain number"),
        ("file,rating\na.jpg,0.1\na.jpg,0.2", "rated twice"),
        ("file,series,rating\na.jpg,quay.,0.1\nb.jpg,Quay,0.2", "line 3: series is 'Quay', and"),
        ("file,stars\na.jpg,4", "no column rating"),
        ("winner,loser,votes\na.jpg,b.jpg,1.000", "no separator"),
        ("winner,loser,votes\na.jpg,b.jpg,2.5", "whole number"),
        ("winner,loser,votes\na.jpg,b.jpg,3\nb.jpg,a.jpg,", "line 3: votes is ''"),
        ("winner,loser,split\na.jpg,b.jpg,train\nb.jpg,d.jpg,val", "both train and val"),
    ],
)
def test_a_bad_row_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("count", ['"1,200"', "1.200", "1\xa0200", "1.2E+03", "1200.0"])
def test_counts_as_spreadsheets_format_them(read, count):
    [given], [plain] = (read(f"winner,loser,votes\na.jpg,b.jpg,{n}") for n in (count, 1200))
    assert given.preferences.tolist() == plain.preferences.tolist()


def test_another_encoding_says_how_to_save(read):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read("file,rating\nc é.jpg,0.5", "utf-16")


def test_votes_link_photos_into_series_with_bradley_terry_shares(read):
    chain, pair = read(
        "winner,loser,votes\na.jpg,b.jpg,750\nb.jpg,a.jpg,250\n"
        "b.jpg,d.jpg,750\nd.jpg,b.jpg,250\ne.jpg,c é.jpg,1\n"
    )
    assert chain.preferences[0] == pytest.approx([0.5, 0.75, 0.9], abs=0.002)
    assert pair.preferences[1, 0] == pytest.approx(0.75, abs=0.002)


def test_the_metrics_of_a_worked_example():
    shares = np.array([[0.5, 0.8, 0.6], [0.2, 0.5, 0.25], [0.4, 0.75, 0.5]], np.float32)
    series = Series(("a", "b", "c"), np.full(3, np.nan), shares)
    strengths = np.array([1, 0, 2])
    figures = evaluate_choices([series], [choice_probabilities(strengths[:, None] - strengths)])
    assert (figures.pair_count, figures.pairs_right) == (2, 1)
    assert figures.log_likelihood == pytest.approx(
        np.log(0.8 * 0.4) / -np.log(0.8 * 0.2 * 0.6 * 0.4) * 2
    )
    assert calibration_error([series], [np.log(shares / shares.T)]) == pytest.approx(0, abs=1e-6)


def test_the_top_pick_loses_its_gap_to_the_best_rating():
    ratings = np.array([0.7, 0.65, 0.3], np.float32)
    strengths = np.array([1, 2, 0])
    series = Series(("a", "b", "c"), ratings, preferences_from_ratings(ratings))
    figures = evaluate_choices([series], [choice_probabilities(strengths[:, None] - strengths)])
    assert (figures.pair_count, figures.pairs_right, figures.top_pick_loss) == (
        2,
        1,
        pytest.approx(0.05),
    )


def test_folds_share_out_every_series_once():
    series = [Series((number,), np.zeros(1), np.zeros((1, 1))) for number in range(47)]
    assert sorted(one.paths[0] for fold in range(5) for one in hold_out(series, fold)[1]) == list(
        range(47)
    )


def test_the_published_pair_lists(shared_data):
    series = [
        one for one in read_judgements(shared_data / "photo-triage-labels") if one.split == "val"
    ]
    assert (len(series), series[0].paths[0].name) == (195, "000015-01.JPG")
    oracle = evaluate_choices(
        series, [choice_probabilities(one.preferences - 0.5) for one in series]
    )
    human = evaluate_choices(series, [one.preferences for one in series])
    assert (oracle.pair_count, oracle.pairs_right) == (292, 1)
    assert -1 < human.log_likelihood < oracle.log_likelihood < 0
