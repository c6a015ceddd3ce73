"""What PyTorch is asked on machines with GPUs. Those machines are played by stand-ins."""

import pytest
import torch
from helpers import invented
from torch.torch_version import TorchVersion

import pubsift
from pubsift.models.shared.device import choose_device, repeatable
from pubsift.scan.workers import SerializedModel

TINY = {"model": "hrnn", "networks": 1, "settings": {"hidden": 4, "epochs": 1}}


@pytest.fixture(autouse=True)
def no_device_named(monkeypatch):
    monkeypatch.delenv("PUBSIFT_DEVICE", raising=False)


def test_an_outdated_driver_does_not_stop_a_network_on_the_cpu(monkeypatch, tiny_vectors):
    def too_old(*_):
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)  # which is counted without it
    monkeypatch.setattr(torch.cuda, "get_rng_state", too_old)
    before = torch.get_rng_state()
    model = pubsift.train(invented(10, 10), vectors=tiny_vectors, **TINY)
    assert len(model.score(invented(1, 1))) == 2
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(
    ("backend", "version", "needed"),
    [(torch.cuda, "2.7.1+cu126", "CUDA.*2.8"), (torch.backends.mps, "2.9.1", "MPS.*2.10")],
)
def test_too_old_a_pytorch_gets_the_cpu_and_a_reason(backend, version, needed, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(backend, "is_available", lambda: True)
    monkeypatch.setattr(torch, "__version__", TorchVersion(version))
    assert choose_device().type == choose_device().type == "cpu"
    (said,) = caplog.messages
    assert all(part in said for part in [*needed.split(".*"), version])


def test_a_scans_worker_leaves_the_gpu_alone(monkeypatch, tiny_vectors, tmp_path):
    pubsift.train(invented(10, 10), vectors=tiny_vectors, **TINY).save(tmp_path / "my.model")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    model = SerializedModel((tmp_path / "my.model").read_bytes()).model
    assert model.triages[0].voters[0].models[0].device.type == "cpu"


def test_training_on_cuda_does_without_fused_attention():
    fused = torch.backends.cuda.flash_sdp_enabled, torch.backends.cuda.mem_efficient_sdp_enabled
    with repeatable(torch.device("cuda")):
        assert torch.are_deterministic_algorithms_enabled()
        assert not any(is_enabled() for is_enabled in fused)
    assert all(is_enabled() for is_enabled in fused)
    assert not torch.are_deterministic_algorithms_enabled()
