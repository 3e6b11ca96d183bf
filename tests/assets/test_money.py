import re
from decimal import Decimal

from assets.lab import measure
from project import first_record, served
from scripted import Say, ScriptedServer, Tokens

PRICE = {"input": 1, "cached_input": 0.1, "output": 2}


def test_a_run_stops_at_the_cap_and_a_higher_cap_finishes_it(project):
    with ScriptedServer(lambda body: Say(first_record(body), Tokens(1000, 200))) as server:
        models = {"m": served(server, price=PRICE)}
        project.study(models=models, budget={"usd": 0.005})
        message = project.ctxbench("run", exits=1).stderr
        stopped = project.column("select count(*) from attempts where status = 'budget_stop'")[0]
        assert 0 < stopped < 6 and server.bill <= Decimal("0.005")
        assert "budget.usd" in message and f"{stopped} budget_stop" in project.report()
        assert (
            f"takes up {stopped} that stopped early" in project.report() and "unfinished" in project.report()
        )
        project.study(models=models, budget={"usd": 1})
        output = project.ctxbench("run")
    assert project.column("select distinct status from attempts") == ["answered"]
    assert (server.calls, server.bill) == (6, Decimal("0.0084"))
    assert "for 0.008400 USD at list prices" in output.stdout


def test_unknown_usage_makes_totals_lower_bounds(project):
    with ScriptedServer(lambda body: Say("{}", Tokens(1000, 200), missing_usage=server.calls == 2)) as server:
        project.study(models={"m": served(server, price=PRICE)})
        project.ctxbench("run", "--limit", 3)
    assert "| ≥ 2,000 | ≥ 400 | ≥ 0.002800 |" in project.report("report.md")
    assert project.column("select count(*) from attempts where prompt_tokens is null") == [1]


def test_plan_sends_nothing_and_bounds_what_the_run_then_reserves(project, model):
    project.study(
        models={"m": served(model, price=PRICE, context_window=2048)},
        strategies=["full", "oracle"],
        repeats=2,
    )
    [total] = re.findall(r"^Total +(.*\S)", project.ctxbench("plan").stdout, re.M)
    attempts, calls, not_sent, _, _, worst = total.split()
    assert (attempts, calls, not_sent) == ("24", "12", "12")
    assert not model.visits and not project.home().exists()
    project.ctxbench("run")
    assert model.calls == 12
    assert f"{project.column('select sum(usd_reserved) from calls')[0]:.6f}" == worst
    assert re.search(r"^Total +24 +0 ", project.ctxbench("plan").stdout, re.M)


def test_a_probe_makes_one_metered_call_for_each_model(project, model):
    with ScriptedServer(lambda body: Say("Wrong key sk-secret-0123456789", status=401)) as refusing:
        bad = served(refusing, api_key_env="MY_KEY")
        project.study(models={"good": served(model, price=PRICE), "bad": bad})
        project.write(".env", "MY_KEY=sk-secret-0123456789\n")
        output = project.ctxbench("plan", "--probe", exits=1)
    assert (model.calls, refusing.calls) == (1, 1)
    assert "good answered" in output.stdout and "the probe of bad failed" in output.stderr
    assert project.column("select usd from calls where model = 'good'") == [float(model.bill)]
    kept = [file.read_bytes() for file in project.home().path.rglob("*") if file.is_file()]
    assert "sk-secret" not in str([output, kept, project.rows("from calls")])


def test_a_derived_allowance_is_the_highest_median_plus_30_percent_in_every_cell(project):
    def script(body):
        return Say(first_record(body), Tokens(400 if body["model"] == "wordy" else 200, 100))

    with ScriptedServer(script) as server:
        models = {name: served(server, litellm=f"openai/{name}") for name in ("terse", "wordy")}
        suite = {"scales": [250], "limit": 1}
        project.study(suite, models=models)
        project.ctxbench("run")
        project.study(suite, models=models, token_allowance="derived")
        project.ctxbench("run")
    assert project.column("select token_allowance from attempts") == [650, 650]


def test_an_attempts_tokens_are_all_that_was_billed(project):
    replies = [
        Say(filtered=True, usage=Tokens(100, 20)),
        Say("", Tokens(100, 256, reasoning=256), cut_off=True),  # it is asked again, with room to think
        Say("{}", Tokens(100, 300, reasoning=290)),
    ]
    with ScriptedServer(lambda body: replies.pop(0)) as server:
        project.study(models={"m": served(server, price=PRICE)})
        measure(project, limit=2)
    found = project.rows("select status, valid, prompt_tokens, completion_tokens from attempts order by all")
    assert [tuple(row.values()) for row in found] == [("answered", True, 200, 556), ("error", True, 100, 20)]
