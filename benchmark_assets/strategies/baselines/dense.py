"""`dense`, and the embedding model that other strategies share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmark_assets.strategies.baselines.bm25 import Ranked, searchable
from benchmark_assets.strategies.fetching import download
from benchmark_assets.strategies.text.ranking import best
from benchmark_assets.strategies.text.transcript import spoken
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.record import Record, Store

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
WIDTH = 384
_MOST_TOKENS = 256
_BATCH = 16


def fetch(name: str) -> Path:
    return download("embedding", MODEL, name)


def session(graph: Path) -> Any:
    """An ONNX model, ready to run on the cores that this process may use."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    if hasattr(os, "sched_getaffinity"):  # left alone, the runtime pins threads outside a device's cores
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
    # Threads that spin between runs take CPU time from the language model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


class Embedder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.enable_padding()
        self._session = session(fetch(WEIGHTS))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One mean-pooled unit vector for each text. Batches are of like length, to save padding."""
        vectors = np.empty((len(texts), WIDTH), np.float32)
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        for start in range(0, len(order), _BATCH):
            places = order[start : start + _BATCH]
            encoded = self._tokenizer.encode_batch([texts[place] for place in places])
            ids = np.array([each.ids for each in encoded], np.int64)
            mask = np.array([each.attention_mask for each in encoded], np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            summed = (self._session.run(None, inputs)[0] * mask[:, :, None].astype(np.float32)).sum(axis=1)
            vectors[places] = summed / np.linalg.norm(summed, axis=1, keepdims=True)
        return vectors


def embeddable(record: Record) -> str:
    """In a short turn, a date would outweigh what was said."""
    return spoken(record) if record.kind == "turn" and record.shown else searchable(record)


class Dense(Ranked):
    """Exact cosine search over MiniLM embeddings of each record's values."""

    def prepare(self, store: Store, folder: Path) -> None:
        np.save(folder / "vectors.npy", Embedder().embed(list(map(embeddable, store.records()))))

    def load(self, folder: Path) -> None:
        self._embedder = Embedder()
        self._vectors = np.load(folder / "vectors.npy")

    def rank(self, question: str, depth: int) -> list[int]:
        return best(self._vectors @ self._embedder.embed([encodable(question)])[0], depth)
