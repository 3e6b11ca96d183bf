"""Puts a question about a table into words: once in full, and once as a person might type it."""

import re
from random import Random

from benchmark_tasks.data.readers.tables.kinds import DEFAULT
from benchmark_tasks.data.sql.relations import Relation
from benchmark_tasks.suites.records.phrasing import said
from benchmark_tasks.suites.records.queries.profile import Profile
from benchmark_tasks.suites.records.queries.question import Condition, Question

# For each form, the full frames and the casual ones, split at `|`. {whose}, {with}, {when}, {for} and {have}
# are the conditions, in clauses of those kinds. {thing} is the target, where that says which row is meant.
FRAMES: dict[str, tuple[str, str]] = {
    "value": (
        "What is the {target}{when}?|What is the {target} of the {each}{with}?|Give the {target}{for}."
        "|What {target} is listed{for}?|What was the {target} of the {each}{whose}?",
        "{target}{for}?|what's the {target}{when}|I need the {target}{for}|Tell me the {target}{when}",
    ),
    "values": (
        "List each {target} of the {rows}{with}.|Which {target} values appear{for}?"
        "|What are the different {target} values{when}?",
        "every {target}{for}|all the {target} values{when}, please",
    ),
    "thing": (
        "Which {thing}{has}?|Name the {thing}{with}.|What is the {thing}{whose}?",
        "which {thing}{has}|find the {thing}{with}|Looking for the {thing}{with}",
    ),
    "things": (
        "Which {things}{have}?|List the {things}{with}.|Name every {thing}{whose}.",
        "{things}{with}?|show me all {things}{with}|what {things}{have}",
    ),
    "exists": (
        "Is there any {row}{with}?|Do any {rows}{have}?|Are there {rows}{whose}?",
        "any {rows}{with}?|do we have a single {row}{with}",
    ),
    "count": (
        "How many {rows}{have}?|How many {rows} are there{with}?|What is the number of {rows}{whose}?"
        "|Count the {rows}{with}.|How many {rows} are listed{for}?",
        "number of {rows}{for}|how many {rows}{with}|{rows}{with}: how many?",
    ),
    "distinct": (
        "How many different {target} values are there?|What is the number of distinct {target} values?",
        "how many unique {target} values|count of different {targets}?",
    ),
    "sum": (
        "What is the total {measure} of all {rows}{with}?|What is the combined {measure}{for}?"
        "|What does the {measure} add up to{when}?|What is the sum of the {measure}{for}?",
        "total {measure}{for}?|add up the {measure}{for}|how much {measure} altogether{for}",
    ),
    "avg": (
        "What is the average {measure} of the {rows}{with}, to two decimal places?"
        "|To two decimal places, what is the mean {measure}{for}?",
        "avg {measure}{for}? 2 decimals|on average, what's the {measure}{when} (2 decimals)",
    ),
    "extreme": (
        "What is the {highest} {measure}{for}?|What is the {highest} {measure} among the {rows}{with}?"
        "|Give the {highest} {measure} of any {row}{whose}.",
        "{highest} {measure}{for}?|what's the {highest} {measure}{when}",
    ),
    "range": (
        "What is the difference between the highest and the lowest {measure}?",
        "gap between max and min {measure}?",
    ),
    "difference": (
        "What is the difference in {measure} between {a} and {b}?"
        "|By how much do {a} and {b} differ in {measure}?",
        "{measure} gap between {a} and {b}?|how far apart are {a} and {b} in {measure}",
    ),
    "compare": (
        "Which has the {higher} {measure}, {a} or {b}?|Of {a} and {b}, which had the {higher} {measure}?",
        "{higher} {measure}: {a} or {b}?|{a} vs {b}, whose {measure} is {higher}",
    ),
    "top thing": (
        "Which {thing} has the {highest} {measure}{among}?"
        "|Name the {thing} with the {highest} {measure}{among}."
        "|Which {thing} had the {highest} {measure}{among}?",
        "{thing} with the {highest} {measure}{among}?|which {thing} comes {highest} on {measure}{among}",
    ),
    "top value": (
        "What is the {target} of the {row} with the {highest} {measure}{among}?",
        "{target} of the one with the {highest} {measure}{among}?",
    ),
    "top things": (
        "Which {take} {things} have the {highest} {measure}?"
        "|List the {take} {things} with the {highest} {measure}.",
        "{take} {things} with the {highest} {measure}|{highest} {take} {things} by {measure}?",
    ),
    "mode": (
        "What is the {most} common {target}{among}?|Which {target} appears {most} often{among}?"
        "|Which {target} has the {fewest} {rows}{with}?",
        "{most} frequent {target}{among}?|which {target} comes up the {most}{among}",
    ),
    "top_sum": (
        "Which {target} has the {highest} total {measure}?",
        "{target} with the {highest} {measure} when you add it all up?",
    ),
    "top_avg": (
        "Which {target} has the {highest} average {measure}?",
        "{target} with the {highest} {measure} on average?",
    ),
    "listed": (
        "Which {thing} is listed {first}?|What is the {first} {thing} in the table?",
        "{first} {thing} on the list?",
    ),
    "next": (
        "Which {thing} is listed right {after} {a}?|Which {thing} comes just {after} {a} in the table?",
        "{thing} right {after} {a} on the list?",
    ),
}
AMOUNTS = {
    ">": ("over", "above", "greater than", "more than"),
    "<": ("under", "below", "less than"),
    ">=": ("at least", "no less than"),
    "<=": ("at most", "no more than"),
}
TIMES = {
    ">": ("after", "later than"),
    "<": ("before", "earlier than"),
    ">=": ("no earlier than",),
    "<=": ("no later than",),
}
# By whether the column is a time, and whether the order descends.
ENDS = {
    (False, True): (("highest", "higher"), ("largest", "larger"), ("greatest", "greater")),
    (False, False): (("lowest", "lower"), ("smallest", "smaller")),
    (True, True): (("latest", "later"), ("most recent", "more recent")),
    (True, False): (("earliest", "earlier"),),
}


def plural(noun: str) -> str:
    if noun.endswith("s") or not noun[-1].isalpha():
        return noun + "es" * noun.endswith("ss")
    if noun == "person":
        return "people"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("x", "ch", "sh")) else "s")


class Phrasing:
    def __init__(self, table: Relation, profile: Profile, rng: Random) -> None:
        self._table, self._profile, self._rng = table, profile, rng
        self._row = "entry" if table.kind == DEFAULT else said(table.kind)

    def _value(self, condition: Condition, value: str) -> str:
        """As the table shows it. Quotes keep its words apart from the question's."""
        column = self._profile.columns[condition.column]
        if condition.operator in AMOUNTS:
            return value.removesuffix(".0")
        shown = column.shown.get(value, value)
        unclear = column.sort != "time" and re.search(r", | (?:and|or) |[?.]$", shown)
        return f'"{shown}"' if unclear and '"' not in shown else shown

    def _clauses(self, condition: Condition) -> dict[str, str]:
        column, rng = self._profile.columns[condition.column], self._rng
        heading, value = said(condition.column), self._value(condition, condition.values[0])
        verb, noun = "is", rng.choice((f"{heading} {value}", f"the {heading} {value}"))
        if condition.operator in AMOUNTS:
            value = f"{rng.choice((TIMES if column.sort == 'time' else AMOUNTS)[condition.operator])} {value}"
            noun = f"{heading} of {value}" if value.startswith("at ") else f"{heading} {value}"
        elif condition.operator == "has":
            verb, noun = "includes", f"{value} in {heading}"
        elif column.sort == "amount":
            noun = f"{heading} {rng.choice(('of', 'equal to'))} {value}"
        # People leave out the heading of a name that is in no other column.
        others = (each for each in self._profile.of_sort("text", "items") if each is not column)
        named = column.sort == "text" and value[0].isupper() and len(value) > 3
        bare = named and rng.random() < 0.7 and not any(each.has_words(value) for each in others)
        return {"is": f"{heading} {verb} {value}", "noun": noun, "bare": value if bare else noun}

    def _conditions(self, question: Question) -> dict[str, str]:
        clauses = [self._clauses(each) for each in question.where]

        def joined(start: str, form: str, between: str = " and ") -> str:
            return f" {start} {between.join(each[form] for each in clauses)}" if clauses else ""

        return {
            "whose": joined("whose", "is", " and whose "),
            "when": joined(self._rng.choice(("when the", "where the")), "is", " and the "),
            "with": joined("with", "noun"),
            "for": joined("for", "bare"),
            "has": joined(self._rng.choice(("has", "had")), "noun"),
            "have": joined("have", "noun") or " are there",
            "among": joined(*self._rng.choice((("for", "bare"), ("among those with", "noun")))),
        }

    def _form(self, question: Question, several: bool) -> str:
        subject = self._profile.subject
        thing = subject is not None and question.target == subject.heading
        paired = any(each.operator == "in" for each in question.where)
        match question.operation:
            case "select":
                return ("thing" if thing else "value") + "s" * several
            case "top":
                return "compare" if paired else ("top thing" if thing else "top value") + "s" * several
            case "range" if paired:
                return "difference"
            case "min" | "max":
                return "extreme"
        return question.operation

    def _slots(self, question: Question, rows: int) -> dict[str, str]:
        descending = {"min": False, "max": True}.get(question.operation, question.descending)
        measure = self._profile.columns.get(question.measure)
        highest, higher = self._rng.choice(ENDS[bool(measure and measure.sort == "time"), descending])
        target = said(question.target) or self._row
        named = question.target in ("name", f"{self._table.kind}_name") and self._table.kind != DEFAULT
        thing = self._row if named else target
        values = [self._value(each, value) for each in question.where for value in each.values] or [""]
        return {
            **self._conditions(question),
            "row": self._row,
            "rows": plural(self._row),
            "each": self._row if rows == 1 else plural(self._row),
            "target": target,
            "targets": plural(target),
            "thing": thing,
            "things": plural(thing),
            "measure": said(question.measure),
            "a": values[0],
            "b": values[-1],
            "take": self._rng.choice(("3", "three")) if question.take == 3 else str(question.take),
            "highest": "second " * question.skip + highest,
            "higher": higher,
            "most": "most" if descending else "least",
            "fewest": "most" if descending else "fewest",
            "first": "last" if descending else "first",
            "after": "before" if descending else "after",
        }

    def worded(self, question: Question, several: bool, rows: int) -> tuple[str, str]:
        """Puts a question into words.

        `several` says that the answer is a list, and `rows` how many rows match.
        """
        frames = [each.split("|") for each in FRAMES[self._form(question, several)]]
        plain, casual = (self._rng.choice(each).format_map(self._slots(question, rows)) for each in frames)
        return plain, self._rng.choice((casual, casual.lower()))
