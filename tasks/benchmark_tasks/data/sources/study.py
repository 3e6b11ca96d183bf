"""Reads one suite's source from a study file. The rest of the study is not looked at."""

from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError, nearest
from benchmark_tasks.data.settings_file import SettingsFile
from benchmark_tasks.data.sources import SOURCES
from benchmark_tasks.data.sources.source import Source

# A key this like one of the source's is a misspelling of it, and is refused rather than passed over.
_ALIKE = 0.75


def source_in_study(path: Path, name: str | None) -> Source:
    """The source of the named suite, or of the only one."""
    file = SettingsFile.read(path)
    if not (isinstance(suites := file.tree.value.get("suites"), dict) and suites):
        raise CtxbenchError(f"{path} is not a study, which starts with `suites:`. Give one, or the data.")
    name = name or (next(iter(suites)) if len(suites) == 1 else "")
    if not isinstance(given := suites.get(name), dict):
        raise CtxbenchError(f"{path} has the suites {', '.join(suites)}. Name one, or give its data.")
    if (kind := str(given.get("kind", "")).casefold()) not in SOURCES.paths:
        raise file.refusal(
            ("suites", name, "kind"),
            f"`kind` must be one of {', '.join(SOURCES.paths)}. Any other runs only in a study",
        )
    if isinstance(given.get("data"), dict):
        raise CtxbenchError(f"{path}: the suite's data must be a file or a folder.")
    model = SOURCES.load(kind)
    own = {key: value for key, value in given.items() if nearest(key, model.model_fields, _ALIKE)}
    return file.validated(model, own | {"kind": kind}, ("suites", name))
