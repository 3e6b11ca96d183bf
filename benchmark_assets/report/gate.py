"""The gate's verdicts in words: for the terminal, as Markdown and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from benchmark_assets.report.table import Row, Table, counted, dollars, markdown_text, shortened
from benchmark_assets.results.gate.comparison import Broken
from benchmark_assets.results.gate.verdicts import Gate, Status, Verdict

MOST_NAMED = 10  # of a cell's questions, but for JUnit, which has them all
MOST_CHARACTERS = 200

_JUNIT_TAGS = {Status.FAILED: "failure", Status.INCONCLUSIVE: "error", Status.SKIPPED: "skipped"}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def _line(text: str) -> str:
    """One line, with escapes for what XML forbids or a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], " ".join(text.split()))


def _quoted(text: str) -> str:
    return f'"{shortened(_line(text), MOST_CHARACTERS)}"'


def _code(text: str) -> str:
    """A code span, in which Markdown finds no markup, link or mention."""
    text = shortened(_line(text), MOST_CHARACTERS) or '""'
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def headline(gate: Gate) -> str:
    counts = Counter(each.status for each in gate.verdicts)
    listed = ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status])
    return f"Check {gate.status}. Cells: {listed or 'none'}."


def _figures(verdict: Verdict) -> Row:
    pair, now = verdict.comparison, verdict.now
    return {
        "Paired tasks": pair.tasks if pair else "",
        "Before": pair.before.value if pair else "",
        "Now": pair.now.value if pair else str(verdict.accuracy or ""),
        "Change": str(pair.difference) if pair else "",
        "Median s": f"{now.latency:.3g}" if now and now.latency is not None else "",
        "USD": dollars(now.usd) if now and now.usd else "",
    }


def table(gate: Gate) -> Table:
    named = (
        ({"Suite": each.subject.suite, "Cell": each.subject.name, "Verdict": each.status}, _figures(each))
        for each in gate.verdicts
    )
    return Table.of("", named)


def _described(broken: Broken, quote: Callable[[str], str]) -> str:
    task = broken.task
    said = {"expected": ", ".join(task.answer) or None, "before": broken.said_before, "now": broken.said_now}
    parts = [f"{label} {quote(text)}" for label, text in said.items() if text is not None]
    if broken.trials > 1:
        parts.append(
            f"right in {broken.right_now} of {broken.trials} trials, down from {broken.right_before}"
        )
    return "; ".join([f"{quote(task.question)} (task {quote(task.id)})", *parts])


def questions(
    verdict: Verdict, quote: Callable[[str], str] = _quoted, most: int | None = MOST_NAMED
) -> list[str]:
    """The questions that broke, under a line that counts them. It is empty if none did."""
    if not (broken := verdict.comparison.broken if verdict.comparison else ()):
        return []
    shown = broken[:most]
    rest = f" The first {most} follow, and --junit lists all." if len(shown) < len(broken) else ""
    return [
        f"{counted(len(broken), 'question')} broke.{rest}",
        *(f"- {_described(each, quote)}" for each in shown),
    ]


def noteworthy(gate: Gate) -> list[Verdict]:
    """The verdicts that have more to say than their row does, gravest first."""
    telling = (each for each in gate.verdicts if each.reasons or (each.comparison and each.comparison.broken))
    return sorted(telling, key=lambda each: list(Status).index(each.status))


def _text(words: str) -> str:
    return markdown_text(_line(words))


def _markdown_lines(gate: Gate) -> Iterator[str]:
    yield f"## {headline(gate)}"
    for doubt in gate.doubts:
        yield from ("", _text(doubt))
    if (figures := table(gate)).rows:
        rule = ["---" if at < figures.labels else "--:" for at in range(len(figures.header))]
        yield ""
        yield from (f"| {' | '.join(map(_text, row))} |" for row in (figures.header, rule, *figures.rows))
    for each in noteworthy(gate):
        yield from ("", f"### {_text(each.subject.suite)}: {_text(each.subject.name)} {each.status}", "")
        broke = questions(each, _code)
        yield " ".join([*map(_text, each.reasons), *broke[:1]])
        if broke:
            yield from ("", *broke[1:])


def as_markdown(gate: Gate) -> str:
    return "".join(f"{line}\n" for line in _markdown_lines(gate))


def _count_cases(element: ElementTree.Element) -> None:
    counted_tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for name, tag in counted_tags.items():
        element.set(name, str(len(element.findall(f".//{tag}"))))


def as_junit(gate: Gate) -> str:
    """A test case for each cell, and one for each doubt about the whole check."""
    root = ElementTree.Element("testsuites", name="ctxbench check")
    suite = ElementTree.SubElement(root, "testsuite", name="ctxbench check")
    for number, doubt in enumerate(gate.doubts, 1):
        case = ElementTree.SubElement(suite, "testcase", classname="ctxbench", name=f"results {number}")
        ElementTree.SubElement(case, "error", message=_line(doubt)).text = _line(doubt)
    for each in gate.verdicts:
        names = {"classname": _line(each.subject.suite), "name": _line(each.subject.name)}
        case = ElementTree.SubElement(suite, "testcase", names)
        message = _line(" ".join([*each.reasons, *gate.stale.get(each.subject.suite, ())]))
        figures = "; ".join(
            f"{name}: {value:.2f}" if isinstance(value, float) else f"{name}: {value}"
            for name, value in _figures(each).items()
            if value != ""
        )
        tag = _JUNIT_TAGS.get(each.status)
        body = ElementTree.SubElement(case, tag or "system-out", {"message": message} if tag else {})
        body.text = "\n".join(filter(None, [message, figures, *questions(each, most=None)]))
    _count_cases(root)
    _count_cases(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
