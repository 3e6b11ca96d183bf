"""Every reply written here is invented and model-labelled."""

import json
from random import Random

import pytest

from benchmark_tasks.grading import is_correct
from tasks.test_grading import KINDS, PARTS, REPLIES, task
from tasks.test_grading_values import VALUES

# Each task, and its answer as a sentence would name it.
NAMED = [
    (task("text", "Oslo", question="Where is the office?"), "Oslo"),
    (task("text", "Ann Lee", question="Who signed?"), "Ann Lee"),
    (task("text", "cold river water", question="What cools the plant?"), "cold river water"),
    (task("text", "12", question="How many desks has it?"), "12"),
    (task("list", "Oslo", "Bergen", question="Where are the offices?"), "Oslo and Bergen"),
    (task("number", "12", question="How many desks has it?"), "12"),
    (task("choice", "B", question="Which part broke?", choices=PARTS), "the valve"),
    (task("ids", "route:7", question="Which route stops there?"), "route:7"),
]
DENYING = (
    "It is unrelated to {}. | It's entirely unconnected with {}. | It is irrelevant to {}. | Unrelated to {}"
    " | It is inconsistent with {}. | It is dissimilar to {}. | It was misattributed to {}."
    " | It is different from {}. | It differs from {}. | It is distinct from {}. | It is far from {}."
    " | It has nothing to do with {}. | It has no link to {}. | Nobody says it is {}. | Nothing points to {}."
    " | There is no sign that it is {}. | It is unlikely to be {}. | It is impossible that it is {}."
    " | It is false that it is {}. | I doubt it is {}. | The log denies that it is {}. | We can rule out {}."
    " | anyone but {} | It is something other than {}. | unlike {} | Ruled out: {} | Incorrect: {}"
    " | I don't think the answer is {}. | It is unlikely that the answer is {}. | The wrong answer is {}."
    " | {} is unrelated to it. | {} is impossible. | {} is the incorrect answer. | {}? No. | {}, it is not."
    " | It is {}, which is wrong. | Some say it is {}, but it isn't. | It is {}. That is not true."
)
AFFIRMING = (
    "It is {}. | I think it is {}. | The log shows that it is {}. | The answer is {}. | It is equal to {}."
    " | According to the log, it's {}. | I'm not sure, but the answer is {}. | Result: {}"
    " | Since the rest do not fit the answer is {}. | The others are unrelated, so it is {}."
    " | Is it the first? No. It is {}."
)


def verdicts(asked, reply):
    forms = (reply, json.dumps({"answer": reply}))
    return {is_correct(asked, form, KINDS, prose=prose) for form in forms for prose in (False, True)}


def misgraded(asked, right, wrong):
    labelled = [(each, said is right) for said in (right, wrong) for each in said.split(" | ") if each]
    return [reply for reply, verdict in labelled if verdicts(asked, reply) != {verdict}]


@pytest.mark.parametrize(("asked", "name"), NAMED, ids=[f"{asked.type} {name}" for asked, name in NAMED])
def test_a_reply_that_denies_the_answer_is_wrong_for_every_type(asked, name):
    assert misgraded(asked, AFFIRMING.replace("{}", name), DENYING.replace("{}", name)) == []


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        (
            task("text", "Oslo", question="Where is the office listed?"),
            "The office is in Oslo. | It is located in Oslo. | Based in Oslo | It was unveiled in Oslo."
            " | It was moved to Oslo. | It was sent to Oslo. | It operates from Oslo. | Oslo, not Bergen"
            " | It is in Oslo rather than Bergen. | The city that they chose is Oslo."
            " | It seems to be in Oslo. | Looking at the log it is in Oslo."
            " | It was incorporated in Oslo. | Oslo. It is unrelated to Bergen. | In 1999, it was in Oslo.",
            "It is similar to Oslo. | It is opposite to Oslo. | It is barred from Oslo."
            " | It is unlisted in Oslo. | It moved away from Oslo."
            " | It is unavailable in Oslo. | It was mistaken for Oslo. | It is a myth that it is in Oslo."
            " | They pretend it is in Oslo. | It ceased to be in Oslo. | Flight to Oslo | Murder in Oslo"
            " | old: Bergen, new: Oslo | Oslo; New York City",
        ),
        (task("text", "Oslo", question="What is it unrelated to?"), "It is unrelated to Oslo.", "Not Oslo"),
        (task("text", "Latin", question="Where is the word from?"), "It is derived from Latin.", ""),
        (task("text", "unpaid"), "It is unpaid. | Status: unpaid | unpaid, not open", "It is not unpaid."),
        (task("text", "invalid", question="What state?"), "It is invalid. | invalid, not expired", "valid"),
        (task("text", "not in use"), "It is not in use.", "It is in use."),
        (task("text", "No Doubt"), "No Doubt | The band is No Doubt.", ""),
        (task("text", "Far from Home"), "It is Far from Home. | Far from Home, not Up", "Home"),
        (task("text", "Oslo? No."), "Oslo? No. | oslo no", "Oslo"),
        (task("text", "no"), "No. | No, it is not. | No, it is unrelated to that.", "Yes, it is."),
        (
            task("boolean", "true"),
            "Yes, it is unrelated to that. | It is undoubtedly true.",
            "It is unlikely to be true. | I doubt that is true. | I don't think the answer is yes.",
        ),
        (
            task("boolean", "false"),
            "No, it is not. | That is wrong. | False, it isn't.",
            "I doubt it is false.",
        ),
        (
            task("number", "12", question="How many are open?"),
            "12 invoices are unpaid. | There are 12 different ones. | 12, with no doubt | No. 12"
            " | There is no doubt that it is 12. | It says 15, but that is wrong. It is 12."
            " | The count of those that have no payment is 12. | There are no repeats and 12 rows.",
            "",
        ),
        (
            task("number", "12", question="How many did not pay?"),
            "12 did not pay. | 12 are unpaid.",
            "It is not 12. | It is unrelated to 12. | 12, but that is wrong.",
        ),
        (task("text", "9", question="How many different towns?"), "It is 9.", "It is different from 9."),
        (task("text", "Italy (ITA)"), "Italy (ITA), not Peru (PER)", "It is unrelated to Italy (ITA)."),
        (task("text", "6.6 lb"), "3 kg (6.6 lb)", "It is not 3 kg (6.6 lb)."),
        (
            task("text", "Waco, Texas"),
            "Waco, Texas, not Hays, which is wrong",
            "Waco, Texas, but that is wrong.",
        ),
        (
            task("ids", "route:7"),
            "The Loop (route:7), not the Owl (route:8)",
            "It is not the Loop (route:7).",
        ),
        (
            task("choice", "B", question="Which claim is false?", choices=PARTS),
            "B is false. | B is incorrect. | B. That is wrong.",
            "It is not B.",
        ),
        (
            task("ids", "route:7", question="Which route is shut?"),
            "route:7 is unavailable. | route:7 is. route:8 is unrelated. | Nothing but route:7",
            "",
        ),
    ],
    ids=lambda each: each.answer[0] if hasattr(each, "answer") else "",
)
def test_a_negative_word_denies_only_what_it_governs(asked, right, wrong):
    assert misgraded(asked, right, wrong) == []


def test_the_json_format_never_changes_a_verdict():
    cases = [(asked, reply) for asked, *both in REPLIES for each in both for reply in each.split(" | ")]
    cases += [(task("text", gold), said) for gold, *both in VALUES for said in " | ".join(both).split(" | ")]
    draw = Random(0)
    for asked, reply in draw.sample([case for case in cases if case[1].strip()], 400):
        said, prose = draw.choice(["{}", "{}", *AFFIRMING.split(" | ")]).format(reply), draw.random() < 0.5
        forms = [said, json.dumps({"answer": said}), f"```json\n{json.dumps({'answer': [said]})}\n```"]
        assert len({is_correct(asked, form, KINDS, prose=prose) for form in forms}) == 1, said
