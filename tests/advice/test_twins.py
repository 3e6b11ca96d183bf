"""One system on several devices is not its own rival, and gains nothing by what does not fit."""

from assets.lab import measure
from benchmark_assets.results.advice.advice import Doubt
from project import served
from scripted import ScriptedServer

TASKS = (
    "Question,Answer\n" + "".join(f"Is it {n}?,yes\n" for n in range(20)) + f"Is it {'very ' * 700}long?,no\n"
)


def advice_on(project, strategies, **devices):
    project.write("plants.csv", "name,colour\nfern,green\nrose,red\n")
    project.write("tasks.csv", TASKS)
    with ScriptedServer(lambda body: '{"answer": true}') as server:
        suite = {"data": "plants.csv", "tasks": "tasks.csv"}
        project.study(suite, strategies=strategies, models={"m": served(server)}, devices=devices)
        return measure(project).suites[0].advice.advice


def test_the_device_on_which_everything_fits_is_picked_and_its_twin_is_no_rival(project):
    advice = advice_on(project, ["full"], tight={"context_window": 600}, wide={"context_window": 4096})
    assert advice.choice.pick == "m__full__direct__wide"
    assert advice.left_out == {"m__full__direct__tight": "some of its attempts fit only on another device"}
    assert set(advice.doubts(advice.choice)) - {Doubt.STALE} == {Doubt.NO_RIVAL}
