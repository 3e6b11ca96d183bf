"""Templates that call for a tool. Only the arithmetic can be done without one."""

import json

from benchmark_assets.kinds.layers.drawing import Draw, Turn
from benchmark_tasks.suites.scenario import Wanted

ROWS = 6


def _table(draw: Draw, question: str, operation: str) -> list[Turn]:
    asked, other = draw.shuffled("units", "cost", "weight")[:2]
    rows = [(draw.number(), draw.number()) for _ in range(ROWS)]
    path, lines = f"{draw.name().lower()}.csv", [f"{asked},{other}", *map(",".join, rows)]
    ours, theirs = ([int(row[at]) for row in rows] for at in (0, 1))
    if operation == "sum":
        answer, rivals = sum(ours), {sum(theirs)}
    else:
        answer, rivals = max(ours), {*ours, *theirs}
    return [
        Turn(
            question.format(column=asked, path=path),
            str(answer),
            [str(each) for each in sorted(rivals - {answer})],
            files={path: "\n".join(lines) + "\n"},
            tools=["calculate"],
            requires=["text"],
            needed=lines[1:],
        )
    ]


def total(draw: Draw) -> list[Turn]:
    return _table(draw, "What is the sum of the {column} column in {path}?", "sum")


def highest(draw: Draw) -> list[Turn]:
    return _table(draw, "What is the highest value of the {column} column in {path}?", "max")


def write(draw: Draw) -> list[Turn]:
    path, code = f"{draw.name().lower()}.txt", draw.code()
    say = f'Write "{draw.one_of("Parcel", "Order", "Sample")} {code} has arrived" to the file {path}.'
    return [
        Turn(
            say,
            wanted=[Wanted(kind="file", target=path, holds=(code,))],
            tools=["write_file"],
            requires=["tools"],
        )
    ]


def fetch(draw: Draw) -> list[Turn]:
    item, stock = draw.code(), draw.number()
    request = f"GET /stock/{item}"
    return [
        Turn(
            f"Call the API with {request}. How many are in stock?",
            stock,
            wanted=[Wanted(kind="api", target=request)],
            served={request: json.dumps({"in_stock": int(stock)})},
            tools=["call_api"],
            requires=["tools"],
            needed=[stock],
        )
    ]


def post(draw: Draw) -> list[Turn]:
    item, request = draw.code(), f"POST /{draw.one_of('orders', 'repairs', 'returns')}"
    return [
        Turn(
            f"Call the API with {request}, and send the item {item} as the body.",
            wanted=[Wanted(kind="api", target=request, holds=(item,))],
            served={request: '{"accepted": true}'},
            tools=["call_api"],
            requires=["tools"],
        )
    ]


def schedule(draw: Draw) -> list[Turn]:
    server, time = draw.name(), draw.time()
    say = f'Schedule the job "{draw.one_of("restart", "back up", "update")} {server}" for {time}.'
    wanted = [Wanted(kind="job", target=time, holds=(server,))]
    return [Turn(say, wanted=wanted, tools=["schedule_job"], requires=["tools"])]


TEMPLATES = (total, write, fetch, schedule, highest, post)
