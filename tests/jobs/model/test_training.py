"""`filmstrip model`, end to end on pictures made here."""

import json

import numpy as np
import pytest
from PIL import Image

import filmstrip
from filmstrip.cli.main import main
from filmstrip.jobs.model.datasets import load_for_model, read_judgements
from tests import media
from triage_model.ranking.bradley_terry import fit_strengths
from triage_model.runtime.judge import load_judge
from triage_model.runtime.model_folder import open_model_folder

pytest.importorskip("sklearn", reason="needs the train extra")
training = pytest.importorskip("triage_model.training.fit", reason="needs the train extra")


def command(capsys, *arguments):
    assert main(["model", *map(str, arguments)]) == 0, capsys.readouterr().err
    return capsys.readouterr().out


@pytest.fixture
def votes_for_grey(tmp_path):
    """A studio that likes black-and-white better."""
    rows = ["winner,loser,votes,split"]
    for number in range(9):
        media.scene(number, (96, 96)).save(tmp_path / f"colour{number}.png")
        media.scene(number, (96, 96)).convert("L").save(tmp_path / f"grey{number}.png")
        rows.append(f"grey{number}.png,colour{number}.png,20,{'train' if number < 6 else 'val'}")
    (tmp_path / "votes.csv").write_text("\n".join(rows))
    return tmp_path / "votes.csv"


def test_fine_tuning_learns_a_studios_taste(capsys, votes_for_grey, tmp_path):
    command(capsys, "train", votes_for_grey, "-o", tmp_path / "model", "--steps", 30, "--no-faults")
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {
        ".json",
        ".onnx",
        ".safetensors",
    }
    assert not list(tmp_path.glob(".*"))
    pair = [tmp_path / "grey8.png", tmp_path / "colour8.png"]
    before, after = (
        next(
            p.win_probability
            for p in filmstrip.rank_series(pair, model=model).photos
            if p.path == pair[0]
        )
        for model in (None, tmp_path / "model")
    )
    assert after > max(before, 0.8)
    table = command(
        capsys,
        "evaluate",
        votes_for_grey,
        "--model",
        tmp_path / "model",
        "--plot",
        tmp_path / "plot.png",
    )
    assert [
        line.split("|")[2].strip()
        for line in table.splitlines()
        if "Filmstrip" in line or "Oracle" in line
    ] == ["100.0%"] * 2
    assert Image.open(tmp_path / "plot.png").width > 100
    assert main(["model", "train", str(votes_for_grey), "-o", str(tmp_path / "model")]) == 1
    assert "never overwritten" in capsys.readouterr().err


def test_an_interrupted_run_resumes_to_the_same_model(
    capsys, votes_for_grey, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "_CHECKPOINT_STEPS", 2)
    arguments = [
        "train",
        str(votes_for_grey),
        "--steps",
        "4",
        "--no-faults",
        "--device",
        "cpu",
        "-o",
    ]
    command(capsys, *arguments, tmp_path / "unbroken")
    loss, steps = training._loss, []

    def interrupted_once(*inputs):
        steps.append(None)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return loss(*inputs)

    monkeypatch.setattr(training, "_loss", interrupted_once)
    assert main(["model", *arguments, str(tmp_path / "resumed")]) == 130
    command(capsys, *arguments, tmp_path / "resumed")
    assert len(steps) == 5
    assert (
        open_model_folder(tmp_path / "resumed").fingerprint
        == open_model_folder(tmp_path / "unbroken").fingerprint
    )


def test_the_papers_network_trains_and_runs_in_both_runtimes(capsys, votes_for_grey, tmp_path):
    from triage_model.runtime.torch_judge import TorchJudge

    command(
        capsys,
        "train",
        votes_for_grey,
        "-o",
        tmp_path / "model",
        "--steps",
        1,
        "--encoder",
        "alexnet",
        "--no-faults",
    )
    judges = (
        load_judge(tmp_path / "model"),
        TorchJudge(open_model_folder(tmp_path / "model"), "cpu"),
    )
    in_onnx, in_torch = (
        judge.assess(np.asarray(media.scene(0, (384, 224)))).result() for judge in judges
    )
    assert in_onnx.embedding.shape == (4096,)
    assert in_onnx.embedding == pytest.approx(in_torch.embedding, abs=0.01)


def test_synthetic_faults_always_rank_below_their_source(votes_for_grey):
    from triage_model.training.faults import FAULT_WEIGHTS

    random, clean = np.random.default_rng(0), np.asarray(media.scene(0, (400, 300)))
    for fault in FAULT_WEIGHTS:
        for strength in (0, 0.5, 0.999):
            spoiled, damage = fault(clean, strength, random)
            assert (spoiled.shape, spoiled.dtype) == (clean.shape, clean.dtype)
            assert 0 < damage <= 1
            assert (spoiled != clean).any()


def test_baselines_learn_what_separates_the_pairs(votes_for_grey):
    from triage_model.training.baselines import predict_baselines

    def tiny_describer(photo):
        return np.asarray(photo.convert("HSV").resize((2, 2)), np.float32).ravel()

    series = read_judgements(votes_for_grey)
    predicted = dict(predict_baselines(series[:6], series[6:], load_for_model, tiny_describer))
    assert len(predicted) == 7
    for name in list(predicted)[1:]:
        assert all(leads[1, 0] > 0 > leads[0, 1] for leads in predicted[name]), name


def test_the_photo_triage_layout_with_its_real_pair_lists(capsys, shared_data, tmp_path):
    for name in ("train_pairlist.txt", "val_pairlist.txt"):
        lines = (shared_data / "photo-triage-labels" / name).read_text().splitlines()
        kept = list(dict.fromkeys(line.split()[0] for line in lines))[:8]
        (tmp_path / name).write_text("\n".join(line for line in lines if line.split()[0] in kept))
    (tmp_path / "train_val_imgs").mkdir()
    for number, series in enumerate(read_judgements(tmp_path)):
        strengths = fit_strengths(np.nan_to_num(series.preferences))
        for path, gap in zip(series.paths, strengths.max() - strengths, strict=True):
            media.blurred(media.scene(number), float(0.1 + gap)).save(path, quality=95)
    command(capsys, "train", tmp_path, "-o", tmp_path / "model", "--steps", 2)
    methods = json.loads(
        command(capsys, "evaluate", tmp_path, "--model", tmp_path / "model", "--json")
    )["methods"]
    assert methods["Random"]["log_likelihood"] == pytest.approx(-1)
    assert methods["Filmstrip"]["pairs_right"] > 0.85
    assert methods["Oracle"]["log_likelihood"] >= methods["Filmstrip"]["log_likelihood"]
