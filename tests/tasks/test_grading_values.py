"""Every reply written here is invented and model-labelled."""

# ruff: noqa: RUF001

import json
from random import Random

import pytest

from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.task import Task


def task(kind, *answer, question="Which?", **more):
    return Task(id="t", type=kind, question=question, answer=answer, cluster="t", **more)


def forms(value):
    return [json.dumps({"answer": value}), value, f"Answer: {value}", f"The answer is **{value}**."]


def misgraded(asked, right, wrong, prose):
    verdicts = [(each, True) for each in right.split(" | ")] + [(each, False) for each in wrong.split(" | ")]
    return [
        reply
        for value, verdict in verdicts
        for reply in (forms(value) if value else ())
        if is_correct(asked, reply, prose=prose) != verdict
    ]


# An answer, the same value in other spellings, and other values.
VALUES = [
    (
        "Paid",
        "paid | PAID. | It is paid",
        "partially paid | unpaid | not paid | pre-paid | paid in part | Paid (partially) | nicht paid"
        " | paid, but not in full | paid, open | paid or open | It is yet to be paid | half paid | paid late",
    ),
    ("refundable", "Refundable", "non-refundable | non refundable | nonrefundable | refundable with a fee"),
    ("non-refundable", "nonrefundable | Non Refundable", "refundable"),
    ("tax", "Tax", "tax-free | tax free | tax exempt | no tax | after tax"),
    ("Sales Manager", "sales manager", "assistant Sales Manager | Manager | Sales | Sales Manager (acting)"),
    ("Virginia", "in Virginia", "West Virginia | near Virginia | outside Virginia"),
    ("New York Times", "The New York Times", "New York | York Times"),
    ("check", "Check", "check in | check out"),
    ("from Oslo", "From Oslo", "to Oslo"),
    ("-$5.00", "-$5 | $-5 | −$5.00 | minus 5 dollars | -5 USD", "$5.00 | +$5 | -€5 | 5"),
    (
        "$5.00",
        "5 | USD 5 | US$5 | 5 dollars | $5 USD",
        "-$5 | €5 | 5 euros | C$5 | $5 CAD | 5¢ | ₹5 | $5k | $5 CR",
    ),
    ("($1,200.00)", "-$1200 | -1,200", "$1,200.00 | 1200"),
    ("£3", "3 pounds | GBP 3", "3 lb | $3"),
    ("1.234,50 €", "€1,234.50 | 1234.5 EUR", "1.23 € | 1.234,50 $"),
    ("$1.5 million", "$1,500,000 | $1.5M | 1.5 million dollars", "$1.5 | $1.5 billion | €1.5 million | 1.5"),
    ("<5", "< 5 | less than 5 | under five", ">5 | 5 | ≤5 | at most 5 | <-5 | not less than 5"),
    ("at least 18", "≥18 | >= 18 | 18+ | 18 or more", "18 | over 18 | at most 18 | 18 or less"),
    (
        "5",
        "five | ５ | ५ | 5.0 | +5 | 5th | 5 stops",
        "5+ | 5- | ±5 | 5B | 5 millones | 5 below zero | 5 ago | 5½",
    ),
    (
        "3 kg",
        "3kg | 3 kilograms | 3.0 KG | 3 | 3,000 g",
        "3 g | 3001 g | 3000 m | over 3000 g | 6.6 lb | 3 lb | 30 kg | 3 kg or more | 3 kg/m",
    ),
    ("90 minutes", "1.5 hours | It took 5400 s", "1 hour | 1 hour 90 minutes | 90 hours"),
    ("1 month", "one month", "30 days | 4 weeks"),
    ("5 mW", "5mw", "5 MW"),
    ("20 °C", "20°C | 20 degrees Celsius | 20℃", "20 °F | -20 °C"),
    ("6.5%", "6.5 percent | 6,5 % | 6.50%", "65% | 6.5‰ | -6.5% | $6.5"),
    ("12 years", "twelve years | 12 yrs | 12", "12 months | 12 years ago | 13 years"),
    ("1 year, 5 months", "1 year 5 months", "1 year | 1 | 5 months"),
    ("5–3", "5-3 | 5 - 3 | 5 to 3", "3–5 | 5 | 53 | 5/3 | 5.3"),
    ("1951–52", "1951-1952 | from 1951 to 1952 | between 1951 and 1952", "1951 | 1951-53"),
    ("$5-$10", "5 to 10 dollars", "€5-€10 | $5"),
    ("1/2", "½", "1-2 | 12 | 2/1"),
    ("1:45.3", "1:45.30 | 01:45.3", "1:45 | 1:45.4 | 45.3"),
    ("09:30", "9:30 | 9:30 a.m. | 09:30:00", "9:30 pm | 19:30 | before 9:30 | 9:30-10:30"),
    ("4:00pm–5:00am", "16:00 to 05:00 | 4 pm - 5 am", "4:00am–5:00pm | 4:00pm"),
    ("17 June", "June 17 | the 17th of June | Jun. 17 | 17 June 1998", "17 July | June | 17 | after 17 June"),
    ("2018-03-10 00:00:00", "2018-03-10 | March 10, 2018", "2018-10-03 | 2018-03-10 12:00"),
    ("2025-03-04T09:30:00Z", "4 March 2025 at 9:30 am", "2025-03-04 | 2025-03-04T09:30:00+02:00"),
    ("04/13/2012", "2012-04-13 | 13.04.2012", "04/12/2013"),
    ("Saturday, May 11", "May 11 | Sat, 11 May", "Sunday, May 11 | Saturday"),
    ("1920s", "the 1920s | 1920's", "1920"),
    ("3rd", "third | 3", "2nd | one third"),
    ("Python 3.10", "python 3.10", "Python 3.1"),
    ('2.5"', "2.5 inches", "2.5' | 2.5 cm"),
    ("10²", "10^2", "102 | 10"),
    ("A*", "A*", "A | A+"),
    ("O+", "o+", "O | O-"),
    ("राम", "राम।", "रीमा | रोम | रम"),
    ("má", "ma | MÁ", "mà"),
    ("мой", "МОЙ", "мои"),
    ("かき", "かき。", "かぎ"),
    ("合格", "合格。", "不合格"),
    ("✓", "✓", "✗"),
    ('"Apollo 13"', "Apollo 13 | “Apollo 13”", "Apollo 11 | Apollo"),
    ("C.D. Águila", "CD Aguila | C. D. Águila", "Águila B"),
    ("Walter Mondale (DFL)", "Walter Mondale", "Walter Mondale (R) | DFL"),
    ("20.6 km (12.8 mi)", "20.6 km | 12.8 miles", "20.6 mi | 12.8 km"),
    ("Paid (partial)", "paid, partial", "Paid"),
    ("Yes", "yes | True", "No | Yes or no"),
]


@pytest.mark.parametrize("prose", [False, True])
@pytest.mark.parametrize(("answer", "right", "wrong"), VALUES, ids=[row[0] for row in VALUES])
def test_a_value_is_right_in_any_spelling_and_no_other_value_is(answer, right, wrong, prose):
    assert misgraded(task("text", answer), right, wrong, prose) == []


@pytest.mark.parametrize("prose", [False, True])
@pytest.mark.parametrize(
    ("question", "answer", "right", "wrong"),
    [
        ("How many members has it?", "40 members", "40 | It has forty members", "40 clubs | over 40"),
        ("Was it paid or partially paid?", "paid", "It was paid", "partially paid | paid or partially paid"),
        ("Who is paid more, the nurse or the head nurse?", "nurse", "the nurse", "the head nurse"),
        ("Who does the area team report to?", "manager", "The team reports to the manager", "area manager"),
        ("Which is older, York or York Minster?", "York", "York is older", "York Minster"),
        ("Which team did not win?", "York", "York did not win", "not York | York did not"),
        ("In what city was it?", "Bangkok, Thailand", "Bangkok", "Thailand | Bangkok, Laos"),
        ("Which week was it?", "Week 4", "4", "Round 4 | Week 5"),
        ("Which version is it?", "3.10", "3.10 | version 3.10", "3.1"),
        ("What does it weigh in kg?", "3", "3 kg", "3 g | 3 pounds"),
    ],
)
def test_the_words_of_the_question_add_nothing(question, answer, right, wrong, prose):
    assert misgraded(task("text", answer, question=question), right, wrong, prose) == []


@pytest.mark.parametrize(
    ("question", "answer", "right", "wrong"),
    [
        ("Who plays her?", "actress Dakota Johnson", "Dakota Johnson", "Johnson | Don Johnson"),
        ("Who won?", "Amélie Simone Mauresmo", "Amelie Mauresmo", "Simone Mauresmo | Amélie Anne Mauresmo"),
        ("Who won?", "James Madison", "President James Madison", "son of James Madison | James Madison Jr."),
        ("Where is it?", "Edmonton, Alberta", "Edmonton", "Alberta | Edmonton, Kentucky"),
        ("How far is it?", "about 115 miles (185 km)", "115 miles", "115 km | over 115 miles"),
        (
            "Which states?",
            "North Dakota and Minnesota",
            "Minnesota, North Dakota",
            "Minnesota | Dakota, Minnesota",
        ),
        ("Who ran it?", "Federal Bureau of Investigation", "FBI | It was the FBI", "FBA | FB | ex-FBI"),
        ("Who ran it?", "NBA", "National Basketball Association", "National Football League"),
        ("What does she paint?", "sunsets", "a sunset", "sunrises"),
        ("Why?", "to keep river water out", "keep river water out", "not to keep river water out | water"),
    ],
)
def test_a_span_of_prose_may_have_other_ends_but_a_cell_may_not(question, answer, right, wrong):
    asked = task("text", answer, question=question)
    assert misgraded(asked, right, wrong, prose=True) == []
    assert misgraded(asked, "", f"{right} | {wrong}", prose=False) == []


def test_the_evidence_shows_that_a_wider_span_is_the_same_thing():
    def graded(*quotes):
        return is_correct(
            task("text", "manager", quotes=quotes), '{"answer": "regional manager"}', prose=True
        )

    assert graded("Ann is the regional manager.")
    assert not graded("Ann is the manager, and Bo the regional manager.")
    assert not graded()


def test_only_the_evidence_tells_a_region_from_a_second_guess():
    asked = task("text", "Dallas", question="Where is it?", quotes=("It lies in Dallas, Texas.",))
    assert misgraded(asked, "Dallas, Texas | Dallas in Texas", "Dallas, Austin", prose=True) == []


@pytest.mark.parametrize(
    ("question", "answer", "right", "wrong"),
    [
        ("Mean?", "36.923809523809524", "36.92 | 36.924 | 36.9238095238", "36.9 | 37 | 36.93 | -36.92"),
        ("Mean?", "9.299999999999999", "9.3", "9 | 9.29"),
        ("Mean?", "0.0012345678901234", "0.00123", "0.00 | 0.001"),
        ("Mean?", "1.09", "1.0949177877429", "1.1 | 1.094"),
        (
            "How many?",
            "5",
            "5.0 | 5.000000000000001 | fifth",
            "- 5 | (5) | 5万 | nearly 5 | 5.004999999999 | <5 | >= 5 | != 5 | 5 or more | 5+",
        ),
        (
            "Balance?",
            "-1200",
            "-1,200 | −1200 | -$1.2k | - 1200 | It was ($1,200.00) | $-1,200",
            "1200 | 1,200",
        ),
        ("Cost in dollars?", "12", "$12 | 12 USD", "€12 | 12 pounds"),
        ("How many kg?", "3", "3 kg | 3 kg (6.6 lb) | 3000 g", "3 g | 6.6 lb | 3000 g or 4000 g"),
        ("Viewers, in millions?", "4.5", "4.5 million", "4.5 billion"),
        ("What year?", "2003", "May 5, 2003", "before 2003 | 2003-2004"),
    ],
)
def test_numbers(question, answer, right, wrong):
    assert misgraded(task("number", answer, question=question), right, wrong, prose=False) == []


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            ["Finland", "Belarus", "Germany"],
            [
                ["germany", "Finland", "Belarus", "Finland"],
                ["Finland, Belarus and Germany"],
                "Finland, Belarus, and Germany.",
                "The countries are Finland, Belarus and Germany.",
                "They are:\n\n1. Finland\n2. **Belarus**\n3. Germany\n\nAll three won gold.",
                "['Finland', 'Belarus', 'Germany']",
            ],
            [
                [],
                ["Finland", "Belarus"],
                ["Finland", "Belarus", "East Germany"],
                ["Finland", "Belarus", "Germany", "Peru"],
                "Finland, Belarus or Germany",
                "Finland, Belarus, not Germany",
                "- Finland\n- Belarus\n- Germany\n- Peru",
            ],
        ),
        (
            ["Virgin Islands, U.S.", "Trinidad and Tobago"],
            [["Trinidad & Tobago", "Virgin Islands, US"], "Trinidad and Tobago, Virgin Islands, U.S."],
            [["Virgin Islands", "Trinidad"]],
        ),
        (
            ["Rachelle", "Funk", "14"],
            [["Rachelle Funk", 14], [["Funk", "Rachelle", "14.0"]], ["Rachelle | Funk | 14"]],
            [["Rachelle Funk", -14], ["owner:14", "Rachelle", "Funk"]],
        ),
        (["510.3333333333333", "329000"], [["$329,000", 510.33], "510.333; 329,000"], [[510, 329000]]),
        (["4", "5", "5"], [[5, 4, 5], [4, 5], "4,5,5"], [[4, 4, 5], [4, 5, 5, 5]]),
        (["No", "Yes"], [[True, False]], [["Yes"]]),
        (["A", "A-"], [["A-", "A"]], [["A"], ["A", "A+"]]),
    ],
)
def test_a_list_needs_every_value_and_no_other(answer, right, wrong):
    def graded(said):
        return is_correct(
            task("list", *answer), said if isinstance(said, str) else json.dumps({"answer": said})
        )

    assert [said for said in [*right, *wrong] if graded(said) != (said in right)] == []


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("Invoice 7 has been paid.", True),
        ("According to the ledger, its state is Paid [2].", True),
        ("Paid. But only in part.", False),
        ("It is unclear whether it is paid.", False),
        ("It is due to be paid.", False),
        ('{"answer": "The ledger lists it as paid"}', True),
    ],
)
def test_free_text_may_be_a_sentence_that_ends_in_the_value(reply, right):
    assert is_correct(task("text", "Paid", question="What is the status of invoice 7?"), reply) == right


def test_any_accepted_answer_is_enough():
    asked = task("text", "Paul Cummins", "Tom Piper")
    right, wrong = "Tom Piper | paul cummins | Paul Cummins and Tom Piper", "Tom | Tom Piper and Al Bo"
    assert misgraded(asked, right, wrong, prose=False) == []


SIGNS = [["", "+"], ["-", "−", "–", "minus "]]
BOUNDS = [
    [""],
    ["<", "< ", "under ", "less than "],
    [">", "over "],
    ["≤", "<=", "at most "],
    ["≥", "at least "],
]
CURRENCIES = [
    ["${}", "{} USD", "{} dollars"],
    ["€{}", "{} €", "EUR {}"],
    ["£{}"],
    ["¥{}", "{} yen"],
    ["A${}"],
]
DENIALS = ["not {}", "non-{}", "non {}", "un{}", "never {}", "no longer {}", "{}-free", "isn't {}", "no {}"]


def amount(draw, number, bound, sign, currency):
    digits = draw.choice([f"{number:,.2f}", f"{number:.2f}", f"{number}"])
    money = draw.choice(CURRENCIES[currency]).format(digits)
    return draw.choice(BOUNDS[bound]) + draw.choice(SIGNS[sign]) + money


def test_no_change_of_sign_comparator_negation_or_currency_passes():
    draw = Random(0)
    for _ in range(150):
        number = draw.randrange(1, 10 ** draw.randint(1, 8)) / 100
        sizes = [len(BOUNDS), len(SIGNS), len(CURRENCIES)]
        value, at = [draw.randrange(size) for size in sizes], draw.randrange(3)
        changed = [*value[:at], (value[at] + draw.randrange(1, sizes[at])) % sizes[at], *value[at + 1 :]]
        answer, same, other = (amount(draw, number, *each) for each in (value, value, changed))
        word = draw.choice(
            ["refundable", "Paid", "active", "in stock", "Hill Center", "sent by first class post"]
        )
        denied = draw.choice(DENIALS).format(word)
        signed = f"{'-' * value[1]}{number}"
        cases = [
            ("text", answer, same, other),
            ("text", answer, same, f"not {same}"),
            ("text", word, word.upper(), denied),
            ("text", denied, denied, word),
            ("number", signed, amount(draw, number, 0, *value[1:]), amount(draw, number, 0, 1 - value[1], 0)),
            ("number", signed, signed, amount(draw, number, draw.randint(1, 4), *value[1:])),
        ]
        form, prose = draw.randrange(4), draw.random() < 0.5
        for kind, gold, right, wrong in cases:
            assert is_correct(task(kind, gold), forms(right)[form], prose=prose), (gold, right, form)
            assert not is_correct(task(kind, gold), forms(wrong)[form], prose=prose), (gold, wrong, form)
            listed = task("list", gold, "Oslo")
            assert is_correct(listed, json.dumps({"answer": ["Oslo", right]})), (gold, right)
            assert not is_correct(listed, json.dumps({"answer": ["Oslo", wrong]})), (gold, wrong)


def test_any_text_gets_a_verdict():
    draw = Random(1)
    pieces = [piece for row in VALUES for each in row for piece in each.split(" | ")]
    pieces += [
        *"()[]-+.,:;'\"$%\n",
        "1e999",
        "9" * 40,
        "a",
        "the",
        "or more",
        "Answer:",
        "\ud800",
        "İ",
        "ſix",
    ]
    for _ in range(200):
        gold, reply, question = (draw.choice(["", " "]).join(draw.choices(pieces, k=3)) for _ in range(3))
        gold, question = (each.replace("\ud800", "x") for each in (gold, question))
        for asked in (task("text", gold, question=question), task("list", gold, "1"), task("number", "5")):
            assert is_correct(asked, reply, prose=draw.random() < 0.5) in (True, False)
        assert is_correct(task("text", gold), json.dumps({"answer": gold})), gold
