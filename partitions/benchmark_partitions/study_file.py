"""Reads a study from YAML. Every refusal names the line."""

from pathlib import Path
from typing import Any

import yaml

from benchmark_partitions.study import Study
from benchmark_tasks.data.settings_file import SettingsFile

BUILT_IN = {file.stem: file for file in sorted(Path(__file__).with_name("builtin").glob("*.yaml"))}


class StudyFile(SettingsFile):
    def study(self) -> Study:
        return self.validated(Study, self.tree.value)


def _typed_params(text: str, model: str) -> Any:
    """`params` go to the provider as JSON, so here alone YAML's own types count."""
    loader = yaml.SafeLoader(text)
    node = loader.get_single_node()
    for key in ("models", model, "params"):
        assert isinstance(node, yaml.MappingNode)
        loader.flatten_mapping(node)
        node = next(value for name, value in reversed(node.value) if name.value == key)
    return loader.construct_document(node)


def read_study_file(path: Path) -> StudyFile:
    file = StudyFile.read(path)
    models = file.tree.value.get("models")
    for name, model in models.items() if isinstance(models, dict) else ():
        if isinstance(model, dict) and "params" in model:
            try:
                model["params"] = _typed_params(file.text, name)
            except (yaml.YAMLError, ValueError):
                raise file.refusal(("models", name, "params"), "`params` must be plain JSON values") from None
    return file
