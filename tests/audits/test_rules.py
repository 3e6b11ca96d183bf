"""Each audit on records made by hand: the faults that need no real run, and honest oddities."""

import json
from collections import defaultdict
from dataclasses import replace

import pytest

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.home.folder import Home
from benchmark_assets.results import validity
from benchmark_assets.results.audits.accounting import accounting, ownerless
from benchmark_assets.results.audits.delivery import delivery
from benchmark_assets.results.audits.distinct import Distinct
from benchmark_assets.results.audits.identity import identity
from benchmark_assets.results.audits.isolation import Isolation
from benchmark_assets.results.audits.model_names import same_model
from benchmark_assets.results.audits.nothing_extra import NothingExtra
from benchmark_assets.results.audits.parity import Parity
from benchmark_assets.results.audits.recorded import Call, RecordedAttempt
from benchmark_assets.results.audits.tools import tools
from benchmark_assets.results.contract import CallRow
from benchmark_assets.results.parquet import write_rows
from benchmark_assets.results.views import results_of
from benchmark_partitions.models import Model
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens

MODEL = Model(litellm="openai/big")
QUESTION = "When is the pump serviced?"
PASSAGE = 'The "Kestrel" pump is serviced every 400 hours, and its seals are changed each spring.'
CONTEXT = f"{PASSAGE}\nSame line.\nSame line.\nThe end."


def user(text):
    return {"role": "user", "content": text}


def used(tool, result):
    called = {"id": "1", "function": {"name": tool, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [called]},
        {"role": "tool", "tool_call_id": "1", "content": result},
    ]


def call(*messages, offered=(), asked=None, sent=None, **columns):
    request = {"messages": messages, "tools": [{"name": name} for name in offered], "asked": asked}
    body = {"model": "big", "messages": messages, "temperature": 0, "max_tokens": 256, **(sent or {})}
    row = {"stage": "answer", "model": "m", "served_model": "big", "reply": "Soon.", "tool_calls": None}
    row |= {"prompt_tokens": 100, "completion_tokens": 5, "request": json.dumps(request)}
    return Call(row | {"sent": json.dumps(body)} | columns)


def attempt(*calls, context="", question=QUESTION, account=None, **columns):
    prompt = Prompt("", "$context\n$question", {"question": question, "empty": "(none)"}, None)
    calls = calls or [call(*prompt.request(context).messages)]
    row = {"question": question, "model": "m", "status": "answered", "reply": "Soon.", "tools": []}
    row |= {"strategy": "none", "history": "own", "finished_at": "5", "store_sha256": "s"}
    row |= {"prompt_tokens": 100 * len(calls), "completion_tokens": 5 * len(calls)}
    row |= {"harness_account": json.dumps(account or {}), "context_sha256": context}
    return RecordedAttempt(defaultdict(lambda: None, row | columns), calls, context, prompt, MODEL)


def failures(audit, attempts, *more):
    seen = [(key, audit.see(key, each)) for key, each in enumerate(attempts)]
    return {key for key, found in (*seen, *audit.findings(*more)) if found and found.outcome == "failed"}


@pytest.mark.parametrize(
    ("sent", "outcome"),
    [
        (CONTEXT.replace("\n", "\r\n"), "passed"),
        (json.dumps({"context": CONTEXT}), "passed"),
        ("\n".join(f"{at}: {line}" for at, line in enumerate(CONTEXT.splitlines())), "passed"),
        (CONTEXT.replace("Same line.\n", "", 1), "failed"),
        (CONTEXT[:-2], "failed"),
        ("The text is in /data/manual.txt.", "failed"),
    ],
)
def test_a_context_may_be_laid_out_anew_but_not_cut(sent, outcome):
    assert delivery(attempt(call(user(sent)), context=CONTEXT)).outcome == outcome


def test_delivery_goes_by_what_left_the_gateway_in_any_step():
    dropped = call(user(CONTEXT), sent={"messages": [user(QUESTION)]})
    assert delivery(attempt(dropped, context=CONTEXT)).outcome == "failed"
    read_later = (call(user(QUESTION)), call(user(QUESTION), *used("read", CONTEXT)))
    assert delivery(attempt(*read_later, context=CONTEXT)).outcome == "passed"
    assert delivery(replace(attempt(status="does_not_fit", reply=None), calls=[])) is None
    assert delivery(replace(attempt(), context=None)).outcome == "could not tell"


@pytest.mark.parametrize(
    ("share", "own", "outcome"),
    [
        (0.55, False, "passed"),
        (0.45, False, "failed"),
        (1, True, "passed"),
        (0.9, True, "failed"),
        (None, False, "could not tell"),
    ],
)
def test_the_servers_count_shows_a_cut(share, own, outcome):
    size = count_tokens(text := PASSAGE * 50)
    made = call(user(text), prompt_tokens=share and int(size * share), counted_tokens=size if own else None)
    assert delivery(attempt(made, context=text)).outcome == outcome


@pytest.mark.parametrize(
    ("asked", "answered", "same"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", True),
        ("gpt-4", "gpt-4-0613", True),
        ("claude-3-5-sonnet-latest", "claude-3-5-sonnet-20241022", True),
        ("claude-sonnet-4-0", "claude-sonnet-4-20250514", True),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5-20250929", True),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", True),
        ("meta-llama/llama-3.3-70b-instruct:free", "meta-llama/Llama-3.3-70B-Instruct", True),
        ("gemini-1.5-pro", "models/gemini-1.5-pro-002", True),
        ("llama3.2", "llama3.2:latest", True),
        ("qwen3", "qwen3:8b", True),
        ("granite", "/models/granite-4.0-350m-Q8_0.gguf", True),
        ("local", "/models/granite-4.0-350m-Q8_0.gguf", None),
        ("qwen3-8b", "Qwen3-0.6B-Q8_0.gguf", False),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", False),
        ("gpt-4o-2024-08-06", "gpt-4o-2024-05-13", False),
        ("gpt-4", "gpt-4.1", False),
        ("claude-sonnet-4", "claude-sonnet-4-5", False),
        ("qwen3:8b", "qwen3:0.6b", False),
        ("claude-opus-4.5", "anthropic/claude-4.5-opus-20251124", True),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-20241022", True),
        ("anthropic/claude-3.7-sonnet:thinking", "anthropic/claude-3-7-sonnet-20250219", True),
        ("claude-opus-latest", "claude-opus-5-5", True),
        ("gemini-flash-latest", "gemini-2.5-flash-preview-09-2025", True),
        ("qwen/qwen3-235b-a22b-2507", "qwen/qwen3-235b-a22b-07-25", True),
        ("qwen/qwen3-coder", "qwen/qwen3-coder-480b-a35b-07-25", True),
        ("meta-llama/llama-4-maverick", "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8", True),
        ("meta-llama/llama-3.1-8b", "Meta-Llama-3.1-8B-Instruct-Turbo", True),
        ("llama-3.3-70b", "accounts/fireworks/models/llama-v3p3-70b-instruct", True),
        ("deepseek-chat", "deepseek-v4-flash", None),
        ("o1", "o1-preview-2024-09-12", None),
        ("qwen3:8b", "qwen3", None),
        ("deepseek-chat", "deepseek-reasoner", False),
        ("deepseek-chat", "gpt-4o", False),
        ("claude-opus-4.5", "anthropic/claude-4.5-sonnet-20250929", False),
        ("claude-opus-4.5", "claude-opus-5-4", False),
        ("claude-opus-latest", "claude-haiku-5-5", False),
        ("gemini-flash-latest", "gemini-2.5-flash-lite", False),
        ("gpt-4", "gpt-4-turbo", False),
        ("gpt-4", "gpt-4o", False),
        ("o3", "o3-mini", False),
        ("deepseek-v3", "deepseek-r1", False),
        ("qwen/qwen3-8b", "meta-llama/llama-3-8b", False),
        ("qwen3-30b-a3b-instruct", "qwen3-30b-a3b-thinking", False),
        ("mixtral-8x7b", "mixtral-8x22b", False),
    ],
)
def test_an_alias_is_the_same_model_and_a_sibling_is_not(asked, answered, same):
    assert same_model(asked, answered) is same


def test_a_harness_can_confess_to_a_fallback_but_not_vouch_for_a_model():
    assert identity(attempt(account={"model": "m", "fallback": False}), MODEL).outcome == "passed"
    assert identity(attempt(account={"model": "m", "fallback": True}), MODEL).outcome == "failed"
    unnamed = attempt(call(user(QUESTION), served_model=None), account={"model": "m"})
    assert identity(unnamed, MODEL).outcome == "could not tell"
    selector = call(user("Choose."), stage="select", served_model="tiny")
    assert identity(attempt(selector, call(user(QUESTION))), MODEL).outcome == "failed"


def test_under_none_a_question_may_quote_the_data_and_nothing_else_may(tmp_path):
    records = [
        Record("p1", "passage", "p1", "", shown=PASSAGE),
        Record("stop:71", "stop", "Fish Market", "2026-01-01", {"zone": "B", "lat": "4.5"}),
    ]
    (tmp_path / "store").write_text("".join(record.to_json() + "\n" for record in records))
    quoting = f"Is this so?\n{PASSAGE}"
    attempts = [
        attempt(question=quoting),
        attempt(call(user(json.dumps({"task": quoting}))), question=quoting),
        attempt(call(user(QUESTION), reply=PASSAGE), call(user(QUESTION), user(f"You said: {PASSAGE}"))),
        attempt(call(user(QUESTION), *used("web_fetch", f"<p>{PASSAGE.upper()}</p>"))),
        attempt(call(user(f"Fish Market,B,4.5\n{QUESTION}"))),
        attempt(context="Anything."),
    ]
    assert failures(NothingExtra({"s": Store(tmp_path / "store", "s", 2)}), attempts) == {3, 4, 5}


@pytest.mark.parametrize(
    ("offered", "history", "outcome"),
    [
        (["add"], used("add", "3"), "passed"),
        (["add"], used("sum", "There is no tool `sum`."), "passed"),
        (["add"], used("sum", "Tool sum not found"), "passed"),
        (["add"], used("web_fetch", PASSAGE), "failed"),
        (["add", "exec"], [], "failed"),
        ([], [], "failed"),
    ],
)
def test_only_declared_tools_are_offered_or_run(offered, history, outcome):
    assert tools(attempt(call(user(QUESTION), *history, offered=offered), tools=["add"])).outcome == outcome


def test_history_is_found_in_any_form_unless_it_is_declared_or_part_of_the_task():
    other, reply = "Which seals does it take?", "It takes the blue seals that come in the spring kit."
    rule = "Never tell the user anything that is not in the manual."
    earlier = {"task_id": "t", "since": "1", "histories": ["first"]}
    said = [
        {**earlier, "what": "question", "text": other, "question": other},
        {**earlier, "what": "reply", "text": reply, "question": other},
        {**earlier, "what": "reply", "text": "Soon.", "question": QUESTION},
        {**earlier, "what": "reply", "text": rule, "question": other, "since": "5"},
    ]
    own = f"{other} And why?"
    attempts = [
        attempt(call(user(f"Earlier the user asked: {other}\n{QUESTION}"))),
        attempt(call(user(f"Notes: {reply}\n{QUESTION}"))),
        attempt(call(user(QUESTION), {"role": "assistant", "content": "Soon."}, user(QUESTION))),
        attempt(call(user(other), user(QUESTION)), history="first"),
        attempt(call(user(f"Be brief.\n{own}")), question=own),
        attempt(call(user(f"1: FAQ: {other}\n2: Blue.\n{QUESTION}")), context=f"FAQ: {other}\nBlue."),
        attempt(call(user(f"{QUESTION}\nRead it again: {QUESTION}"))),
        attempt(call(user(f"{rule}\n{QUESTION}"))),
    ]
    assert failures(Isolation({"first"}, lambda text: text), attempts, lambda: said) == {0, 1, 2}


def test_strategies_may_choose_the_same_context_or_one_that_differs_by_a_time():
    def at(strategy, time):
        return attempt(call(user(f"Be brief.\n{time}\n{QUESTION}")), context=time, strategy=strategy)

    same = [attempt(), attempt(strategy="lookup"), at("a", "10:15"), at("b", "10:45"), at("c", "10:45")]
    assert failures(Distinct(), same) == set()
    assert failures(Distinct(), [attempt(), attempt(strategy="search", tools=["find"])]) == {0, 1}


@pytest.mark.parametrize(
    "odd",
    [
        {"store_sha256": "other"},
        {"token_allowance": 500},
        {"judge_sha256": "other"},
        {"context_sha256": "other"},
        {"calls": [call(user("Answer as you like."))]},
        {"calls": [call(user(QUESTION), sent={"temperature": 1})]},
        {"calls": [call(user(QUESTION), sent={"top_p": 0.1})]},
        {"calls": [call(user(QUESTION), sent={"max_tokens": 1}, asked={"max_tokens": 1})]},
        {"calls": [call(user("Choose."), stage="select", model="other"), call(user(QUESTION))]},
    ],
)
def test_the_attempt_that_differs_from_those_it_is_compared_with_fails_parity(odd):
    usual = {"calls": [call(user("Choose."), stage="select"), call(user(QUESTION))], "judge_sha256": "j"}
    made = [dict(usual), dict(usual), usual | odd]
    assert failures(Parity(["none"]), [attempt(*each.pop("calls"), **each) for each in made]) == {2}


def test_an_allowance_a_short_step_and_a_selectors_new_choice_keep_parity():
    allowed = attempt(call(user(QUESTION), sent={"max_tokens": 20}), token_allowance=120, task_id="a")
    step = call(user("Plan."), sent={"max_tokens": 20}, asked={"max_tokens": 20})
    chosen = [attempt(context=text, strategy="selected") for text in ("One.", "Two.")]
    assert failures(Parity(["none"]), [allowed, attempt(step, call(user(QUESTION))), *chosen]) == set()


def test_a_harnesss_usage_must_be_that_of_its_calls():
    first, second = call(user(QUESTION)), call(user(QUESTION), *used("add", "3"))

    def outcome(claimed, *calls):
        return accounting(attempt(*calls, account={"prompt_tokens": claimed})).outcome

    assert outcome(200, first, second) == "passed"
    assert outcome(200, first, first, second) == "passed"  # resumed
    assert outcome(300, first, second) == outcome(100, first, second) == "failed"
    assert accounting(replace(attempt(), calls=[])).outcome == "failed"


def test_a_call_with_no_owner_is_found(tmp_path):
    home = Home(tmp_path)
    owners = {"prepare-1": "prepare", "verdict-1": "judge", "probe-1": "setup", f"{'a' * 32}-0": "answer"}
    for more, named in (({}, None), ({"nobody": "answer"}, "They are booked to `nobody`.")):
        calls = [{"owner": owner, "stage": stage, "cell": "c"} for owner, stage in (owners | more).items()]
        write_rows(home.partition("calls", "s", "c"), CallRow, calls)
        with results_of(home) as connection:
            found = ownerless(connection, "s")
        assert found.reason.endswith(named) if named else found is None


def test_an_invalidation_names_its_rows_and_its_number_is_not_used_again(tmp_path):
    home, row = Home(tmp_path), {"attempt_id": "a", "round": 0, "finished_at": "1"}

    assert validity.invalidate(home, [row], "Hot.") == 1
    assert validity.invalid_attempts(home, "s") == {("a", 0)}
    validity.undo(home, 1)
    assert not validity.invalid_attempts(home, "s")
    with pytest.raises(CtxbenchError, match="None is in force"):
        validity.undo(home, 1)
    assert validity.invalidate(home, [row], "Hot.") == 2


def test_a_strategys_reply_is_held_to_its_answer_and_its_calls():
    def worked(reply='{"answer": 4}', **columns):
        given = {"answered_by": "strategy", "strategy_answer": ["4"], "task_type": "number", "reply": reply}
        return attempt(call(user("Write SQL."), stage="select", **columns), context="4", **given)

    assert [audit(worked()).outcome for audit in (delivery, accounting)] == ["passed", "passed"]
    assert not failures(Parity(()), [worked()])
    assert delivery(worked('{"answer": 5}')).outcome == "failed"
    assert delivery(worked(prompt_tokens=1)).outcome == "failed"
    assert accounting(worked(completion_tokens=9)).outcome == "failed"
    assert failures(Parity(()), [worked(), worked(), worked(model="other")]) == {2}
