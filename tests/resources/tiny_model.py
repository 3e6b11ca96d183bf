"""A model of a SmolLM family with random weights and a token for each byte, and a hub that serves it."""

import hashlib
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from tokenizers.pre_tokenizers import ByteLevel

WIDTH = 64
VOCABULARIES = {"llama": 49152, "smollm3": 128256}
COMMIT = "0" * 40
TEMPLATE = "{% for message in messages %}{{ message.content }}<|im_end|>{% endfor %}"


def write_model(folder: Path, model_type: str = "llama") -> None:
    config = {
        "model_type": model_type,
        "vocab_size": VOCABULARIES[model_type],
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "max_position_embeddings": 4096,
        "rope_theta": 10000.0,
        "rms_norm_eps": 1e-5,
        "eos_token_id": 0,
    }
    vocabulary = {token: at for at, token in enumerate([*sorted(ByteLevel.alphabet()), "zz"], 1)}
    tokenizer = {
        "model": {"vocab": vocabulary, "merges": ["z z"]},
        "added_tokens": [
            {"id": 0, "content": "<|im_end|>", "special": True},
            {"id": 300, "content": "<tool_call>\n", "special": False},
        ],
    }
    matrices = [f"self_attn.{name}_proj" for name in "qkvo"] + [
        f"mlp.{name}_proj" for name in ("gate", "up", "down")
    ]
    shapes: dict[str, list[int]] = {
        "embed_tokens": [VOCABULARIES[model_type], WIDTH],
        "norm": [WIDTH],
        **{f"layers.0.{name}_layernorm": [WIDTH] for name in ("input", "post_attention")},
        **{f"layers.0.{name}": [WIDTH, WIDTH] for name in matrices},
    }
    rng, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        weights = rng.normal(size=shape).astype("<f2").tobytes()
        span = [len(data), len(data := data + weights)]
        header[f"model.{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": span}
    written = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(written).to_bytes(8, "little") + written + data)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": TEMPLATE}))


@contextmanager
def hub(repository: str, files: Mapping[str, bytes]) -> Iterator[tuple[str, list[str]]]:
    """Yields its address, and the list of the files that have been downloaded."""
    downloaded: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def _content(self) -> bytes | None:
            path = self.path.partition("?")[0]
            if path.startswith(f"/api/models/{repository}/tree/"):
                tree = [
                    {"type": "file", "path": name, "size": len(files[name]), "oid": COMMIT} for name in files
                ]
                return json.dumps(tree).encode()
            if path.startswith(f"/api/models/{repository}"):
                siblings = [{"rfilename": name} for name in files]
                return json.dumps({"id": repository, "sha": COMMIT, "siblings": siblings}).encode()
            name = path.rpartition("/")[2]
            if self.command == "GET" and name in files:
                downloaded.append(name)
            return files.get(name)

        def do_GET(self) -> None:
            content = self._content()
            self.send_response_only(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if content and self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", downloaded
        finally:
            server.shutdown()
