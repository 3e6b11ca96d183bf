"""What can be asked of each column of a table without ambiguity."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from benchmark_tasks.data.sql.relations import Relation
from benchmark_tasks.data.sql.schema import ISO_DAY, NUMBER

# An `amount` can be added up, and a `time` only put in order. A `label` is a number that names or ranks.
Sort = Literal["amount", "time", "label", "flag", "items", "text"]

LONGEST_VALUE = 60
MOST_WORDS = 8

# A float holds these exactly enough, and so does a sum of them.
_SHORT_NUMBER = re.compile(r"-?(?=[\d.]{1,12}$)\d+(?:\.\d{1,6})?")
# Of a rank, `highest` can mean either end.
LABEL = re.compile(
    r"(?:^|_)(?:id|no|nr|zip|rank\w*|rk|pos|place|placing|seed|pick|round|rd|week|game|stage|lane|grid|heat"
    r"|episode|season|series|track|chart|peak|lat|lon|lng)(?:_|$)|position|itude|(?:code|number|phone)$|[#№]"
)
_ITEMS = re.compile(r"\[[^\[\]]*\]")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?:\.0)?")
_SUMMARY = re.compile(r"(?:grand |sub-?|career )?totals?\b.{0,20}|overall|average|sum", re.I)


def spelling(text: str) -> str:
    """A text's words between spaces, so that one is in another only as whole words."""
    found = re.findall(r"\w+", text.casefold())
    return f" {' '.join(found)} "


def is_short(text: str) -> bool:
    short = len(text) <= LONGEST_VALUE and text.count(" ") < MOST_WORDS
    return short and "://" not in text and any(map(str.isalnum, text))


def items_of(cell: str) -> list[str]:
    return list(filter(None, cell.strip("[]").split(", ")))


class Column:
    """One column of a table. `cells` are as a query sees them, and `shown` as a model does."""

    def __init__(self, heading: str, cells: Sequence[str], shown: Sequence[str]) -> None:
        self.heading, self.cells, self._shown = heading, cells, shown
        self.counts = Counter(filter(None, cells))
        self.numeric = all(map(NUMBER.fullmatch, self.counts))
        self.sort = self._sort()

    def _sort(self) -> Sort:
        values = self.counts.keys()
        if self.numeric:
            if all(map(_YEAR.fullmatch, values)):
                return "time"
            serial = len(values) > 5 and list(self.cells) == [str(at + 1) for at in range(len(self.cells))]
            return "label" if serial or LABEL.search(self.heading) else "amount"
        if all(map(ISO_DAY.fullmatch, values)):
            return "time"
        if all(map(_ITEMS.fullmatch, values)):
            return "items"
        truths = ("yes", "no", "y", "n", "true", "false")
        return "flag" if all(value.casefold() in truths for value in values) else "text"

    @property
    def is_usable(self) -> bool:
        """Whether it can be asked about.

        It has a heading and two or more values, which come through a query as they are.
        """
        if len(self.counts) < 2 or re.fullmatch(r"column_\d+|unnamed.*|[\W_]*", self.heading):
            return False
        numbers = filter(NUMBER.fullmatch, self.counts)
        timed = any(ISO_DAY.match(value) and len(value) > 10 for value in self.counts)
        mixed_truths = self.sort == "flag" and len(self.counts) > 2
        return not (timed or mixed_truths) and all(map(_SHORT_NUMBER.fullmatch, numbers))

    @cached_property
    def shown(self) -> dict[str, str]:
        return dict(zip(self.cells, self._shown, strict=True))

    @cached_property
    def _spellings(self) -> list[str]:
        listed = self.sort == "items"
        values = {item for cell in self.counts for item in items_of(cell)} if listed else self.counts
        return list(map(spelling, values))

    def has_words(self, value: str) -> int:
        """How many of the column's values have all these words in a row."""
        wanted = spelling(value)
        return sum(wanted in each for each in self._spellings)

    def is_distinct(self, value: str) -> bool:
        """Whether naming a value means no other, as `Gas` could mean `Natural Gas`."""
        if self.numeric:
            return sum(float(each) == float(value) for each in self.counts) == 1
        return is_short(self.shown.get(value, value)) and self.has_words(value) == 1

    @cached_property
    def is_category(self) -> bool:
        """Whether it is a category.

        Its values repeat, and no two are spellings of one, so they can be counted and grouped.
        """
        if self.sort not in ("text", "time", "label") or len(self.counts) > 0.75 * self.counts.total():
            return False
        apart = len(set(map(float, self.counts)) if self.numeric else set(self._spellings))
        several = any(re.search(r"[,;/|] ", value) for value in self.counts) and self.sort == "text"
        return apart == len(self.counts) and not several and all(map(is_short, self.counts))


class Profile:
    """The usable columns that a model is shown. `subject` is the one that best says which row is meant."""

    def __init__(self, relation: Relation) -> None:
        records = relation.records
        labels = {label for record in records for label in record.fields}
        unread = {label for record in records for label in record.ambiguous}
        columns = [
            Column(heading, cells, [each.fields.get(heading, "") for each in records])
            if heading in labels
            else Column(heading, cells, cells)
            for heading, cells in relation.columns.items()
            if (heading in labels or heading == relation.name) and heading not in unread
        ]
        self.columns = {column.heading: column for column in columns if column.is_usable}
        texts = [
            each for each in self.of_sort("text") if 2 * sum(map(is_short, each.counts)) > len(each.counts)
        ]
        varied = (each for each in texts or self.of_sort("time") if 5 * len(each.counts) >= len(records))
        self.subject = self.columns.get(relation.name) or max(
            varied, key=lambda each: len(each.counts), default=None
        )
        self.doubtful = self._doubtful(columns)

    def _doubtful(self, columns: Sequence[Column]) -> list[int]:
        """By `rowid`, the subtotals and repeated headers, which may or may not be meant as rows."""
        found, headed = set(), Counter[int]()
        for column in columns:
            totals = set(filter(_SUMMARY.fullmatch, column.counts))
            headings = {
                value for value in column.counts if value.casefold().replace(" ", "_") == column.heading
            }
            for at, cell in enumerate(column.cells if totals or headings else ()):
                headed[at] += cell in headings
                # An owner may be called Total.
                named = self.subject and self.subject.cells[at] not in ("", cell)
                found.update([at] if (cell in totals and not named) or headed[at] > 1 else [])
        return [at + 1 for at in sorted(found)]

    def of_sort(self, *sorts: Sort) -> list[Column]:
        return [column for column in self.columns.values() if column.sort in sorts]
