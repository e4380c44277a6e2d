#!/usr/bin/env python3
"""Continues a text with GPT-2, from its real weights.

    pip install ".[pyopencl]" huggingface_hub safetensors "tokenizers>=1"
    examples/generate_text.py "The capital of France is"
    examples/generate_text.py "The capital of France is" --quantise q4_0

The weights and the cache of keys and values stay on the device, where TuneBLAS computes every product. The small
steps between the products, layer normalisation and softmax, are left to numpy. With --quantise, the layers'
weights are kept as GGUF's blocks, in a quarter or a seventh of the memory, and the products read them as they are.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyopencl.array as cla
import tuneblas
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats = NDArray[np.float32]
Blocks = Literal["q8_0", "q4_0"] | None


def find_model(name: str) -> Path:
    """The folder of that name, or else that of the Hugging Face hub's model, which is downloaded once."""
    if Path(name).is_dir():
        return Path(name)
    return Path(snapshot_download(name, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def read_weights(folder: Path) -> dict[str, Floats]:
    stored = load_file(folder / "model.safetensors")
    return {name.removeprefix("transformer."): np.asarray(array, np.float32) for name, array in stored.items()}


def softmax(x: Floats) -> Floats:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def upload(name: str, array: Floats, blocks: Blocks) -> Any:
    """Blocks run along a layer's inputs. The embedding is the most sensitive matrix, so it keeps 8 bits."""
    if not blocks or array.ndim == 1:
        return cla.to_device(tuneblas.get_queue(), array)
    if name == "wte.weight":
        return tuneblas.quantise(array, "q8_0").to_device()
    return tuneblas.quantise(array.T, blocks).to_device().T


class Gpt2:
    def __init__(self, folder: Path, blocks: Blocks = None) -> None:
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if (self.config.get("model_type"), self.config.get("activation_function")) != ("gpt2", "gelu_new"):
            raise ValueError(f"{folder} does not hold a GPT-2 model")
        self.weights = read_weights(folder)
        queue = tuneblas.get_queue()
        names = [name for name in self.weights if ".c_" in name or name == "wte.weight"]
        self.on_device = {name: upload(name, self.weights[name], blocks) for name in names}
        shape = (self.config["n_positions"], 3 * self.config["n_embd"])
        # For each layer, every token's query, key and value, side by side.
        self.caches: list[Any] = [cla.empty(queue, shape, np.float32) for _ in range(self.config["n_layer"])]
        self.length = 0

    def norm(self, name: str, x: Floats) -> Floats:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_epsilon"])
        return np.asarray(x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])

    def dense(self, name: str, x: Any, **options: Any) -> Any:
        return tuneblas.matmul(x, self.on_device[f"{name}.weight"], bias=self.on_device[f"{name}.bias"], **options)

    def attention(self, layer: int, x: Floats) -> Any:
        cache, heads, start, end = self.caches[layer], self.config["n_head"], self.length, self.length + len(x)
        self.dense(f"h.{layer}.attn.c_attn", x, out=cache[start:end])
        # Each head is one product of a batch. None of these views is copied.
        q, k, v = (cache.reshape(len(cache), 3, heads, -1)[:end, part].transpose((1, 0, 2)) for part in range(3))
        scores = tuneblas.matmul(q[:, start:], k.transpose((0, 2, 1))).get() / q.shape[-1] ** 0.5
        scores[:, ~np.tri(len(x), end, start, bool)] = -np.inf
        mixed: Any = cla.empty(cache.queue, x.shape, np.float32)
        tuneblas.matmul(softmax(scores), v, out=mixed.reshape(len(x), heads, -1).transpose((1, 0, 2)))
        return self.dense(f"h.{layer}.attn.c_proj", mixed)

    def next_logits(self, tokens: list[int]) -> Floats:
        """Takes the tokens that follow those of the earlier calls, and scores each candidate for the next."""
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][self.length : self.length + len(tokens)]
        for layer in range(self.config["n_layer"]):
            x += self.attention(layer, self.norm(f"h.{layer}.ln_1", x)).get()
            hidden = self.dense(f"h.{layer}.mlp.c_fc", self.norm(f"h.{layer}.ln_2", x), activation="gelu_tanh")
            x += self.dense(f"h.{layer}.mlp.c_proj", hidden).get()
        self.length += len(tokens)
        return np.asarray(tuneblas.linear(self.norm("ln_f", x[-1]), self.on_device["wte.weight"]).get())


def main() -> None:
    parser = argparse.ArgumentParser(description="Continues a text with GPT-2.")
    parser.add_argument("prompt", nargs="?", default="The fastest way to multiply two matrices is")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a folder, or a model of the Hugging Face hub")
    parser.add_argument("--tokens", type=int, default=30, help="the most tokens to add (30)")
    parser.add_argument("--temperature", type=float, default=0.7, help="0 always takes the likeliest token (0.7)")
    parser.add_argument("--quantise", choices=["q8_0", "q4_0"], help="keep the weights as blocks of 8 or 4 bits")
    arguments = parser.parse_args()
    try:
        folder = find_model(arguments.model)
        model = Gpt2(folder, arguments.quantise)
        tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8")).compile()
    except (OSError, ValueError) as error:
        sys.exit(f"cannot load {arguments.model}: {error}")
    tokens = list(map(int, tokenizer.encode(arguments.prompt).ids)) or [model.config["bos_token_id"]]
    if len(tokens) + arguments.tokens > model.config["n_positions"]:
        parser.error(f"the prompt's {len(tokens)} tokens and --tokens exceed the model's {model.config['n_positions']}")

    random = np.random.default_rng()
    seconds: list[float] = []
    while len(seconds) < arguments.tokens and not (seconds and tokens[-1] == model.config["eos_token_id"]):
        start = time.perf_counter()
        logits = model.next_logits(tokens[model.length :])
        tokens.append(int(np.argmax(logits + arguments.temperature * random.gumbel(size=len(logits)))))
        seconds.append(time.perf_counter() - start)
    print(tokenizer.decode(tokens))
    if seconds:
        print(
            f"{1000 * np.median(seconds):.1f} ms a token, in the median, on {tuneblas.get_device().name}",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main()
