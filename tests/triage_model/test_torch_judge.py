"""The GPU's code path, run on the CPU, against onnxruntime."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from filmstrip.jobs.summarize.picking import Picker
from filmstrip.options import SummaryOptions
from tests import media
from triage_model.errors import SetupError
from triage_model.runtime.judge import load_judge
from triage_model.runtime.model_folder import open_model_folder

torch = pytest.importorskip("torch", reason="needs the gpu extra")
torch_judge = pytest.importorskip("triage_model.runtime.torch_judge", reason="needs the gpu extra")


@pytest.fixture(scope="module")
def judge():
    return torch_judge.TorchJudge(open_model_folder(), "auto", half=False)


def assess_all(judge, pictures):
    assessments = [future.result() for future in [judge.assess(np.asarray(p)) for p in pictures]]
    return np.stack([a.embedding for a in assessments]), np.array(
        [(a.score, a.damage) for a in assessments]
    )


@pytest.mark.parametrize(
    ("size", "tolerance"), [((384, 224), 2e-3), ((224, 384), 2e-3), ((900, 600), 0.08)]
)
def test_both_runtimes_agree(judge, size, tolerance):
    """Other sizes than the model's are resized by each runtime in its own way."""
    pictures = [media.scene(0, size), media.blurred(media.scene(0, size)), media.scene(1, size)]
    results = []
    for runtime in (judge, load_judge()):
        embeddings, scores = assess_all(runtime, pictures)
        results.append(np.append(scores, runtime.compare(embeddings[:2], embeddings[1:])))
    assert results[0] == pytest.approx(results[1], abs=tolerance)


def test_half_precision_stays_close(judge):
    pictures = [media.scene(0, (384, 224)), media.FAULTS["black"](media.scene(0, (384, 224)))]
    half = torch_judge.TorchJudge(open_model_folder(), "auto", half=True)
    assert assess_all(half, pictures)[1] == pytest.approx(assess_all(judge, pictures)[1], abs=0.02)


def test_concurrent_callers_share_batches_and_get_their_own_answers(judge):
    pictures = [media.blurred(media.scene(0, (384, 224)), 0.5 + n / 2) for n in range(12)]
    batch_sizes = []
    hook = judge._network.encoder.features.register_forward_hook(
        lambda _, __, out: batch_sizes.append(len(out))
    )
    with ThreadPoolExecutor(12) as pool:
        scores = list(pool.map(lambda p: judge.assess(np.asarray(p)).result().score, pictures))
    hook.remove()
    assert max(batch_sizes) > 1
    assert scores == pytest.approx(assess_all(load_judge(), pictures)[1][:, 0], abs=1e-3)


def test_a_whole_job_gives_the_same_picks(judge, tmp_path):
    pictures = (media.blurred(media.scene(n // 20), 0.3 + n * 7 % 20 / 4) for n in range(40))
    video = media.write_video(tmp_path / "v.mp4", pictures)
    in_torch, in_onnx = (
        [
            picked.pick.time_s
            for picked in Picker(video, SummaryOptions(frame_count=2), runtime).picks()
        ]
        for runtime in (judge, load_judge())
    )
    assert in_torch == in_onnx


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a card")
def test_cuda_without_a_card_is_a_clear_error():
    with pytest.raises(SetupError, match="no CUDA card"):
        load_judge(device="cuda")
