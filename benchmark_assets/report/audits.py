"""What the audits found, which rows are left out, and what could not be equal."""

from benchmark_assets.report.groups import axis_labels
from benchmark_assets.report.table import UNKNOWN, Table, counted, figure, if_any
from benchmark_assets.results.audits import AUDITS
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.errors import some

MOST_LISTED = 100

_AUDITS = (
    "Worked out from the recorded requests and replies. The counts are of attempts; one that gave an audit "
    "nothing to look at is in none of them."
)
_INVALID = (
    "These are kept in attempts.csv and among the prompts, and are in no rate, chart or comparison. Each "
    "line gives one of its reasons. Mend the cause, then use `ctxbench run --retry-failed`."
)
_UNEQUAL = (
    "Means over attempts that reached the model, invalid ones too. Tokens are by our count, in the first "
    "request, without the context. Other context: attempts for which another harness was given a different "
    "one, as a selector may choose anew. Overruled: what a program asked for, and did not get."
)
_OTHER_CONTEXT = """
    select cell, count(*) filter (contexts > 1) from (
        select cell, count(distinct context_sha256)
            over (partition by model, strategy, device, task_id, scale, repeat) as contexts
        from stored.current where suite = ?
    ) group by cell"""


def _title(audit: str) -> str:
    return audit.replace("_", " ")


class Audits:
    def __init__(self, connection: Connection, suite: str) -> None:
        self._connection, self._suite = connection, suite
        sql = "select count(*), count(*) filter (not valid) from stored.current where suite = ?"
        [[self.attempts, self.invalid]] = connection.execute(sql, [suite]).fetchall()
        sql = "from audits where suite = ? order by list_position(?, audit)"
        self._verdicts = rows(connection, sql, suite, list(AUDITS)) if self.attempts else []
        sql = """
            select cell, source, number, count(*) as attempts, mode(i.reason order by i.reason) as reason
            from stored.current join stored.invalid i using (attempt_id, finished_at)
            where suite = ? group by cell, source, number order by cell, source, number"""
        self._faults = rows(connection, sql, suite) if self.invalid else []

    @property
    def line(self) -> str:
        """A sentence that counts the audits' outcomes. Empty if there is nothing to audit."""
        parts = []
        for outcome in ("passed", "failed", "could not tell"):
            if names := [_title(each["audit"]) for each in self._verdicts if each["outcome"] == outcome]:
                parts.append(f"{len(names)} {outcome}" + f" ({', '.join(names)})" * (outcome != "passed"))
        return f"Audits of {self._suite}: {', '.join(parts)}." if parts else ""

    def alarms(self) -> list[str]:
        lines = []
        for verdict in (each for each in self._verdicts if each["outcome"] == "failed"):
            cells = some((each["cell"] for each in self._faults if each["source"] == verdict["audit"]), 2)
            where = f" for {counted(verdict['failed'], 'attempt')} in {cells}" * bool(cells)
            lines.append(f"The audit of {_title(verdict['audit'])} failed{where}. {verdict['reason']}")
        by_hand = {each["number"]: each["reason"] for each in self._faults if each["number"]}
        lines += [f"Invalidation {number}, by hand: {reason}" for number, reason in sorted(by_hand.items())]
        if self.invalid:
            lines.append(
                f"Invalid, and left out of every rate, chart and comparison: {self.invalid:,} of "
                f"{counted(self.attempts, 'attempt')}. `ctxbench run --retry-failed` runs them again."
            )
        return lines

    def _verdict_table(self) -> Table:
        listed = (
            {
                "Audit": _title(row["audit"]),
                "Outcome": row["outcome"],
                "Why": row["reason"] or AUDITS[row["audit"]],
                **{_title(name).capitalize(): row[name] for name in ("passed", "failed", "could_not_tell")},
            }
            for row in self._verdicts
        )
        return Table.listing("Audits", listed, 3, _AUDITS)

    def _invalid_table(self) -> Table:
        listed = (
            (
                {**axis_labels(each["cell"]), "Found": _title(each["source"]), "Reason": each["reason"]},
                {"Attempts": each["attempts"]},
            )
            for each in self._faults[:MOST_LISTED]
        )
        more = f" These are the first {MOST_LISTED} lines." * (len(self._faults) > MOST_LISTED)
        return Table.of("Invalid attempts", listed, _INVALID + more)

    def _unequal_table(self) -> Table:
        found = rows(self._connection, "from stored.conditions where suite = ? order by cell", self._suite)
        several = len({Cell.from_key(row["cell"]).harness for row in found}) > 1
        other = dict(self._connection.execute(_OTHER_CONTEXT, [self._suite]).fetchall()) if several else {}
        listed = []
        for row in found if self.attempts else ():
            count, limits = row["attempts"], dict.fromkeys([row["least_limit"], row["most_limit"]])
            figures = {
                "System prompt tokens": figure(row["system_tokens"] / count),
                "Calls": figure(row["calls"] / count, 1),
                "Held to a schema": f"{row['with_schema']:,} of {count:,}",
                "Reply limit": " to ".join(map(figure, limits)) or UNKNOWN,
                "Tool tokens": if_any(row["tool_tokens"] / count),
                "Without the task's instructions": if_any(row["without_instructions"]),
                "Other context": if_any(other.get(row["cell"])),
                "Overruled": ", ".join(row["overruled"]),
            }
            listed.append((axis_labels(row["cell"]), figures))
        return Table.of("What could not be equal", listed, _UNEQUAL)

    def tables(self) -> list[Table]:
        return [self._verdict_table(), self._invalid_table(), self._unequal_table()]
