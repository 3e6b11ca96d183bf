"""The public sets that a study names as `public:NAME`: whom to credit, and where each lies once fetched."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmark_tasks.data.errors import CtxbenchError

PREFIX = "public:"


@dataclass(frozen=True)
class PublicSet:
    """`asked_by` says who wrote the questions, and is None where the set has none and ctxbench makes them.

    `path` is what a suite reads, from the folder of all sets.
    """

    title: str
    authors: str
    licence: str
    home_page: str
    asked_by: str | None
    path: str


PUBLIC_SETS: Mapping[str, PublicSet] = {
    "wikisql": PublicSet(
        "WikiSQL",
        "Zhong, Xiong and Socher, 2017",
        "BSD-3-Clause",
        "https://github.com/salesforce/WikiSQL",
        "crowd workers, rewording generated queries",
        "wikisql/questions.jsonl",
    ),
    "wtq": PublicSet(
        "WikiTableQuestions",
        "Pasupat and Liang, 2015",
        "CC BY-SA 4.0",
        "https://github.com/ppasupat/WikiTableQuestions",
        "crowd workers",
        "wtq/questions.jsonl",
    ),
    "spider": PublicSet(
        "Spider",
        "Yu et al., 2018",
        "CC BY-SA 4.0",
        "https://yale-lily.github.io/spider",
        "college students",
        "spider/questions.jsonl",
    ),
    "databench": PublicSet(
        "DataBench",
        "Osés Grijalba et al., 2024",
        "MIT; each table has its own",
        "https://huggingface.co/datasets/cardiffnlp/databench",
        "people, for SemEval-2025 task 8",
        "databench/questions.jsonl",
    ),
    "hotpotqa": PublicSet(
        "HotpotQA",
        "Yang et al., 2018",
        "CC BY-SA 4.0",
        "https://hotpotqa.github.io",
        "crowd workers",
        "hotpotqa/questions.jsonl",
    ),
    "nq": PublicSet(
        "Natural Questions",
        "Kwiatkowski et al., 2019; passages by Liu et al., 2023",
        "CC BY-SA 3.0",
        "https://github.com/google-research-datasets/natural-questions",
        "users of a search engine",
        "nq/questions.jsonl",
    ),
    "locomo": PublicSet(
        "LoCoMo",
        "Maharana et al., 2024",
        "CC BY-NC 4.0",
        "https://github.com/snap-research/locomo",
        "its annotators, on chats that models wrote and people edited",
        "locomo.json",
    ),
    "weather": PublicSet(
        "Daily weather at New Brunswick, New Jersey",
        "NOAA, station USC00286055, via jkrasting/xtimeseries",
        "US government data, in an MIT repository",
        "https://github.com/jkrasting/xtimeseries",
        None,
        "new-brunswick-daily.csv",
    ),
    "buses": PublicSet(
        "Rutgers University's bus feed of July 2025",
        "Passio Technologies, via OX-S/ru-bus-ai",
        "none stated",
        "https://github.com/OX-S/ru-bus-ai",
        None,
        "rutgers-2025",
    ),
}


def sets_folder() -> Path:
    return user_cache_path("ctxbench") / "sets"


def set_name(given: str) -> str:
    """A key of `PUBLIC_SETS`, from a name as it was typed, with or without `public:`."""
    if (name := given.casefold().removeprefix(PREFIX).strip()) not in PUBLIC_SETS:
        raise CtxbenchError(f"There is no public set `{name}`. The sets are {', '.join(PUBLIC_SETS)}.")
    return name


def set_path(name: str) -> Path:
    return sets_folder() / PUBLIC_SETS[name].path


def set_at(path: object) -> str | None:
    """The name of the set that a suite reads from this path, if it is one."""
    folder = sets_folder()
    return next((name for name, each in PUBLIC_SETS.items() if folder / each.path == path), None)


def require_fetched(paths: Iterable[object]) -> None:
    """Gives the command that fetches those of the paths that are public sets and are not there."""
    names = dict.fromkeys(filter(None, map(set_at, paths)))
    if missing := " ".join(name for name in names if not set_path(name).exists()):
        raise CtxbenchError(
            f"Public data is not on this machine. Run `ctxbench fetch {missing}`, "
            "with `--from FOLDER` if you have the files."
        )
