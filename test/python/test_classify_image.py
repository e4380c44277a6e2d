import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from safetensors.numpy import load_file
from skimage.data import chelsea

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "classify_image.py"


@pytest.fixture(scope="module")
def example(cl):
    return runpy.run_path(str(EXAMPLE))


@pytest.fixture(scope="module")
def folder(example):
    try:
        return example["find_model"]("timm/resnet18.a1_in1k")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")


@pytest.fixture
def cat(tmp_path):
    Image.fromarray(chelsea()).save(tmp_path / "cat.png")
    return tmp_path / "cat.png"


def logits_by_numpy(weights, image):
    """In float64, with the channels first, and with the normalisations as they are stored."""

    def windows(x, size, stride, padding=0.0):
        padded = np.pad(x, [(0, 0), *[(size // 2, size // 2)] * 2], constant_values=padding)
        return sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]

    def layer(x, conv, norm, stride=1):
        weight = weights[f"{conv}.weight"]
        y = np.tensordot(windows(x, weight.shape[-1], stride), weight, [(0, 3, 4), (1, 2, 3)])
        y = (y - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"].astype(np.float64) + 1e-5)
        return np.moveaxis(y * weights[f"{norm}.weight"] + weights[f"{norm}.bias"], -1, 0)

    x = np.maximum(layer(np.moveaxis(image, -1, 0).astype(np.float64), "conv1", "bn1", 2), 0)
    x = windows(x, 3, 2, -np.inf).max((3, 4))
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        halves = f"{block}.downsample.0.weight" in weights
        y = np.maximum(layer(x, f"{block}.conv1", f"{block}.bn1", 2 if halves else 1), 0)
        shortcut = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if halves else x
        x = np.maximum(layer(y, f"{block}.conv2", f"{block}.bn2") + shortcut, 0)
    return weights["fc.weight"] @ x.mean((1, 2)) + weights["fc.bias"]


def test_resnet_logits_agree_with_numpy(example, folder, cat):
    model = example["ResNet"](folder)
    image = model.read_image(cat)
    expected = logits_by_numpy(load_file(folder / "model.safetensors"), image)
    # The logits span about 15.
    np.testing.assert_allclose(model.logits(image[None])[0], expected, rtol=0, atol=1e-4)


def test_resnet_sees_a_cat(example, folder, cat, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["classify_image.py", str(cat), "--model", str(folder)])
    example["main"]()
    best = capsys.readouterr().out.splitlines()[1]
    assert best.endswith((" cat", "class 281", "class 282", "class 285")), best


def test_a_file_that_is_no_image_is_named(example, folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["classify_image.py", str(EXAMPLE), "--model", str(folder)])
    with pytest.raises(SystemExit, match="cannot read an image.*classify_image.py"):
        example["main"]()
