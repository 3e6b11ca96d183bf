"""The suite for a git repository."""

from benchmark_assets.cli.init.draft import Draft, quoted, setting
from benchmark_assets.cli.init.given import Given, rehearse
from benchmark_assets.kinds.code.capture import commits_before
from benchmark_assets.kinds.code.suite import CodeSuite
from benchmark_tasks.data.errors import CtxbenchError

COMMITS_BACK = 10


def repository_draft(given: Given) -> Draft:
    suite = CodeSuite(kind="code", **given.settings)
    if suite.data.exists():  # the sample is made when it is read
        suite = suite.model_copy(update={"base": f"HEAD~{min(COMMITS_BACK, commits_before(suite.data))}"})
    capture = suite.capture()
    base, files = capture.provenance["base"][:12], sum(each.kind == "file" for each in capture.records)
    draft = given.start_generated("code")
    draft.lines += [
        setting(f"base: {quoted(base)}", f"{suite.base or 'HEAD~1'} today; changes are counted from here"),
        setting("tasks_per_behaviour: 4", "of each of five types"),
    ]
    head = capture.provenance["head"][:12]
    draft.said.append(f"Read {given.data} as a git repository: {files:,} files at commit {head}.")
    try:
        rehearse(suite, capture, draft)
    except CtxbenchError as error:
        draft.open.append(str(error))
    return draft
