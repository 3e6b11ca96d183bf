"""The lines of Python that use a cell's strategy in a user's own program."""

from pathlib import Path

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.results.contract import BY_STRATEGY
from benchmark_assets.results.parquet import read_rows
from benchmark_assets.strategies.library import ONLY_IN_A_STUDY
from benchmark_partitions.cells import Cell
from benchmark_tasks.suites.question_sets.suite import QuestionSet

_OWN_DATA = "path/to/your/data"
_LINES = """\
from benchmark_assets.api import open_strategy
{asking}
selector = open_strategy({arguments})
context = selector.context({question!r})
{using}
"""
_READING = "print(context.text)  # put this in the prompt, before the question"
_ANSWERING = f"""\
if context.answer:
    print(context.answer)  # worked out already, so no model need read the context
else:
    {_READING}"""
_IMPORTS = """\
import os

os.environ['LITELLM_LOCAL_MODEL_COST_MAP'] = 'True'  # or importing it fetches a list of prices
import litellm

"""
_ASKING = """
def ask(request):
    return litellm.completion({settings}, **request).choices[0].message.content

"""


def _asking(experiment: Experiment) -> str:
    """The function through which a strategy calls the study's selector."""
    model = experiment.study.every_model[experiment.study.role("selector")]
    name, address, note = model.litellm, model.base_url and str(model.base_url), ""
    if model.embedded:
        name, address = "openai/selector", "http://127.0.0.1:8080/v1"
        note = f"\n# Serve {str(model.embedded)!r} at this address first, as with llama-server."
    settings = [repr(name), *([f"base_url={address!r}"] if address else [])]
    if model.api_key_env or address:
        settings.append(
            f"api_key=os.environ[{model.api_key_env!r}]" if model.api_key_env else "api_key='none'"
        )
    return _IMPORTS + note + _ASKING.format(settings=", ".join(settings))


def snippet(experiment: Experiment, suite: str, key: str) -> str | None:
    """Python that uses a cell's strategy. None if it needs an agent's tools, or a source that is fetched."""
    name, settings = Cell.from_key(key).strategy, experiment.study.suites[suite]
    code, picked = experiment.strategy(suite, name), experiment.configured(suite, name)
    if code.needs & ONLY_IN_A_STUDY or not isinstance(settings.data, Path):
        return None
    # The study file says how the data is read. A question set is about other people's files.
    public = isinstance(settings, QuestionSet)
    data = _OWN_DATA if public else str(experiment.file or settings.data)
    arguments = [repr(picked.target), repr(data)]
    if experiment.file and not public and len(experiment.study.suites) > 1:
        arguments.append(f"suite={suite!r}")
    arguments.append(f"context_budget={picked.context_budget}")
    if picked.settings:
        arguments.append(f"settings={dict(picked.settings)!r}")
    if calls := "model" in code.needs:
        arguments.append("ask=ask")
    folder = experiment.home.suite(suite)
    tasks = [] if public else folder.tasks(folder.manifest())
    question = next((task.question for task in tasks), "Your question")
    graded = read_rows(experiment.home.partition("grades", suite, key))
    answers = any(row.get("answered_by") == BY_STRATEGY for row in graded)
    return _LINES.format(
        asking=_asking(experiment) if calls else "",
        arguments=", ".join(arguments),
        question=question,
        using=_ANSWERING if answers else _READING,
    )
