"""The agent that files each conversation. All that it carries from one to the next is the notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchmark_assets.strategies.acting import Refused
from benchmark_assets.strategies.assisted import SelectorModel, filler
from benchmark_assets.strategies.prompting import prompt, room_beside
from benchmark_assets.strategies.prose.notes.calls import MOST_CALLS, SCHEMA, TOOLS, Call, calls_in
from benchmark_assets.strategies.prose.notes.folder import Folder
from benchmark_assets.strategies.text.fitting import batches, clip, cost, pieces
from benchmark_tasks.data.chat import Reply, Request, Stopped
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.data.replies import spoken

MOST_STEPS = 4

_READS = ("open", "list")
_LISTING = 500
_RESULTS = 1500
_SMALLEST_PART = 100
_TURN_TOKENS = 6
_WORDS_PER_OUTPUT_TOKEN = 0.4


@dataclass
class Log:
    conversations: int = 0
    without_notes: int = 0
    tool_calls: int = 0
    refused: int = 0
    broken_replies: int = 0


def _conversations(records: Iterable[Record]) -> Iterable[list[Record]]:
    turns = defaultdict(list)
    for record in records:
        turns[record.fields["conversation"]].append(record)
    return turns.values()


def _parts(turns: Sequence[Record], room: int) -> Iterator[str]:
    """Splits a conversation into parts that fit. The date heads each, so its turns leave it out."""
    lines = (
        f"{turn.name}, going on: {piece}" if at else piece
        for turn in turns
        for at, piece in enumerate(
            pieces(turn.text.removeprefix(f"{turns[0].updated} "), max(room - cost(turn.name) - 8, room // 2))
        )
    )
    return map("\n".join, batches(lines, cost, room))


class Writer:
    """Files conversations. Room is kept for the rules either way, so their absence changes nothing else."""

    def __init__(self, model: SelectorModel, filing_rules: bool) -> None:
        self.folder, self.log = Folder(), Log()
        self._model, self._changes = model, 0
        rules = prompt("notes_rules")
        task = prompt("notes_writer", words=int(model.max_output * _WORDS_PER_OUTPUT_TOKEN), most=MOST_CALLS)
        self._system = f"{task}\n\n{rules}" if filing_rules else task
        frame = prompt("notes_conversation", notes="", date="2000-01-01 00:00 (part 10 of 10)", turns="")
        self._free = free = room_beside("\n\n".join([task, rules, frame]), model.room) - _TURN_TOKENS
        self._listing, self._results = min(free // 8, _LISTING), min(free // 5, _RESULTS)
        self._again = cost(prompt("notes_results", results="")) + 2 * _TURN_TOKENS
        self._step = model.max_output + self._results + self._again
        self._part = free - self._listing - min(free * 2 // 5, (MOST_STEPS - 1) * self._step)

    def file_all(self, records: Iterable[Record]) -> None:
        for turns in _conversations(records):
            before, parts = self._changes, list(_parts(turns, self._part))
            day = "an unknown date" if turns[0].updated == UNDATED else turns[0].updated
            date = f"{day} {turns[0].fields.get('time', '')}".strip()
            for number, part in enumerate(parts, 1):
                which = f" (part {number} of {len(parts)})" * (len(parts) > 1)
                file = self._rehearse if self._model.rehearsed else self._file
                file(date + which, part)
            self.log.conversations += 1
            self.log.without_notes += self._changes == before

    def _opening(self, listing: str, date: str, part: str) -> list[dict[str, str]]:
        user = prompt("notes_conversation", notes=listing, date=date, turns=part)
        return [{"role": "system", "content": self._system}, {"role": "user", "content": user}]

    def _rehearse(self, date: str, part: str) -> None:
        """The longest calls that `_file` could make."""
        opening = self._opening(filler(self._listing), date, part)
        for step in range(MOST_STEPS):
            said = filler(min(step * self._step, self._free - self._listing - cost(part)))
            later = [{"role": "assistant", "content": said}] if step else []
            self._model.send(Request((*opening, *later), SCHEMA))

    def _send(self, messages: list[dict[str, str]]) -> Reply:
        try:
            return self._model.send(Request(tuple(messages), SCHEMA))
        except Stopped as stopped:
            # Only a resumed build replays its calls. One that failed would be paid for again from the start.
            raise Stopped(stopped.status, stopped.reason, stopped.status != "does_not_fit") from None

    def _file(self, date: str, part: str) -> None:
        listing = clip(self.folder.show("", self._listing), self._listing)
        messages, left = self._opening(listing, date, part), self._free - cost(listing) - cost(part)
        made: set[Call] = set()
        for step in range(MOST_STEPS):
            try:
                reply = self._send(messages)
            except Stopped as stopped:
                # By its own count a model can find a prompt too long that fits by ours.
                if stopped.status != "does_not_fit" or (not step and cost(part) < _SMALLEST_PART):
                    raise
                for half in () if step else pieces(part, cost(part) * 3 // 5):
                    self._file(date, half)
                return
            said = clip(spoken(reply.text).strip(), self._model.max_output) or "…"
            if {"role": "assistant", "content": said} in messages:
                return
            left -= cost(said) + self._again
            results = self._act(spoken(reply.text), made, first=not step)
            if not (results := clip(results, min(left, self._results))):
                return
            left -= cost(results)
            messages += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": prompt("notes_results", results=results)},
            ]

    def _act(self, reply: str, made: set[Call], first: bool) -> str:
        """What to tell the writer. Nothing ends its turn: it is done, or it only repeats itself."""
        calls, done = calls_in(reply)
        self.log.broken_replies += done is None
        new = [call for call in dict.fromkeys(calls) if call.tool in _READS or call not in made]
        made.update(new[:MOST_CALLS])
        before = self._changes
        results = [self._use(call) for call in new[:MOST_CALLS]]
        if len(new) > MOST_CALLS:
            results.append(f"Error: Only the first {MOST_CALLS} calls were made.")
        if done is None and (new or first):
            results.append(prompt("notes_broken"))
        return "" if done and self._changes - before == len(results) else "\n".join(results)

    def _use(self, call: Call) -> str:
        self.log.tool_calls += 1
        try:
            match call.tool:
                case "open" | "list":
                    return self.folder.show(call.path, self._results, listing=call.tool == "list")
                case "append":
                    result = self.folder.append(call.path, call.text)
                case "write":
                    result = self.folder.write(call.path, call.text)
                case "delete":
                    result = self.folder.delete(call.path)
                case _:
                    raise Refused(f"The tools are {', '.join(TOOLS)}.")
        except Refused as refusal:
            self.log.refused += 1
            return f"Error: {refusal}"
        self._changes += 1
        return result
