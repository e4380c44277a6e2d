#!/usr/bin/env python3
"""Tells what a photograph shows, with ResNet-18 and its real weights.

    pip install ".[pyopencl]" huggingface_hub safetensors pillow
    examples/classify_image.py cat.jpg

Each layer is one call on the device: its batch normalisation is folded into the weights and the bias, and a block's
shortcut is the residual of its last convolution. The two poolings are left to numpy.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl.array as cla
import tuneblas
from huggingface_hub import hf_hub_download, snapshot_download
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

BLOCKS = {"resnet18": (2, 2, 2, 2), "resnet34": (3, 4, 6, 3)}  # in each of the four stages


def find_model(name: str) -> Path:
    """The folder of that name, or else that of the Hugging Face hub's model, which is downloaded once."""
    if Path(name).is_dir():
        return Path(name)
    return Path(snapshot_download(name, allow_patterns=["config.json", "model.safetensors"]))


def class_names() -> dict[str, str]:
    """timm's models only number ImageNet's classes. Another model's configuration has their names."""
    try:
        config = Path(hf_hub_download("microsoft/resnet-50", "config.json"))
    except OSError:
        return {}
    return dict(json.loads(config.read_text(encoding="utf-8"))["id2label"])


def max_pool(x: Floats) -> Floats:
    """Over 3x3 pixels, with a stride of 2. No value is negative, so the padding can be zeros."""
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    rows = np.maximum.reduce([padded[:, i : i + x.shape[1] : 2] for i in range(3)])
    return np.asarray(np.maximum.reduce([rows[:, :, j : j + x.shape[2] : 2] for j in range(3)]))


class ResNet:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if config.get("architecture") not in BLOCKS:
            raise ValueError(f"{folder} does not hold timm's {' or '.join(BLOCKS)}")
        self.blocks, self.preparation = BLOCKS[config["architecture"]], config["pretrained_cfg"]
        self.stored = load_file(folder / "model.safetensors")
        self.queue = tuneblas.get_queue()
        self.layers = {
            name.removesuffix(".weight"): self.fold(name) for name, array in self.stored.items() if array.ndim == 4
        }
        self.classifier = [cla.to_device(self.queue, self.stored[name]) for name in ("fc.weight", "fc.bias")]

    def fold(self, name: str) -> list[Any]:
        """A convolution and the normalisation after it, as weights with the channels last and a bias."""
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1").removesuffix(".weight")
        scale = self.stored[f"{norm}.weight"] / np.sqrt(self.stored[f"{norm}.running_var"] + 1e-5)
        weight = np.moveaxis(self.stored[name] * scale[:, None, None, None], 1, -1)
        bias = self.stored[f"{norm}.bias"] - scale * self.stored[f"{norm}.running_mean"]
        return [cla.to_device(self.queue, np.ascontiguousarray(array, np.float32)) for array in (weight, bias)]

    def read_image(self, path: Path) -> Floats:
        """The middle of the picture, scaled and normalised as the model's training images were."""
        side = self.preparation["input_size"][-1]
        with Image.open(path) as image:
            width, height = image.size
            half = min(width, height) * self.preparation["crop_pct"] / 2
            box = (width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half)
            pixels = np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC, box)) / 255
        return np.asarray((pixels - self.preparation["mean"]) / self.preparation["std"], np.float32)

    def conv(self, name: str, x: Any, stride: int, **options: Any) -> Any:
        weight, bias = self.layers[name]
        return tuneblas.conv2d(x, weight, bias, stride, weight.shape[1] // 2, channels_last=True, **options)

    def block(self, name: str, x: Any, stride: int) -> Any:
        shortcut = self.conv(f"{name}.downsample.0", x, stride) if stride > 1 else x
        y = self.conv(f"{name}.conv1", x, stride, activation="relu")
        return self.conv(f"{name}.conv2", y, 1, residual=shortcut, activation="relu")

    def logits(self, images: Floats) -> Floats:
        """Scores each class for each of a batch of images, whose channels are last."""
        x = self.conv("conv1", cla.to_device(self.queue, images), 2, activation="relu")
        x = cla.to_device(self.queue, max_pool(x.get()))
        for stage, count in enumerate(self.blocks, 1):
            for index in range(count):
                x = self.block(f"layer{stage}.{index}", x, 2 if stage > 1 and index == 0 else 1)
        return np.asarray(tuneblas.linear(x.get().mean((1, 2)), *self.classifier).get())


def main() -> None:
    parser = argparse.ArgumentParser(description="Classifies photographs with ResNet-18.")
    parser.add_argument("images", nargs="+", type=Path, help="files of any format that Pillow reads")
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="a folder, or a model of the Hugging Face hub")
    arguments = parser.parse_args()
    try:
        model = ResNet(find_model(arguments.model))
    except (OSError, ValueError) as error:
        sys.exit(f"cannot load {arguments.model}: {error}")
    try:
        images = np.stack([model.read_image(path) for path in arguments.images])
    except (OSError, Image.DecompressionBombError) as error:
        sys.exit(f"cannot read an image: {error}")

    model.logits(images)  # The first call builds the kernels.
    start = time.perf_counter()
    logits = model.logits(images)
    seconds = time.perf_counter() - start
    names = class_names()
    for path, scores in zip(arguments.images, logits, strict=True):
        powers = np.exp(scores - scores.max())
        print(path)
        for best in np.argsort(-scores)[:3]:
            print(f"{powers[best] / powers.sum():8.1%}  {names.get(str(best), f'class {best}')}")
    print(f"{1000 * seconds / len(images):.1f} ms an image, on {tuneblas.get_device().name}", file=sys.stderr)


if __name__ == "__main__":
    main()
