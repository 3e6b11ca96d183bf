"""What fits on which device, how its limits were held, and what an answer cost there."""

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import Group, place
from benchmark_assets.report.table import Table, counted, figure, if_any
from benchmark_partitions.cells import Cell
from benchmark_resources.devices.limiter import NOT_ENFORCED
from benchmark_tasks.data.errors import some

FITS = "What fits where"

_FITS = (
    "With the peak memory of the attempts that got a reply. `ram` and `context_window` name the limit that "
    "the others went over, and each attempt's row has its reason. Errors and budget stops are left out."
)
_DEVICES = (
    "A device is a set of limits on the hardware named here. No other processor is emulated, so a slower one "
    "with the same limits takes longer."
)
_TRADE = "Time and memory are over the attempts that got a reply. Accuracy is over all of them."
_SERVERS = {
    "embedded": "embedded: limited and measured",
    "named": "started by you: measured, not limited",
    "remote": "remote: only the local side is limited and measured",
}
_CAUTIONS = {
    "remote": "For {} only the local side is limited and measured. The model's own memory and CPU time are "
    "in no figure. If its server runs on this machine, name it in `process`.",
    "named": "The server of {} is measured, but held to no limit, since ctxbench did not start it.",
}
_FIT_FIGURES = """count(*) filter (status = 'does_not_fit') as unfit,
    count(*) filter (status not in ('error', 'budget_stop')) as told, count(*) filter (busy) as flagged,
    list(distinct exceeded order by exceeded) filter (exceeded is not null) as limits,
    max(ram_limit_mb) as ram"""


def size(megabytes: int | None) -> str:
    if megabytes is None:
        return ""
    return f"{megabytes:,} MB" if megabytes % 512 or megabytes < 1024 else f"{megabytes / 1024:,.10g} GB"


def _verdict(group: Group, fit: Group) -> str:
    fitted, limits = fit["told"] - fit["unfit"], " and ".join(fit["limits"] or ())
    if not fitted:
        return f"no: {limits}" if fit["unfit"] else "unknown"
    peak = "" if group["memory"] is None else f", {figure(group['memory'])} MB"
    if fit["ram"] and (group["memory"] or 0) > fit["ram"]:
        return f"over ram with its server{peak}"
    return f"{fitted:,} of {fit['told']:,}{peak}: {limits}" if fit["unfit"] else f"yes{peak}"


class Devices:
    """The tables on devices, which are `compared` if there are several, or one limits cores or memory."""

    def __init__(self, answers: Answers) -> None:
        self.answers, results = answers, answers.results
        self._fit = results.by(_FIT_FIGURES)
        sql = f"""
            select device, machine, hardware, cores_limit, ram_limit_mb, context_window, enforcement,
                model_server, list(distinct model order by model) as models
            from {results.source} where p.suite = ? and hardware is not null
            group by 1, 2, 3, 4, 5, 6, 7, 8 order by min(p.rank), enforcement, hardware"""
        self._places = results.rows(sql)
        self._limited = [row for row in self._places if row["cores_limit"] or row["ram_limit_mb"]]
        self.compared = bool(self._limited) or len({row["device"] for row in self._places}) > 1

    def cautions(self) -> list[str]:
        lines = [
            f"On `{row['device']}`, `{limit}` is {way}."
            for row in self._limited
            for limit, _, way in (part.partition(": ") for part in row["enforcement"].split("; "))
            if way.startswith(NOT_ENFORCED)
        ]
        for kind, caution in _CAUTIONS.items():
            models = {name for row in self._limited if row["model_server"] == kind for name in row["models"]}
            lines += [caution.format(some(f"`{name}`" for name in sorted(models)))] * bool(models)
        if busy := sum(fit["flagged"] for fit in self._fit.values()):
            lines.append(
                f"The machine was busy with other work during {counted(busy, 'attempt')}, so their times are "
                "too long. The column `busy` marks them."
            )
        return list(dict.fromkeys(lines))

    def fits(self) -> Table:
        def verdicts(row: list[Group]) -> dict[str, str]:
            return {Cell.from_key(each["key"]).device: _verdict(each, self._fit[place(each)]) for each in row}

        listed = ((labels, verdicts(groups)) for labels, groups in self.answers.pivoted("Device"))
        return Table.of(FITS, listed if self.compared else (), _FITS)

    def trade(self) -> Table:
        figures = {
            place(group): {
                "Accuracy (95%)": str(self.answers.scores[place(group)]),
                "Median s": group["median"],
                "Peak MB": figure(group["memory"]),
                "Timed": group["timed"],
                "While busy": if_any(self._fit[place(group)]["flagged"]),
            }
            for _, group, _ in (self.answers.timed() if self.compared else ())
        }
        return self.answers.table("Accuracy against latency and memory", figures, _TRADE)

    def limits(self) -> Table:
        listed = (
            {
                "Device": row["device"],
                "Machine": row["machine"] or "this one",
                "Hardware": row["hardware"],
                "Cores": row["cores_limit"] or "all",
                "RAM": size(row["ram_limit_mb"]) or "all",
                "Window": row["context_window"],
                "Enforced by": row["enforcement"],
                "Models": some(row["models"]),
                "Server": _SERVERS.get(row["model_server"], "none"),
            }
            for row in self._places
        )
        return Table.of("Devices", ((row, {}) for row in listed), _DEVICES)
