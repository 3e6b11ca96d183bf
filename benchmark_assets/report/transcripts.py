"""Each attempt's prompt and reply, in pages that a browser can hold."""

import json
from collections.abc import Iterator
from typing import Any

from benchmark_assets.results.views import Connection, stream

PAGE_ATTEMPTS = 500
PAGE_CHARACTERS = 3_000_000

Transcript = dict[str, Any]

_OF_A_CELL = """
    select a.suite, a.cell, a.scale, a.task_id, a.repeat, a.question, a.expected, a.rubric, a.reply,
        a.correct, a.status, a.reason, a.fault, a.recall, a.tokens_injected, a.seconds, a.trace_id,
        a.invalid_reason, a.answered_by, a.route,
        a.right_without_context, a.judge, a.judge_agreement, a.judge_reliable, v.verdict, c.calls
    from stored.planned_answers p join attempts a on a.grade_id = p.id
    left join (
        select attempt_id, round, list({'stage': stage, 'request': request, 'reply': reply} order by call_id)
            as calls
        from calls where suite = $1 and cell = $2 group by all
    ) c on c.attempt_id = a.attempt_id and c.round = a.round
    left join (
        select owner, arg_min(reply, call_id) as verdict from calls where stage = 'judge' group by all
    ) v on v.owner = a.verdict_id
    where p.suite = $1 and p.key = $2 order by p.position"""


def _with_calls(attempt: Transcript) -> tuple[Transcript, int]:
    """Adds an attempt's messages, and gives their size. A retried request shows once, with its last reply."""
    calls = {(call["stage"], call["request"]): call["reply"] for call in attempt.pop("calls") or ()}
    attempt |= {"messages": [], "selections": []}
    for (stage, request), reply in calls.items():
        messages = json.loads(request)["messages"]
        if stage == "answer":
            attempt["messages"] = messages
        else:
            attempt["selections"].append({"messages": messages, "reply": reply})
    texts = (*(request for _, request in calls), *calls.values(), attempt["verdict"])
    return attempt, sum(len(text or "") for text in texts)


def pages(connection: Connection) -> Iterator[tuple[list[Transcript], bool]]:
    """Each page, and whether another follows. There is always a first."""
    cells = connection.execute("select distinct suite, rank, key from stored.planned_answers order by all")
    page: list[Transcript] = []
    size = 0
    for suite, _, cell in cells.fetchall():
        for attempt in stream(connection, _OF_A_CELL, suite, cell):
            if len(page) == PAGE_ATTEMPTS or size > PAGE_CHARACTERS:
                yield page, True
                page, size = [], 0
            transcript, characters = _with_calls(attempt)
            size += characters
            page.append(transcript)
    yield page, False
