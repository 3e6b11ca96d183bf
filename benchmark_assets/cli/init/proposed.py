"""The suite that a kind proposes for data that it recognises."""

from benchmark_assets.cli.init.draft import Draft, quoted, setting
from benchmark_assets.cli.init.given import Given, rehearse
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.kinds import part_of
from benchmark_tasks.suites.proposal import Proposal


def proposed_draft(kind: str, given: Given) -> Draft:
    proposal: Proposal = part_of(kind, "proposal:propose")({"kind": kind, **given.settings})
    draft = given.start_generated(kind)
    for key, value, remark in proposal.settings:
        draft.lines.append(setting(f"{key}: {quoted(value) if isinstance(value, str) else value}", remark))
    draft.said.append(proposal.said)
    try:
        rehearse(proposal.suite, proposal.capture, draft)
    except CtxbenchError as error:
        draft.open.append(str(error))
    return draft
