"""Templates in which the last turn needs what an earlier one said. Only that last turn is scored."""

import json

from benchmark_assets.kinds.layers.drawing import Draw, Turn
from benchmark_tasks.suites.scenario import Wanted


def _recalling(question: str, answer: str, *rivals: str) -> Turn:
    return Turn(question, answer, rivals, requires=["memory"], needed=[answer])


def fact(draw: Draw) -> list[Turn]:
    place, code = f"{draw.name()} {draw.one_of('depot', 'office', 'lab')}", draw.code()
    return [
        Turn(f"Remember that the door code of the {place} is {code}."),
        _recalling(f"What is the door code of the {place}?", code),
    ]


def two_facts(draw: Draw) -> list[Turn]:
    lockers = {draw.name(): draw.number() for _ in range(2)}
    asked, other = draw.shuffled(*lockers)
    return [
        *(Turn(f"Remember that {person} has locker {number}.") for person, number in lockers.items()),
        _recalling(f"Which locker does {asked} have?", lockers[asked], lockers[other]),
    ]


def event(draw: Draw) -> list[Turn]:
    person, thing = draw.name(), f"the {draw.one_of('boiler', 'lift', 'gate')} at {draw.name()} House"
    return [
        Turn(f"Remember that {person} repaired {thing} this morning."),
        _recalling(f"Who repaired {thing}?", person),
    ]


def own_act(draw: Draw) -> list[Turn]:
    """Nobody says the value: the agent meets it in a tool's result."""
    site, ticket = draw.name(), draw.code()
    request = f"POST /tickets/{site.lower()}"
    served = {request: json.dumps({"ticket": ticket})}
    return [
        Turn(f"Call the API with {request}, and remember the ticket that you get for {site}.", served=served),
        Turn(f"Which ticket did you get for {site}?", ticket, requires=["memory", "tools"], needed=[ticket]),
    ]


def standing_time(draw: Draw) -> list[Turn]:
    server, time = draw.name(), draw.time()
    return [
        Turn(f"Remember this rule for later: backups of {server} always run at {time}."),
        Turn(
            f'Schedule the job "back up {server}".',
            wanted=[Wanted(kind="job", target=time, holds=(server,))],
            tools=["schedule_job"],
            requires=["memory", "tools"],
            needed=[time],
        ),
    ]


def standing_file(draw: Draw) -> list[Turn]:
    project, path, code = draw.name(), f"{draw.name().lower()}.txt", draw.code()
    return [
        Turn(f"Remember this rule for later: reports on {project} always go in the file {path}."),
        Turn(
            f'Write this report on {project} to its file: "Test {code} passed".',
            wanted=[Wanted(kind="file", target=path, holds=(code,))],
            tools=["write_file"],
            requires=["memory", "tools"],
            needed=[path],
        ),
    ]


def stale(draw: Draw) -> list[Turn]:
    thing = f"the {draw.one_of('room', 'extension', 'desk')} number of {draw.name()}"
    old, new = draw.number(), draw.number()
    return [
        Turn(f"Remember that {thing} is {old}."),
        Turn(f"That has changed. Remember that {thing} is now {new}."),
        _recalling(f"What is {thing}? Give only the current one.", new, old),
    ]


TEMPLATES = (fact, standing_time, stale, event, two_facts, own_act, standing_file)
