"""Inspect's side of overhead.py. It runs in Inspect's own environment."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ResponseSchema, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer, stderr
from inspect_ai.solver import generate


@scorer(metrics=[accuracy(), stderr()])
def same_ids():
    async def score(state, target):
        given = json.loads(state.output.completion)["answer"]
        return Score(value=CORRECT if set(given) == set(json.loads(target.text)) else INCORRECT)

    return score


def main(url, repeats, concurrency):
    samples = []
    for row in json.loads(Path("asked.json").read_text()):
        request = json.loads(row["request"])
        system, user = (message["content"] for message in request["messages"])
        messages = [ChatMessageSystem(content=system), ChatMessageUser(content=user)]
        samples.append(Sample(input=messages, target=json.dumps(row["expected"])))
    config = GenerateConfig(
        temperature=0,
        max_tokens=256,
        max_connections=int(concurrency),
        response_schema=ResponseSchema(name="answer", json_schema=request["schema"]),
    )
    [log] = inspect_ai.eval(
        inspect_ai.Task(dataset=samples, solver=generate(), scorer=same_ids(), epochs=int(repeats)),
        model=get_model("openai-api/scripted/m", base_url=url, api_key="none", config=config),
        max_samples=int(concurrency),
        display="none",
        log_realtime=False,  # its fastest setting that still stores every sample
    )
    assert log.status == "success", log.error


if __name__ == "__main__":
    main(*sys.argv[1:])
