import json
from decimal import Decimal

import pytest

from benchmark_partitions.cells import Cell, cells_of
from benchmark_partitions.study import Study
from benchmark_partitions.study_file import read_study_file
from benchmark_tasks.data.errors import CtxbenchError

SUITE = "suites:\n  buses: {kind: records, data: feed}\n"


@pytest.fixture
def read(tmp_path):
    def study(text):
        (tmp_path / "study.yaml").write_bytes(text.encode())
        return read_study_file(tmp_path / "study.yaml").study()

    return study


def test_everything_but_suites_has_a_default(read, tmp_path):
    study = read(SUITE)
    assert study.suites["buses"].data == tmp_path / "feed"
    assert study.budget.usd == Decimal("1.15")
    assert cells_of(study, "buses")[0] == Cell("granite", "none", "langgraph", "local")


def test_a_model_answers_on_every_device_unless_runs_on_names_some(read):
    study = read(
        SUITE + "models: {a: {embedded: x/a}, b: {embedded: x/b}}\ndevices: {small: {}, large: {}}\n"
        "runs_on: {b: large}\n"
    )
    pairs = {(cell.model, cell.device) for cell in cells_of(study, "buses")}
    assert pairs == {("a", "small"), ("a", "large"), ("b", "large")}


def test_a_study_is_remembered_whole(read):
    study = read(
        SUITE + "models:\n  m: {litellm: openai/x, temperature: default, price: free, params: {seed: 1}}\n"
        "budget: {usd: 0.10}\ntoken_allowance: derived\nplugins: {mine: 'mine.py:Mine'}\n"
    )
    assert Study.model_validate(json.loads(json.dumps(study.model_dump(mode="json")))) == study


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + SUITE.replace("\n", "\r\n") + "strategies: [none, lookup]\r\n",
        SUITE + "strategies: [none, lookup]\nharnesses: LangGraph\nbudget: {usd: }\n",
        SUITE + "strategies:\n- None\n- Lookup\nmodels:\n",
        "---\n# Mine\n" + SUITE.replace("records", "Records") + "\n\nstrategies: [none, lookup,]\n",
    ],
)
def test_a_study_as_people_type_it(read, typed):
    study, clean = read(typed), read(SUITE + "strategies: [none, lookup]\n")
    assert (study.suites, cells_of(study, "buses")) == (clean.suites, cells_of(clean, "buses"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUITE + "repeat: 2\n", r"line 3.*`repeats`"),
        (SUITE.replace("data", "dta"), r"line 2.*`data`"),
        (SUITE + "repeats: 0\n", r"line 3.*`repeats`"),
        (SUITE + "seed: 1\nseed: 2\n", r"line 4.*seed"),
        (SUITE + "budget: 5\n", r"line 3.*`budget`"),
        (SUITE + "budget: {usd: 1,50}\n", r"line 3.*comma"),
        (SUITE + "models:\n  m: {litellm: a/b, price: {input: 0,30, output: 1}}\n", r"line 4.*comma"),
        (SUITE + "devices: {small: {context_window: 4,096}}\n", r"line 3.*comma"),
        (SUITE + "budget: {usd:0.10}\n", r"line 3.*lacks its"),
        (SUITE.replace("feed", "feed, scales: [1,000, 5,000]"), r"line 2.*scales"),
        (SUITE + "models:\n  a__b: {embedded: x/y}\n", r"line 4.*short name"),
        (SUITE + "answer_with: [granit]\n", r"line 3.*`granite`"),
        (SUITE + "runs_on: {granit: local}\n", r"line 3.*`granite`"),
        (SUITE + "runs_on: {granite: [locl]}\n", r"line 3.*`devices`.*`local`"),
        (SUITE + "runs_on: {granite: []}\n", r"line 3.*empty"),
        (SUITE + "\tseed: 1\n", r"line 3"),
        ("", "not a study"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(read, text, message):
    with pytest.raises(CtxbenchError, match=message):
        read(text)


def test_a_key_in_the_wrong_place_is_not_repeated(read):
    with pytest.raises(CtxbenchError) as refusal:
        read(SUITE + "models:\n  m: {litellm: openai/x, api_key_env: sk-secret-123}\n")
    assert "sk-secret" not in str(refusal.value)
