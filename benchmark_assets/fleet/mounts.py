"""A worker may see the shared folder at another path than the coordinator, whose paths the study holds."""

import json
import os
from dataclasses import replace
from pathlib import Path

from benchmark_assets.experiment import Experiment


def as_mounted_here(experiment: Experiment) -> Experiment:
    """Covers what a cell reads. Its data is in the home. A path with no counterpart here stays as it is."""
    here, study = experiment.home.path, experiment.study
    there = Path(json.loads(experiment.home.study.read_bytes()).get("home", here))
    if there == here:
        return experiment
    while there.name and there.name == here.name:
        there, here = there.parent, here.parent

    def moved(text: str) -> str:
        if not Path(text).is_relative_to(there):
            return text
        path = str(here / Path(text).relative_to(there))
        return path if os.path.exists(path) else text  # noqa: PTH110 (Path's raises on a long word)

    targets = {name: target.rpartition(":") for name, target in study.plugins.items()}
    changes = {
        "plugins": {name: f"{moved(where)}:{kind}" for name, (where, _, kind) in targets.items()},
        "commands": {name: tuple(map(moved, words)) for name, words in study.commands.items()},
        "prompts": study.prompts and Path(moved(str(study.prompts))),
        "models": {
            name: model.model_copy(update={"embedded": model.embedded and moved(model.embedded)})
            for name, model in study.models.items()
        },
    }
    folder = Path(moved(str(experiment.folder)))
    return replace(experiment, study=study.model_copy(update=changes), folder=folder)
