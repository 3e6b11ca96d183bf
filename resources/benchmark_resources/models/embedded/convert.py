"""Turns a model in safetensors into a quantized GGUF file, one slice of a tensor at a time."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from benchmark_resources.models.embedded.architectures import Family, family_of
from benchmark_resources.models.embedded.quantization import matrix_type, quantized
from benchmark_resources.sandbox.child import Parent

ROWS_AT_ONCE = 4096

_TYPES: dict[str, np.dtype[Any]] = {"BF16": np.dtype("<u2"), "F16": np.dtype("<f2"), "F32": np.dtype("<f4")}
_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
    "shared_mlp.output_linear": "ffn_down",
}


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    heads: int = 0

    def rows(self, first: int, count: int) -> NDArray[np.float32]:
        width = int(np.prod(self.shape[1:]))
        start = self.offset + first * width * self.dtype.itemsize
        raw = np.fromfile(self.file, self.dtype, count * width, offset=start).reshape(count, *self.shape[1:])
        if raw.dtype.kind == "u":  # BF16 is the upper half of a float
            return (raw.astype(np.uint32) << 16).view(np.float32)
        return raw.astype(np.float32)

    def converted(self, kind: gguf.GGMLQuantizationType) -> NDArray[Any]:
        height = self.shape[0]
        if len(self.shape) == 1:
            return self.rows(0, height)
        slices = (self.rows(at, min(ROWS_AT_ONCE, height - at)) for at in range(0, height, ROWS_AT_ONCE))
        data = np.concatenate([quantized(rows, kind) for rows in slices])
        if self.heads:  # llama.cpp rotates neighbouring rows of a head, where Transformers pairs its halves
            data = data.reshape(self.heads, 2, -1, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
        return data


def _stored(folder: Path) -> Iterator[_Tensor]:
    # The safetensors package cannot give BF16 to NumPy, and the format is only a JSON header and raw bytes.
    for file in sorted(folder.glob("model*.safetensors")):
        with file.open("rb") as opened:
            size = int.from_bytes(opened.read(8), "little")
            header = json.loads(opened.read(size))
        for name, entry in header.items():
            if name != "__metadata__":
                offset = 8 + size + entry["data_offsets"][0]
                yield _Tensor(name, file, offset, _TYPES[entry["dtype"]], tuple(entry["shape"]))


def _renamed(tensor: _Tensor, heads: Mapping[str, int]) -> Iterator[_Tensor]:
    name = tensor.name.removesuffix(".weight")
    layer = re.fullmatch(r"model\.layers\.(\d+)\.(.+)", name)
    prefix, name = (f"blk.{layer[1]}.", layer[2]) if layer else ("", name)
    if name == "shared_mlp.input_linear":
        half = (tensor.shape[0] // 2, tensor.shape[1])
        second = tensor.offset + half[0] * half[1] * tensor.dtype.itemsize
        yield replace(tensor, name=f"{prefix}ffn_gate.weight", shape=half)
        yield replace(tensor, name=f"{prefix}ffn_up.weight", shape=half, offset=second)
    else:
        yield replace(tensor, name=f"{prefix}{_NAMES[name]}.weight", heads=heads.get(_NAMES[name], 0))


def _describe(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config.get("shared_intermediate_size", config["intermediate_size"]))
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if writer.arch == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Mapping[str, Any], family: Family) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = [f"[PAD{at}]" for at in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for text, at in tokenizer["model"]["vocab"].items():
        tokens[at], types[at] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    special = gguf.SpecialVocab(folder, load_merges=True)
    if family.template:
        special.chat_template = Path(__file__).with_name(family.template).read_text(encoding="utf-8")
    special.add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    family = family_of(config)
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    tensors = [tensor for stored in _stored(folder) for tensor in _renamed(stored, heads)]
    writer = gguf.GGUFWriter(target, family.architecture)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{family.mix}"])
    _describe(writer, config)
    _add_tokenizer(writer, folder, config, family)
    layers = config["num_hidden_layers"]
    kinds = {tensor: matrix_type(family.mix, tensor.name, tensor.shape[-1], layers) for tensor in tensors}
    for tensor, kind in kinds.items():
        if len(tensor.shape) == 1:
            writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), 4 * tensor.shape[0])
        else:
            shape = gguf.quant_shape_to_byte_shape(tensor.shape, kind)
            writer.add_tensor_info(tensor.name, shape, np.dtype(np.uint8), int(np.prod(shape)), kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor, kind in kinds.items():
        writer.write_tensor_data(tensor.converted(kind))
    writer.close()


if __name__ == "__main__":
    parent = Parent()
    convert(Path(parent.settings["folder"]), Path(parent.settings["target"]))
    parent.announce("converted")
