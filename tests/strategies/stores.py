"""Invented stores of each sort, and a selector that is a plain function."""

import json
import random
from datetime import date, datetime, timedelta

from benchmark_assets.strategies.assisted import SelectorModel
from benchmark_assets.strategies.loading import built_in
from benchmark_resources.models.endpoints.endpoint import estimated_tokens
from benchmark_tasks.data.chat import Reply
from benchmark_tasks.data.record import Record
from strategies.shop import RECORDS, write_store


def reading(time, **values):
    fields = {key: str(value) for key, value in values.items() if value is not None}
    shown = " | ".join([str(time), *(f"{key}: {value}" for key, value in fields.items())])
    return Record(str(time), "reading", str(time), str(time)[:10], fields, shown=shown)


def _weather():
    """2022 and 2023, without 5 and 6 July 2023, and with no `tmax` on the 15th."""
    rng = random.Random(1)
    for n in range(730):
        rain, high, low = rng.choice([0, 0, 0.12, 0.5]), rng.randint(50, 99), rng.randint(-9, 49)
        if n not in (550, 551):
            yield reading(
                date(2022, 1, 1) + timedelta(n), prcp=rain, tmax=None if n == 560 else high, tmin=low
            )


WEATHER = list(_weather())
SENSORS = [
    reading(datetime(2026, 1, 5, 13) + timedelta(seconds=10 * n), cpu_percent=n % 101, memory_mb=2000 + n)
    for n in range(700)
    if not 300 < n < 306
]
_TEXTS = [
    "The lighthouse was built in 1874 by Dr. Ada Kroll. Its tower is 41 metres tall. Keepers left in 1962.",
    "The lens was ground in Paris. Painters come each spring. The beam reaches 22 nautical miles.",
    "A storm destroyed the boathouse. Tom Reel rowed eleven sailors to safety. He received a silver medal.",
    "Visitors may land from May to September. Tickets cost 12 crowns. The ferry leaves at nine.",
]
PASSAGES = [Record(f"varn#{n}", "passage", "Varn", "", shown=text) for n, text in enumerate(_TEXTS)]
NEWS = [
    Record(f"item:{n}", "item", title, f"2025-03-0{n + 1}", {"text": text})
    for n, (title, text) in enumerate(
        zip(["Anniversary", "Open day", "Rescue", "Season"], _TEXTS, strict=True)
    )
]
HUGE = [Record("item:1", "item", "Tower log", "2025-03-01", {"text": "The tower stood firm. " * 600})]
SORTS = {
    "records": RECORDS,
    "news": NEWS,
    "series": WEATHER[:90],
    "passages": PASSAGES,
    "huge": HUGE,
    "empty": [],
}


class Selector:
    """Keeps what it was asked, and refuses a prompt that passes its room."""

    def __init__(self, script, room=900, max_output=256, budget=300):
        self.requests, self._script = [], script
        self.model = SelectorModel(self._send, room, max_output, budget)

    def _send(self, request):
        assert estimated_tokens(request) <= self.model.room
        self.requests.append(request)
        reply = self._script(request)
        return (
            reply
            if isinstance(reply, Reply)
            else Reply(reply if isinstance(reply, str) else json.dumps(reply))
        )

    @property
    def prompts(self):
        return [request.messages[-1]["content"] for request in self.requests]

    def opened(self, name, folder, records):
        return built_in("records", name).open(write_store(folder, records), folder, self.model)


def in_turn(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0)
