"""Is a conversion right? The perplexity of the converted model, against that of the original weights.

    python tests/benchmarks/perplexity.py [--model HuggingFaceTB/SmolLM3-3B] [--text FILE] [--tokens 256]

The reference is a forward pass in NumPy over the safetensors, in 32 bits, with the publisher's tokenizer. It
shares with the converter only the reading of the files, and covers SmolLM2 and SmolLM3. Rounding costs a few
per cent. A wrong layout or tokenizer costs a multiple.
"""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
from huggingface_hub import snapshot_download
from scipy.special import expit, log_softmax, softmax
from tokenizers import Tokenizer

from benchmark_partitions.models import Model
from benchmark_resources.devices.cores import usual_threads
from benchmark_resources.models.embedded.convert import _stored
from benchmark_resources.models.embedded.weights import _NEEDED, gguf_file
from benchmark_resources.sandbox.child import Child


def rotated(heads, theta):
    """Rotary positions as Transformers applies them, to an array of heads by tokens by width."""
    _, length, width = heads.shape
    angles = np.outer(np.arange(length), theta ** -(np.arange(0, width, 2) / width)).astype(np.float32)
    first, second, cos, sin = *np.split(heads, 2, -1), np.cos(angles), np.sin(angles)
    return np.concatenate([first * cos - second * sin, second * cos + first * sin], -1)


def original(folder, tokens):
    """The log-probability of each token after the first."""
    config = json.loads((folder / "config.json").read_bytes())
    tensors, length = {each.name: each for each in _stored(folder)}, len(tokens)
    width = config["hidden_size"] // config["num_attention_heads"]

    def weight(name):
        tensor = tensors[f"{name}.weight"]
        return tensor.rows(0, tensor.shape[0])

    def normed(state, name):
        return state / np.sqrt((state**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weight(name)

    state = weight("model.embed_tokens")[tokens]
    future = np.triu(np.full((length, length), -np.inf, np.float32), 1)
    for number in range(config["num_hidden_layers"]):
        layer = f"model.layers.{number}"
        given = normed(state, f"{layer}.input_layernorm")
        q, k, v = (
            (given @ weight(f"{layer}.self_attn.{name}_proj").T).reshape(length, -1, width).swapaxes(0, 1)
            for name in "qkv"
        )
        if "no_rope_layers" not in config or config["no_rope_layers"][number]:
            q, k = rotated(q, config["rope_theta"]), rotated(k, config["rope_theta"])
        k, v = (np.repeat(each, len(q) // len(each), 0) for each in (k, v))
        mixed = softmax(q @ k.swapaxes(1, 2) / width**0.5 + future, -1) @ v
        state += mixed.swapaxes(0, 1).reshape(length, -1) @ weight(f"{layer}.self_attn.o_proj").T
        given = normed(state, f"{layer}.post_attention_layernorm")
        gate, up = (given @ weight(f"{layer}.mlp.{name}_proj").T for name in ("gate", "up"))
        state += (gate * expit(gate) * up) @ weight(f"{layer}.mlp.down_proj").T
    head = weight("lm_head" if "lm_head.weight" in tensors else "model.embed_tokens")
    return log_softmax(normed(state, "model.norm") @ head.T, -1)[range(length - 1), tokens[1:]]


def converted(file, text, tokens):
    """The server is made to choose each next token, and says what it thought of it before the bias."""
    settings = {"file": str(file), "name": "m", "window": len(tokens) + 8, "key": "k", "cpu_only": True}
    with (
        closing(
            Child("benchmark_resources.models.embedded.server", {**settings, "threads": usual_threads()})
        ) as child,
        httpx.Client(base_url=child.announcement(), timeout=600, trust_env=False) as client,
    ):
        client.headers["Authorization"] = "Bearer k"
        if client.post("/tokenize", json={"content": text}).json()["tokens"][: len(tokens)] != tokens:
            sys.exit("The converted tokenizer splits the text differently.")
        for at, token in enumerate(tokens[1:], 1):
            body = {"prompt": tokens[:at], "n_predict": 1, "n_probs": 1, "logit_bias": [[token, 1000]]}
            [chosen] = client.post("/completion", json=body).json()["completion_probabilities"]
            assert chosen["id"] == token
            yield chosen["logprob"]


def main(options):
    file = gguf_file(Model(embedded=options.model), print)
    folder = Path(snapshot_download(options.model, allow_patterns=_NEEDED))
    text = " ".join(options.text.read_text(encoding="utf-8").split())
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokens = tokenizer.encode(text, add_special_tokens=False).ids[: options.tokens]
    ours, theirs = np.array([*converted(file, text, tokens)]), original(folder, tokens)
    print(f"Perplexity on {len(tokens)} tokens: {np.exp(-ours.mean()):.2f} converted, ", end="")
    print(
        f"{np.exp(-theirs.mean()):.2f} original. Correlation by token: {np.corrcoef(ours, theirs)[0, 1]:.3f}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--text", type=Path, default=Path(__file__).parents[2] / "README.md")
    parser.add_argument("--tokens", type=int, default=256)
    main(parser.parse_args())
