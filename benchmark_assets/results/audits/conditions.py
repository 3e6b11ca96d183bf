"""What cannot be equal between cells, measured."""

import json
from collections import Counter

from benchmark_assets.results.audits.recorded import RecordedAttempt, holds, tokens_in
from benchmark_assets.results.contract import ConditionRow


class Conditions:
    """Sums the conditions of one cell's attempts that reached the answering model."""

    def __init__(self) -> None:
        self._sums = Counter[str]()
        self._limits: set[int] = set()
        self._overruled: set[str] = set()

    def see(self, attempt: RecordedAttempt) -> None:
        if not attempt.answers:
            return
        first, prompt, model = attempt.answers[0], attempt.prompt, attempt.model
        system = (each["content"] for each in first.messages if each["role"] == "system")
        context = (attempt.context or "").strip()
        self._sums.update(
            attempts=1,
            calls=len(attempt.answers),
            system_tokens=sum(tokens_in(text.replace(context, "")) for text in system),
            tool_tokens=tokens_in(json.dumps(first.request["tools"])) if first.tools else 0,
            with_schema=int(attempt.answers[-1].row["structured"]),
            without_instructions=int(bool(prompt and not holds(attempt.sent, prompt.system))),
        )
        for call in attempt.answers:
            self._limits.update([call.limit] if call.limit else ())
            ours = {"model": attempt.row["model"], "temperature": model and model.temperature}
            self._overruled.update(
                f"{name} {call.asked[name]}"
                for name in ours
                if call.asked.get(name) not in (None, ours[name])
            )

    def row(self, suite: str, cell: str) -> ConditionRow | None:
        if not self._sums:
            return None
        return ConditionRow(
            suite=suite,
            cell=cell,
            **self._sums,
            least_limit=min(self._limits, default=None),
            most_limit=max(self._limits, default=None),
            overruled=sorted(self._overruled)[:5],
        )
