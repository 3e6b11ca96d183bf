import os
import random
import signal
import threading
import time

from project import Project, first_record, prompt_of, served
from scripted import Say, ScriptedServer

KILLS = 20 if os.environ.get("CI") else 6
TIMES = "seconds, step_seconds, prepare_seconds, prepare_cpu_seconds, finished_at"
MACHINE = "peak_rss_mb, prepare_peak_rss_mb, other_cores, busy, prompt_cache"
VARYING = f"{TIMES}, {MACHINE}, calls, calls_unknown, usd"
RESULTS = f"select * exclude ({VARYING}) from attempts order by attempt_id"
TASKS = """\
id,type,question,answer,evidence
a,ids,Which route is the Harbor Loop?,route:510,route:510
b,ids,Which routes serve the Boatyard?,route:671,stop:4384
c,boolean,Is there a Harbor Loop?,yes,route:510
"""


def test_kills_at_random_moments_change_no_result(project, tmp_path):
    chance, lanes = random.Random(0), 2
    with ScriptedServer(lambda body: Say(first_record(body), delay=0.02)) as server:
        settings = {
            "models": {"m": served(server, price={"input": 1, "output": 2}, concurrency=lanes)},
            "repeats": 20,
        }
        alone = Project(tmp_path / "alone")
        alone.study(**settings)
        started = time.monotonic()
        alone.ctxbench("run")
        whole, calls, bill = time.monotonic() - started, server.calls, server.bill

        project.study(**settings)
        kills = among_calls = 0
        while kills < KILLS:
            # Half at any moment of a run, and half soon after a call, which is a small share of its time.
            process, seen = project.start("run"), server.calls
            if kills % 2:
                while process.is_alive() and server.calls == seen:
                    process.join(0.005)
                process.join(chance.uniform(0, 0.08))
            else:
                process.join(chance.uniform(0, whole * (kills + 2) / KILLS / 2))
            if not process.is_alive():
                assert process.exitcode == 0
                break
            process.kill()
            process.join()
            kills, among_calls = kills + 1, among_calls + (server.calls > seen)
            assert not project.left_running()
        while kills < KILLS:  # the calls are all made, so the rest fall on grading and reporting
            process = project.start("run")
            process.join(chance.uniform(0, whole / 2))
            kills += process.is_alive()
            process.kill()
            process.join()
        project.ctxbench("run")

    assert among_calls and len(expected := alone.rows(RESULTS)) == calls == 120
    assert project.rows(RESULTS) == expected
    assert project.column("select count(*) from history") == [120]
    assert project.column("select count(*) from calls where state = 'replied'") == [120]
    [lost] = project.column("select count(*) from calls where state = 'lost' and usd = usd_reserved")
    assert server.calls - 2 * calls <= lost <= among_calls * lanes + kills
    assert project.column("select sum(usd) from calls")[0] >= float(server.bill - bill) - 1e-9


def test_ctrl_c_ends_the_run_and_the_same_command_carries_on(project):
    hanging = threading.Event()

    def script(body):
        if server.calls == 3:
            hanging.set()
        return Say(first_record(body), delay=600 * (server.calls == 3))

    with ScriptedServer(script) as server:
        project.study(models={"m": served(server)})
        process = project.start("run")
        assert hanging.wait(200)
        os.killpg(process.pid, signal.SIGINT)
        message = project.finish(process, exits=130).stderr
        assert "the same command carries on" in message and "Trying again" not in message
        assert not project.left_running()
        project.ctxbench("run")
    assert server.calls == 7
    assert project.column("select status from history") == ["answered"] * 6


def test_a_change_reruns_only_what_it_touches(project, model):
    def asked_again():
        model.requests.clear()
        project.ctxbench("run")
        return [prompt_of(body) for body in model.requests]

    project.write("tasks.csv", TASKS)
    project.study({"tasks": "tasks.csv"}, models={"m": served(model)})
    assert len(asked_again()) == 3
    assert project.column("select correct from attempts where task_id = 'b'") == [False]

    project.write("tasks.csv", TASKS.replace("Which route is", "What is").replace("route:671", "stop:4384"))
    [prompt] = asked_again()
    assert "What is the Harbor Loop?" in prompt
    assert project.column("select correct from attempts where task_id = 'b'") == [True]

    project.write("prompts/boolean.txt", "Say yes or no.")
    project.study({"tasks": "tasks.csv"}, models={"m": served(model)}, prompts="prompts")
    [prompt] = asked_again()
    assert "Is there a Harbor Loop?" in prompt
    assert project.column("select count(*) from attempts union all select count(*) from history") == [3, 5]


def test_failed_attempts_run_again_only_on_request_and_their_rows_are_kept(project):
    with ScriptedServer(lambda body: Say("No.", status=400) if server.calls in (2, 4) else "{}") as server:
        project.study(models={"m": served(server)})
        project.ctxbench("run", exits=1)
        assert "--retry-failed" in project.ctxbench("run", exits=1).stderr
        assert server.calls == 6
        project.ctxbench("run", "--retry-failed")
    assert server.calls == 8
    assert project.column("select status from attempts") == ["answered"] * 6
    assert project.column("select count(*) from history where status = 'error'") == [2]
