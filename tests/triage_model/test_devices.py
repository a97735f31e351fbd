"""CPU quotas, and cards that torch cannot use."""

import pytest

from triage_model.errors import SetupError
from triage_model.runtime import devices, judge


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/pod/box", {"pod/box/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, [2]),
        (
            "3:cpuset:/\n2:cpu,cpuacct:/docker/box",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            [0.5],
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_a_containers_quota_is_found(tmp_path, groups, files, quotas):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(devices.cpu_quotas(tmp_path)) == quotas


def test_a_quota_bounds_the_cores(monkeypatch):
    monkeypatch.setattr(devices.os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr(devices, "cpu_quotas", lambda _: [8, 1.5])
    assert devices.core_count.__wrapped__() == 2


@pytest.mark.parametrize(
    ("build", "is_available", "cause"),
    [
        (None, False, "built without CUDA"),
        ("13.0", False, "update the driver"),
        ("13.0", True, "cannot run on this card: no kernel image"),
    ],
)
def test_a_card_that_torch_cannot_use_is_passed_over_with_the_cause(
    monkeypatch, caplog, build, is_available, cause
):
    """No card takes part: torch's answers are made up."""
    pytest.importorskip("timm", reason="needs the gpu extra")
    import torch

    import triage_model.runtime.torch_judge  # noqa: F401 (before torch is patched)

    def fail(*_, **__):
        raise RuntimeError("no kernel image\nmore")

    for module in (devices, judge):
        monkeypatch.setattr(module, "has_cuda_card", lambda: True)
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_available)
    monkeypatch.setattr(torch, "ones", fail)
    assert judge.load_judge(long_running=True).device == "cpu"
    assert (cause in caplog.text, "extra" in caplog.text) == (True, False)
    with pytest.raises(SetupError, match=cause):
        judge.load_judge(device="cuda")
