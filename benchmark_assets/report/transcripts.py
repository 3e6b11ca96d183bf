"""Each attempt's prompt and reply, in pages that a browser can hold."""

import json
from collections.abc import Iterator
from typing import Any

from benchmark_assets.results.views import Connection, stream

PAGE_ATTEMPTS = 500
PAGE_CHARACTERS = 3_000_000

Transcript = dict[str, Any]

_OF_A_CELL = """
    select a.suite, a.cell, a.scale, a.task_id, a.repeat, a.question, a.expected, a.reply, a.correct,
        a.status, a.reason, a.fault, a.recall, a.tokens_injected, a.seconds, a.trace_id, c.request
    from stored.planned_answers p join stored.grades a on a.grade_id = p.id
    left join (
        select attempt_id, round, arg_max(request, call_id) as request
        from calls where suite = $1 and cell = $2 group by all
    ) c on c.attempt_id = a.attempt_id and c.round = a.round
    where p.suite = $1 and p.key = $2 order by p.position"""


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
            request = attempt.pop("request")
            size += len(request or "") + len(attempt["reply"] or "")
            page.append({**attempt, "messages": json.loads(request)["messages"] if request else []})
    yield page, False
