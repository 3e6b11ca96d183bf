"""Turns a BERT cross-encoder in safetensors into an 8-bit ONNX graph that reads one pair of texts."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# Weights keep to 7 bits, since AVX2 adds pairs of products in 16 bits and would overflow with 8.
_LARGEST = 63


def _tensors(file: Path) -> dict[str, np.ndarray]:
    """The file's 32-bit floats, mapped and not read."""
    data = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name.removeprefix("bert."): data[start:][slice(*entry["data_offsets"])]
        .view("<f4")
        .reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: Path, weights: Path) -> None:
        self.config = json.loads(config.read_bytes())
        self._tensors = _tensors(weights)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, name: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def _layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def looked_up(self, rows: str, table: str) -> str:
        halved = self._tensors[f"embeddings.{table}_embeddings.weight"].astype(np.float16)
        return self.op("Cast", self.op("Gather", halved, rows), to=TensorProto.FLOAT)

    def exact(self, values: str, name: str) -> str:
        return self.op("Gemm", values, *self._layer(name), transB=1)

    def quantized(self, values: str, name: str) -> str:
        weight, bias = self._layer(name)
        scale = np.abs(weight).max(axis=1).clip(1e-9) / _LARGEST
        rounded = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", values, rounded, scale, "", bias, domain="com.microsoft")

    def normed(self, one: str, other: str, name: str) -> str:
        added, layer = self.op("Add", one, other), self._layer(f"{name}.LayerNorm")
        return self.op("LayerNormalization", added, *layer, epsilon=self.config["layer_norm_eps"])

    def block(self, asking: str, every: str, name: str) -> tuple[str, str]:
        """The new states of the `asking` tokens, and their attention by head to `every` token."""
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]

        def by_head(values: str, part: str, order: list[int]) -> str:
            projected = self.quantized(values, f"{name}.attention.self.{part}")
            split = self.op("Reshape", projected, np.array([-1, heads, width // heads]))
            return self.op("Transpose", split, perm=order)

        products = self.op("MatMul", by_head(asking, "query", [1, 0, 2]), by_head(every, "key", [1, 2, 0]))
        attention = self.op("Softmax", self.op("Mul", products, np.array((heads / width) ** 0.5, np.float32)))
        mixed = self.op("MatMul", attention, by_head(every, "value", [1, 0, 2]))
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), np.array([-1, width]))
        attended = self.quantized(joined, f"{name}.attention.output.dense")
        states = self.normed(attended, asking, f"{name}.attention.output")
        wide = self.op("Gelu", self.quantized(states, f"{name}.intermediate.dense"))
        return self.normed(self.quantized(wide, f"{name}.output.dense"), states, f"{name}.output"), attention


def convert(config: Path, weights: Path, target: Path) -> None:
    graph = _Graph(config, weights)
    inputs = ("word", "position", "token_type")
    word, position, side = (graph.looked_up(name, name) for name in inputs)
    states = graph.normed(graph.op("Add", word, position), side, "embeddings")
    *earlier, last = (f"encoder.layer.{at}" for at in range(graph.config["num_hidden_layers"]))
    for layer in earlier:
        states, attention = graph.block(states, states, layer)
    # The score is read from the first token, so the last layer works out no other.
    first, final_attention = graph.block(graph.op("Gather", states, np.array([0])), states, last)
    pooled = graph.op("Tanh", graph.exact(first, "pooler.dense"))
    outputs = [
        graph.op("Identity", graph.exact(pooled, "classifier"), name="score"),
        graph.op("ReduceMean", attention, np.array([0]), keepdims=0, name="attention"),
        graph.op("ReduceMean", final_attention, np.array([0, 1]), keepdims=0, name="final_attention"),
    ]
    whole = helper.make_graph(
        graph.nodes,
        "cross-encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=9), str(target))


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
