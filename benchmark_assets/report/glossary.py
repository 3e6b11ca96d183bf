"""What the study's strategies do, for a reader who has not met their names."""

import re

from benchmark_assets.home.experiment import Experiment, strategies_for
from benchmark_tasks.suites.variants import base_of


def strategies_in_words(experiment: Experiment, suite: str) -> dict[str, str]:
    """The first line of each built-in's docstring, less its remarks on code. A plug-in is not imported."""
    study, found = experiment.study, {}
    ours = strategies_for(study.suites[suite].kind)
    for name in map(base_of, study.strategies_of(suite)):
        if name in study.plugins:
            found[name] = "A plug-in of this study."
        elif name in ours.paths and (text := ours.load(name).__doc__):
            first, *rest = re.split(r"(?<=\.) ", text.partition("\n")[0])
            found[name] = " ".join([first, *(each for each in rest if "`" not in each)])
    return found
