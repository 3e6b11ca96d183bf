"""Scripted judges, for `ScriptedServer`."""

import json

from benchmark_assets.runner.judge.calibration import known_cases


def is_for_the_judge(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    return "correct" in schema.get("properties", ())


def case_in(body):
    lines = body["messages"][-1]["content"].partition("\n\n")[0].splitlines()
    return {name: json.loads(text) for name, _, text in (line.partition(": ") for line in lines)}


def verdict(correct):
    return json.dumps({"reason": "Compared with the reference.", "correct": correct})


def label_of(body):
    """The right verdict on a calibration case, and None for any other."""
    case = case_in(body)
    asked = (case["question"], case["reply"])
    return next((each.correct for each in known_cases() if (each.task.question, each.reply) == asked), None)


def fair(body):
    """Knows the calibration set. Any other reply is correct if it holds the reference, else the rubric."""
    case, label = case_in(body), label_of(body)
    wanted = case.get("reference") or case["rubric"]
    return verdict(wanted.casefold() in case["reply"].casefold() if label is None else label)
