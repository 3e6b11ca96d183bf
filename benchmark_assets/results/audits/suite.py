"""Runs the eight audits over a suite's current attempts, and keeps what they find."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from filelock import FileLock

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.results.audits import AUDITS
from benchmark_assets.results.audits.accounting import accounting, ownerless
from benchmark_assets.results.audits.attempt_log import AttemptLog
from benchmark_assets.results.audits.conditions import Conditions
from benchmark_assets.results.audits.delivery import delivery, read_whole
from benchmark_assets.results.audits.distinct import Distinct
from benchmark_assets.results.audits.finding import Finding, worst
from benchmark_assets.results.audits.identity import answered_as_asked, identity
from benchmark_assets.results.audits.isolation import EVERYTHING_SAID, Isolation
from benchmark_assets.results.audits.nothing_extra import NothingExtra
from benchmark_assets.results.audits.parity import Parity
from benchmark_assets.results.audits.tools import tools
from benchmark_assets.results.contract import AuditRow, ConditionRow, FaultRow
from benchmark_assets.results.parquet import Row, read_rows, write_rows
from benchmark_assets.results.views import Connection, results_of, stream
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.files import digest

_NOTHING_TO_SEE = {
    "nothing_extra": "No attempt under `none` reached a model.",
    "distinct_conditions": "No task has replies under two strategies.",
}
_SHARED = "select history from stored.current where suite = ? group by history having count(*) > 1"
_STATE = """select count(*), bit_xor(hash(grade_id, finished_at, verdict_id, correct))::text
    from stored.current where suite = ?"""


class _SuiteAudit:
    """One run of the audits. Each keeps its worst finding of each attempt, by its place in `attempts`."""

    def __init__(self, experiment: Experiment, connection: Connection, suite: str) -> None:
        self._experiment, self._connection, self._suite = experiment, connection, suite
        self.attempts: list[tuple[str, int, str]] = []
        self.found: dict[str, dict[int, Finding]] = {name: {} for name in AUDITS}
        self.conditions: list[ConditionRow] = []

    def _keep(self, audit: str, key: int, finding: Finding | None) -> None:
        if finding := worst([self.found[audit].get(key), finding]):
            self.found[audit][key] = finding

    def _of_shared_calls(self, log: AttemptLog) -> Mapping[str, dict[str, Finding | None]]:
        found: dict[str, dict[str, Finding | None]] = defaultdict(dict)
        for call in log.shared_calls():
            model, kept = self._experiment.study.every_model.get(call.row["model"]), found[call.row["owner"]]
            kept["delivery"] = worst([kept.get("delivery"), read_whole(call)])
            kept["identity"] = worst([kept.get("identity"), answered_as_asked(call, model)])
        return found

    def run(self) -> None:
        study, suite, connection = self._experiment.study, self._suite, self._connection
        log = AttemptLog(self._experiment, connection, suite)
        shared = {history for [history] in connection.execute(_SHARED, [suite]).fetchall()}
        extra, isolation = NothingExtra(log.stores), Isolation(shared, log.context)
        distinct, parity = Distinct(), Parity(self._experiment.retrieved(suite))
        inherited, selector = self._of_shared_calls(log), study.every_model[study.role("selector")]
        granted: dict[str, set[str]] = defaultdict(set)
        for cell in log.cells():
            conditions = Conditions()
            for attempt in log.attempts(cell):
                row, key = attempt.row, len(self.attempts)
                self.attempts.append((row["attempt_id"], row["round"], row["finished_at"]))
                self._keep("delivery", key, delivery(attempt))
                self._keep("nothing_extra", key, extra.see(key, attempt))
                self._keep("tools", key, tools(attempt, granted.get(row["history"], set())))
                self._keep("isolation", key, isolation.see(key, attempt))
                self._keep("identity", key, identity(attempt, selector))
                self._keep("parity", key, parity.see(key, attempt))
                self._keep("accounting", key, accounting(attempt))
                distinct.see(key, attempt)
                conditions.see(attempt)
                if row["history"] in shared:
                    granted[row["history"]].update(row["tools"] or ())
                reached = attempt.answers or attempt.by_strategy
                for owner in (row["preparation_id"], row["verdict_id"]) if reached else ():
                    for audit, finding in inherited.get(owner, {}).items():
                        self._keep(audit, key, finding)
            self.conditions += filter(None, [conditions.row(suite, cell)])
        across = {
            "nothing_extra": extra.findings(),
            "isolation": isolation.findings(lambda: stream(connection, EVERYTHING_SAID)),
            "distinct_conditions": distinct.findings(),
            "parity": parity.findings(),
        }
        for audit, findings in across.items():
            for key, finding in findings:
                self._keep(audit, key, finding)

    def faults(self, earlier: Iterable[Row]) -> Iterator[Row]:
        """A row for each failure. An attempt that is no longer current keeps those found while it was."""
        seen = set(self.attempts)
        yield from (
            row for row in earlier if (row["attempt_id"], row["round"], row["finished_at"]) not in seen
        )
        for audit, findings in self.found.items():
            for key, finding in findings.items():
                if finding.outcome == "failed":
                    attempt_id, round, ended = self.attempts[key]
                    yield vars(FaultRow(attempt_id, round, ended, source=audit, reason=finding.reason))

    def verdict(self, audit: str, of_no_attempt: Finding | None, sha256: str) -> AuditRow:
        """An audit's outcome. It passes only if it could tell for every attempt that it looked at."""
        findings = Counter(self.found[audit].values())
        counts = Counter(finding.outcome for finding in findings.elements())
        nothing = Finding("could not tell", _NOTHING_TO_SEE.get(audit, "No attempt reached a model."))
        overall = worst([of_no_attempt, *(finding for finding, _ in findings.most_common())]) or nothing
        return AuditRow(
            suite=self._suite,
            audit=audit,
            outcome=overall.outcome,
            reason=overall.reason or None,
            passed=counts["passed"],
            failed=counts["failed"],
            could_not_tell=counts["could not tell"],
            audited_sha256=sha256,
        )


def audit_suite(experiment: Experiment, suite: str) -> list[Row]:
    """Each audit's verdict. The work is done again only if the attempts or the audits have changed."""
    home = experiment.home
    file = home.partition("audits", suite, "all")
    with FileLock(home.path / "audits.lock"), results_of(home) as connection:
        strays = ownerless(connection, suite)
        state = connection.execute(_STATE, [suite]).fetchall()
        sha256 = digest([state, strays and strays.reason, source_digest()])
        if {row["audited_sha256"] for row in read_rows(file)} != {sha256}:
            audit = _SuiteAudit(experiment, connection, suite)
            audit.run()
            verdicts = (
                audit.verdict(name, strays if name == "accounting" else None, sha256) for name in AUDITS
            )
            faults = home.partition("faults", suite, "all")
            write_rows(faults, FaultRow, audit.faults(read_rows(faults)))
            write_rows(home.partition("conditions", suite, "all"), ConditionRow, map(vars, audit.conditions))
            write_rows(file, AuditRow, map(vars, verdicts))
        return list(read_rows(file))
