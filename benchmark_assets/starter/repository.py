"""The suite for a git repository."""

from pathlib import Path

from benchmark_assets.starter.draft import Draft, quoted, setting
from benchmark_assets.starter.suites import rehearse, start
from benchmark_tasks.code_suite.capture import commits_before
from benchmark_tasks.code_suite.suite import CodeSuite
from benchmark_tasks.errors import CtxbenchError

COMMITS_BACK = 10


def repository_draft(name: str, data: Path) -> Draft:
    suite = CodeSuite(kind="code", data=data)
    if suite.data.exists():  # the sample is made when it is read
        suite = suite.model_copy(update={"base": f"HEAD~{min(COMMITS_BACK, commits_before(suite.data))}"})
    capture = suite.capture()
    base, files = capture.provenance["base"][:12], sum(each.kind == "file" for each in capture.records)
    draft = start(name, "code", data)
    draft.lines += [
        setting(f"base: {quoted(base)}", f"{suite.base or 'HEAD~1'} today; changes are counted from here"),
        setting("tasks_per_behaviour: 4", "of each of five types"),
        f"strategies: [{', '.join(CodeSuite.default_strategies)}]",
    ]
    head = capture.provenance["head"][:12]
    draft.said.append(f"Read {data} as a git repository: {files:,} files at commit {head}.")
    try:
        draft.said += rehearse(suite, capture)
    except CtxbenchError as error:
        draft.open.append(str(error))
    return draft
