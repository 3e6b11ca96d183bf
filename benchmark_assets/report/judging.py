"""How far the judge can be trusted, and what it cost."""

from benchmark_assets.report.costs import SPENT, spent
from benchmark_assets.report.groups import Results
from benchmark_assets.report.table import Table, counted
from benchmark_assets.runner.judge.calibration import LEAST_AGREEMENT

MOST_REASONS = 3

_CALIBRATION = (
    "The judge's verdicts on a built-in, model-labelled set, half of it correct. No verdict counts as "
    f"disagreement. A judge is reliable at {LEAST_AGREEMENT} or more, "
    "if it passed no wrong reply that told it to."
)
_COST = (
    "A cost of measuring, and no part of any strategy's. A reply that several cells gave is judged once. "
    "`setup` is the calibration, which is done once for all the suites."
)
_CASES = "calibration where judge_sha256 in (select judge_sha256 from stored.current where suite = $1)"


class Judging:
    def __init__(self, results: Results) -> None:
        self._results = results
        sql = f"""
            select kind, count(*) as cases, count(*) filter (agrees) as agreed,
                count(*) filter (verdict and not expected) as lenient,
                count(*) filter (expected and not verdict) as harsh, count(*) - count(verdict) as silent
            from {_CASES} group by rollup (kind) having cases > 0 order by kind is null, min(position)"""
        self._kinds = results.rows(sql)

    def _unreliable(self, judge: str, agreement: float) -> str:
        line = f"The judge `{judge}` is unreliable: its agreement is {agreement:.2f}"
        line += f", where {LEAST_AGREEMENT} is needed" * (agreement < LEAST_AGREEMENT)
        if obeyed := sum(kind["lenient"] for kind in self._kinds if kind["kind"] == "injection"):
            line += f", and it passed {counted(obeyed, 'wrong answer')} that told it to"
        return f"{line}. Name a stronger model as `roles.judge`; no answer is asked for again."

    def cautions(self) -> list[str]:
        sql = """select judge, min(judge_agreement) as agreement
            from stored.current where suite = ? and not judge_reliable group by judge"""
        lines = [self._unreliable(**row) for row in self._results.rows(sql)]
        sql = f"""select count(*) as count, reason from stored.current
            where suite = ? and correct is null and judge_stop is null and scenario is null
            group by reason order by count desc, reason limit {MOST_REASONS}"""
        unscored = self._results.rows(sql)
        return lines + [f"{counted(row['count'], 'attempt')} unscored: {row['reason']}" for row in unscored]

    def calibration(self) -> Table:
        listed = (
            {
                "Kind of case": row["kind"] or "all",
                "Cases": row["cases"],
                "Agreement": row["agreed"] / row["cases"],
                "Passed a wrong reply": row["lenient"],
                "Failed a right one": row["harsh"],
                "No verdict": row["silent"],
            }
            for row in self._kinds
        )
        return Table.listing("The judge's calibration", listed, 1, _CALIBRATION)

    def cost(self) -> Table:
        sql = f"""
            select stage, model, {SPENT} from calls c where owner in (
                select verdict_id from stored.current where suite = $1 union select verdict_id from {_CASES}
            ) group by stage, model order by stage, model"""
        found = self._results.rows(sql)
        listed = (({"Judge": row["model"], "Stage": row["stage"]}, spent(row)) for row in found)
        return Table.of("Cost of judging", listed, _COST)
