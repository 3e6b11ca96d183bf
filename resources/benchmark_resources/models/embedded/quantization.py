"""How many bits each weight matrix keeps, and the rounding to them."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray


def matrix_type(mix: str, name: str, width: int, layers: int) -> Type:
    """A matrix's type in a Q8_0 or Q4_K_M `mix`. As in llama.cpp, it has six bits where four harm most."""
    if mix == "Q8_0" or width % gguf.QK_K:
        return Type.Q8_0
    if not name.startswith("blk."):
        return Type.Q6_K
    _, number, kind, _ = name.split(".")
    layer, edge = int(number), layers // 8
    sensitive = layer < edge or layer >= 7 * layers // 8 or (layer - edge) % 3 == 2
    return Type.Q6_K if sensitive and kind in ("attn_v", "ffn_down") else Type.Q4_K


@cache
def _ggml_quantize() -> Callable[..., int]:
    """ggml's own quantizer, from the binding. The `gguf` package reads K-quants and cannot write them."""
    from xllamacpp import xllamacpp

    routine = ctypes.CDLL(xllamacpp.__file__).ggml_quantize_chunk
    pointer, count = ctypes.c_void_p, ctypes.c_int64
    routine.argtypes = [ctypes.c_int, pointer, pointer, count, count, count, pointer]
    routine.restype = ctypes.c_size_t
    return routine


def quantized(rows: NDArray[np.float32], kind: Type) -> NDArray[Any]:
    if kind == Type.Q8_0:
        return gguf.quants.quantize(rows, kind)
    rows = np.ascontiguousarray(rows, np.float32)
    packed = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
    _ggml_quantize()(kind, rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
    return packed
