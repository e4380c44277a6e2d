import runpy
import sys
from pathlib import Path

import gguf
import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_gemm_from_python(cl, capsys):
    runpy.run_path(str(EXAMPLES / "gemm_from_python.py"), run_name="__main__")
    assert "the result is correct" in capsys.readouterr().out


@pytest.fixture(scope="module")
def example(cl):
    return runpy.run_path(str(EXAMPLES / "generate_text.py"))


@pytest.fixture(scope="module")
def folder(example):
    try:
        return example["find_model"]("distilbert/distilgpt2")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")


def logits_by_numpy(weights, tokens, layers=6, heads=12, head=None):
    """The whole sequence at once, with a causal mask and no cache."""

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def dense(x, name):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    n = len(tokens)
    x = (weights["wte.weight"][tokens] + weights["wpe.weight"][:n]).astype(np.float64)
    for h in (f"h.{layer}" for layer in range(layers)):
        q, k, v = dense(norm(x, f"{h}.ln_1"), f"{h}.attn.c_attn").reshape(n, 3, heads, -1).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(n), np.einsum("hid,hjd->hij", q, k) / np.sqrt(q.shape[-1]), -np.inf)
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = np.einsum("hij,hjd->ihd", scores / scores.sum(-1, keepdims=True), v)
        x = x + dense(mixed.reshape(n, -1), f"{h}.attn.c_proj")
        y = dense(norm(x, f"{h}.ln_2"), f"{h}.mlp.c_fc")
        x = x + dense(y * (1 + np.tanh(np.sqrt(2 / np.pi) * (y + 0.044715 * y**3))) / 2, f"{h}.mlp.c_proj")
    return norm(x, "ln_f") @ (weights["wte.weight"] if head is None else head).T


def test_gpt2_logits_agree_with_numpy(example, folder):
    tokens = [464, 3139, 286, 4881, 318, 6342, 13]
    expected = logits_by_numpy(example["read_weights"](folder), tokens)
    model = example["Gpt2"](folder)
    found = [model.next_logits(tokens[:5]), model.next_logits(tokens[5:6]), model.next_logits(tokens[6:])]
    # The logits are about 60 in size. With the other form of GELU they would be off by 0.01 or more.
    np.testing.assert_allclose(found, expected[4:], rtol=0, atol=1e-3)


def test_quantised_gpt2_agrees_with_numpy_on_the_weights_that_gguf_decodes(example, folder):
    def rounded(matrix, kind):
        return gguf.dequantize(gguf.quantize(matrix, gguf.GGMLQuantizationType[kind]), gguf.GGMLQuantizationType[kind])

    tokens, weights = [464, 3139, 286, 4881, 318, 6342], example["read_weights"](folder)
    layers = {name: rounded(x.T.copy(), "Q4_0").T for name, x in weights.items() if ".c_" in name and x.ndim == 2}
    expected = logits_by_numpy(weights | layers, tokens, head=rounded(weights["wte.weight"], "Q8_0"))
    model = example["Gpt2"](folder, "q4_0")
    found = [model.next_logits(tokens[:5]), model.next_logits(tokens[5:])]
    np.testing.assert_allclose(found, expected[4:], rtol=0, atol=1e-3)


@pytest.mark.parametrize("mode", [[], ["--quantise", "q8_0"]])
def test_gpt2_continues_a_text(example, folder, mode, monkeypatch, capsys):
    flags = ["--model", str(folder), "--tokens", "3", "--temperature", "0", *mode]
    monkeypatch.setattr(sys, "argv", ["generate_text.py", "one, two, three,", *flags])
    example["main"]()
    assert capsys.readouterr().out.startswith("one, two, three, four, five")
