"""The hashes of a `code` suite's corpus, and of the prompts and tools that its models were really sent."""

import json
from collections import defaultdict

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.table import Table
from benchmark_assets.results.views import Connection, stream
from benchmark_tasks.data.files import digest, write_text

_FIRST_REQUESTS = """
    select a.strategy, a.context_sha256, arg_min(c.request, c.call_id) as request
    from stored.current a join calls c using (attempt_id, round)
    where a.suite = ? and c.stage = 'answer' group by a.strategy, a.context_sha256, a.attempt_id"""


def _one(hashes: set[str]) -> str:
    return min(hashes) if len(hashes) == 1 else digest(sorted(hashes))


def _sent(connection: Connection, suite: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in stream(connection, _FIRST_REQUESTS, suite):
        request, hashes = json.loads(row["request"]), found[row["strategy"]]
        for name, role in (("system_prompt", "system"), ("user_prompts", "user")):
            hashes[name].add(
                digest([each["content"] for each in request["messages"] if each["role"] == role])
            )
        hashes["tools"].add(digest(request.get("tools") or []))
    return {
        strategy: {f"{name}_sha256": _one(each) for name, each in hashes.items()}
        for strategy, hashes in sorted(found.items())
    }


def _shortened(hashes: dict[str, str]) -> dict[str, str]:
    return {key.removesuffix("_sha256").replace("_", " ").capitalize(): hashes[key][:12] for key in hashes}


def manifest_table(experiment: Experiment, connection: Connection, suite: str) -> Table:
    """The hashes by strategy. The whole manifest is written beside the report."""
    built, sent = experiment.home.suite(suite).manifest(), _sent(connection, suite)
    snapshot, name = built.snapshot, f"manifest-{suite}.json"
    manifest = {
        "head": snapshot.provenance["head"],
        "base": snapshot.provenance["base"],
        "corpus_sha256": snapshot.sha256,
        "tasks_sha256": built.tasks_sha256,
        "sandbox": not experiment.study.run_without_sandbox,
        "strategies": sent,
    }
    write_text(experiment.home.report / name, json.dumps(manifest, indent=2) + "\n")
    return Table.of(
        "Manifest",
        (({"Strategy": each}, _shortened({**sent[each], "corpus": snapshot.sha256})) for each in sent),
        "Hashes of the repository, and of what the recorded requests held. User prompts include any "
        f"guidance. They are in full in {name}.",
    )
