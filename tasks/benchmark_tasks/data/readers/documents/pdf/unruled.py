"""Tables that only their alignment shows. A line that fits no columns is left alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from benchmark_tasks.data.readers.documents.pdf.phrases import gap, overlaps, phrases_of, span_of
from benchmark_tasks.data.readers.documents.pdf.rows import Cells, rows_of
from benchmark_tasks.data.readers.documents.pdf.words import Drawn, Span, Table, Word, Words, text_of
from benchmark_tasks.data.readers.documents.table import is_figure

# In ems: further down than this, a line is not the next row.
_ROW_STEP = 4
_MOST_LINES_IN_A_CELL = 12
_NUMBERING = re.compile(r"\d+(?:\.\d+)*\.?|o")

Phrases = Sequence[Words]


def is_row(phrases: Phrases) -> bool:
    """Whether the line is a table's row. As against a numbered heading, whose number stands apart too."""
    if len(phrases) == 2 and _NUMBERING.fullmatch(text_of(phrases[0])):
        return gap(phrases[0][-1], phrases[1][0]) > 3 or is_figure(text_of(phrases[1]))
    return len(phrases) > 1


def _is_bold(phrases: Phrases) -> bool:
    return all(word.bold for phrase in phrases for word in phrase)


def _has_figures(phrases: Phrases) -> bool:
    return any(is_figure(text_of(phrase)) for phrase in phrases)


def _extent(lines: Sequence[Phrases], start: int) -> int:
    """Where the lines end that could be one table."""
    fullest, end, steps = lines[start], start + 1, [float("inf")]
    for at in range(start + 1, len(lines)):
        line, word, above = lines[at], lines[at][0][0], lines[at - 1][0][0]
        step = word.base - above.base
        unlike = abs(word.size - above.size) > above.size * 0.25
        if word.table or unlike or step > above.size * _ROW_STEP or at - end > _MOST_LINES_IN_A_CELL:
            break
        opens = _is_bold(line) and not _is_bold(lines[at - 1]) and not _has_figures(line)
        if opens and step > steps[-1] * 1.4:
            break
        spans = list(map(span_of, fullest))
        astray = any(not any(overlaps(span_of(phrase), span) for span in spans) for phrase in line)
        if astray and at > start + 2 and step > max(steps[1:]) * 1.8:
            break
        crosses = len(line) == 1 and sum(overlaps(span_of(line[0]), span) for span in spans) > 1
        if crosses and len(_dealt(line, spans)) < 2:
            break
        hangs = (word.text[0].islower() or word.left > fullest[0][-1].right) and step < word.size * 2.2
        tight = at > start + 1 and step < min(steps) * 0.8
        drawn_before = word.order < lines[at - 1][-1][-1].order and step < word.size * 2.2
        if len(line) > 1:
            fullest, end = max(line, fullest, key=len), at + 1
        elif end == at and (hangs or tight or drawn_before):
            end = at + 1
        steps.append(step)
    return end


def _columns(lines: Sequence[Phrases]) -> list[Span]:
    """What the phrases cover, those of the fullest rows first. That holds however the cells are aligned."""
    spans: list[Span] = []
    for at, line in sorted(enumerate(lines), key=lambda each: (-len(each[1]), each[0] == 0)):
        for span in map(span_of, line):
            under = [i for i, column in enumerate(spans) if overlaps(span, column)]
            if not under and len(line) > 1 and (at or len(line) >= len(lines[1]) or span[1] < spans[0][0]):
                spans.append(span)
                spans.sort()
            elif len(under) == 1 and len(line) > 1:
                spans[under[0]] = min(span[0], spans[under[0]][0]), max(span[1], spans[under[0]][1])
    # A heading that is aligned otherwise than its cells may cover none of them.
    used = [
        {i for i, column in enumerate(spans) for each in line if overlaps(span_of(each), column)}
        for line in lines
    ]
    body = set().union(*used[1:])
    for i in reversed(range(len(spans) - 1)):
        only_head = [k for k in (i, i + 1) if k not in body]
        if len(only_head) == 1 and len(used[0] & {i, i + 1}) == 1 and (i or 0 not in body):
            spans[i : i + 2] = [(spans[i][0], spans[i + 1][1])]
            body.add(i)
            used[0].add(i)
    return spans


def _nearest(span: Span, columns: Sequence[Span]) -> int:
    return min(
        range(len(columns)), key=lambda at: max(columns[at][0], span[0]) - min(columns[at][1], span[1])
    )


def _dealt(line: Phrases, columns: Sequence[Span]) -> Cells:
    """A phrase over several columns is cut where it has more than a space between them."""
    cells: Cells = {}
    for phrase in line:
        parts = [[phrase[0]]]
        for word, following in pairwise(phrase):
            others = [gap(*pair) for pair in pairwise(phrase) if pair[0] is not word]
            here, there = (_nearest((each.left, each.right), columns) for each in (word, following))
            starts = abs(following.left - columns[there][0]) < 0.05 * word.size and not word.spaced
            if here != there and (starts or gap(word, following) > max(0.45, min(others, default=0) * 1.4)):
                parts.append([])
            parts[-1].append(following)
        for part in parts:
            span = span_of(part)
            under = (at for at, column in enumerate(columns) if overlaps(span, column))
            cells.setdefault(next(under, _nearest(span, columns)), []).extend(part)
    return cells


def _is_aligned(lines: Sequence[Cells]) -> bool:
    """Whether the gaps are columns, and not wide spaces that happen to stand under each other."""
    full = [line for line in lines if len(line) > 1]
    gaps = [gap(line[a][-1], line[b][0]) for line in full for a, b in pairwise(sorted(line))]
    if len(full) < 2 or (len(gaps) < 4 and max(gaps) < 1.5):
        return False
    kept = 0
    for one, other in pairwise(full):
        spans = [(span_of(one[at]), span_of(other[at])) for at in one if at and at in other]
        slack = next(iter(one.values()))[0].size / 2
        kept += any(min(abs(a - c), abs(b - d), abs(a + b - c - d) / 2) < slack for (a, b), (c, d) in spans)
    return kept * 2 >= len(full) - 1 or min(gaps) > 2


def _grouped(line: Phrases, below: Cells, columns: Sequence[Span]) -> dict[int, str]:
    """Headings that are centred over several columns, in each of those."""
    texts: dict[int, str] = {}
    labels = [text_of(words) for words in below.values()]
    middles = [sum(span_of(phrase)) / 2 for phrase in line]
    for at, phrase in enumerate(line):
        span = span_of(phrase)
        under = [i for i, column in enumerate(columns) if overlaps(span, column)] or [_nearest(span, columns)]
        inside = len(under) == 1 and columns[under[0]][0] <= span[0] and span[1] <= columns[under[0]][1]
        if under != [0] and (len(set(labels)) < len(labels) or not inside):
            mine = [
                i
                for i, column in enumerate(columns)
                if i and min(range(len(line)), key=lambda k: abs(middles[k] - sum(column) / 2)) == at
            ]
            ranges = [(a, b) for a in mine for b in mine if a <= under[0] and under[-1] <= b]
            centred = [
                r for r in ranges if abs(columns[r[0]][0] + columns[r[1]][1] - sum(span)) < phrase[0].size * 3
            ]
            first, last = max(centred, key=lambda r: r[1] - r[0], default=(under[0], under[-1]))
            under = list(range(first, last + 1))
        texts |= dict.fromkeys(under, text_of(phrase))
    return texts


def _table(lines: Sequence[Phrases], rules: Sequence[Drawn]) -> Table | None:
    columns = _columns(lines)
    dealt = [_dealt(line, columns) for line in lines]
    if not _is_aligned(dealt):
        return None
    rows, above_rule = rows_of(dealt, columns, rules)
    texts = [
        ["\n".join(text_of(line[at]) for line in row if at in line) for at in range(len(columns))]
        for row in rows
    ]
    marked = len(list(takewhile(lambda row: all(_is_bold(list(line.values())) for line in row), rows)))
    if above_rule <= 3 and not _has_figures(
        [p for row in rows[1:above_rule] for line in row for p in line.values()]
    ):
        marked = above_rule if above_rule > 1 else marked
    if len(rows) > 2 and len(rows[0]) == 1 and len(lines[0]) < len(lines[1]) and not _has_figures(lines[1]):
        grouped = _grouped(lines[0], dealt[1], columns)
        texts[0] = [grouped.get(at, "") for at in range(len(columns))]
    return Table(texts, marked if marked < len(rows) else 0, columns)


def with_unruled_tables(lines: Sequence[Words], rules: Sequence[Drawn]) -> Iterator[Words]:
    """The lines, with one in the place of all those of each table."""
    cut = [phrases_of(line) for line in lines]
    at = 0
    while at < len(lines):
        end = _extent(cut, at) if is_row(cut[at]) else at
        if end > at + 1 and (table := _table(cut[at:end], rules)):
            first, columns = lines[at][0], table.columns
            yield [Word("", columns[0][0], columns[-1][1], first.base, first.size, table=table)]
            at = end
        else:
            yield lines[at]
            at += 1
