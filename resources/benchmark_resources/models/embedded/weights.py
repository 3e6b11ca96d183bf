"""Finds a model's GGUF file: on disk, in the cache, or by download and conversion."""

import json
import os
import re
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from benchmark_partitions.models import Model
from benchmark_resources.models.embedded.architectures import family_of
from benchmark_resources.sandbox.child import Child
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.files import digest, file_digest

_NEEDED = ["config.json", "tokenizer*.json", "chat_template.jinja", "model*.safetensors"]
_LATER_PART = re.compile(r"-(?!00001)\d{5}-of-\d{5}\.gguf$")


@lru_cache
def _digest_of(path: Path, size: int, modified: int) -> str:
    return file_digest(path)


def fingerprint(model: Model) -> str:
    """Identifies a model's weights: those on disk by their content, and a repository by its name."""
    path = Path(model.embedded or "")
    if not path.is_absolute():
        return f"{model.embedded}:{model.file or ''}"
    files = sorted(file for name in _NEEDED for file in path.glob(name)) if path.is_dir() else [path]
    return digest(
        [_digest_of(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    )


def _check_family(folder: Path, name: str) -> None:
    try:
        family_of(json.loads((folder / "config.json").read_bytes()))
    except OSError:
        raise CtxbenchError(f"{name} has no config.json. Give a model's folder, or a GGUF file.") from None
    except ValueError as error:
        raise CtxbenchError(f"Cannot convert {name}: {error}.") from None


def _chosen(files: list[str], model: Model) -> str:
    whole = [file for file in files if not _LATER_PART.search(file) and "mmproj" not in file]
    wanted = (model.file or ("Q8_0" if len(whole) > 1 else "")).casefold()
    matches = [file for file in whole if wanted == file.casefold()]
    matches = matches or [file for file in whole if wanted in file.casefold()]
    if len(matches) != 1:
        raise CtxbenchError(
            f"{model.embedded} holds {some(whole, 12) or 'no GGUF file'}. Name one with `file`."
        )
    return matches[0]


def _download(model: Model) -> Path:
    """Downloads a model. Returns a GGUF file, or a folder to convert."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    repository = model.embedded or ""
    try:
        files = [file.rfilename for file in hub.model_info(repository, timeout=15).siblings or ()]
        ready = [file for file in files if file.endswith(".gguf")]
        if model.file or (ready and not any(file.endswith(".safetensors") for file in files)):
            first = _chosen(ready, model)
            parts = first.replace("-00001-of-", "-*-of-")
            return Path(hub.snapshot_download(repository, allow_patterns=parts)) / first
        _check_family(Path(hub.hf_hub_download(repository, "config.json")).parent, repository)
        return Path(hub.snapshot_download(repository, allow_patterns=_NEEDED))
    except CtxbenchError:
        raise
    except Exception as error:  # the hub's client raises types from three libraries
        cause = re.sub(r"\s*\(Request ID.*", "", str(error).strip().partition("\n")[0]).rstrip(".")
        raise CtxbenchError(
            f"Cannot download {repository} ({cause or type(error).__name__}). Check its name and the "
            "network, set HF_TOKEN if it is gated, or give `embedded` a GGUF file. --no-models needs none."
        ) from None


def _convert(folder: Path, target: Path, name: str) -> None:
    _check_family(folder, name)
    draft = target.with_suffix(".draft")
    settings = {"folder": str(folder), "target": str(draft)}
    with closing(Child("benchmark_resources.models.embedded.convert", settings)) as child:
        if not child.announcement():
            raise CtxbenchError(f"Cannot convert {name} ({child.last_words()}). Give a GGUF file instead.")
    draft.replace(target)


def gguf_file(model: Model, say: Callable[[str], None]) -> Path:
    name = model.embedded or ""
    source = Path(name)
    if source.is_absolute() and not source.is_dir():
        if not source.exists():
            raise CtxbenchError(f"{source} does not exist. Give a GGUF file, or a repository as owner/name.")
        return source
    cached = user_cache_path("ctxbench") / "models" / f"{source.name}-{digest(fingerprint(model))[:12]}.gguf"
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cached.with_suffix(".lock")):
        if not cached.exists():
            cached.unlink(missing_ok=True)  # a link to a download that has since been deleted
            if not source.is_absolute():
                say(f"Downloading {name}, once.")
                source = _download(model)
            if source.is_dir():
                say(f"Converting {name} to GGUF, once.")
                _convert(source, cached, name)
            else:
                cached.symlink_to(source)
    # llama.cpp finds the other parts of a split file by its name.
    return cached.readlink() if cached.is_symlink() else cached
