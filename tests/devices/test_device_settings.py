import random

import pytest

from benchmark_assets.home.experiment import choose, recall
from benchmark_partitions.cells import cells_of
from benchmark_partitions.devices import PRESETS, Device, megabytes
from benchmark_tasks.data.errors import CtxbenchError

SUITE = "suites: {s: {kind: records, data: 'sample:harborview'}}\n"


def chosen(project, text):
    project.write("study.yaml", SUITE + text)
    return choose(str(project.path / "study.yaml"), project.home().path)


@pytest.mark.parametrize(
    "typed", ["1536MB", "1.5 GB", "1.5GiB", "1,5 gb", "1,536 MB", "1 536 Mi", "1.5G", "1.50 gigabytes"]
)
def test_memory_is_read_as_people_type_it(project, typed):
    assert chosen(project, f"devices:\n  d:\n    ram: {typed}\n").study.devices["d"].ram == 1536


def test_every_spelling_of_a_size_means_the_same():
    chance = random.Random(0)
    for _ in range(300):
        amount, space = chance.randrange(1, 4000) * 256, chance.choice(["", " ", "\N{NO-BREAK SPACE}"])
        number, unit = chance.choice(
            [(amount, "MB"), (f"{amount:,}", "MiB"), (amount / 1024, "GB"), (f"{amount * 1024:,}", "kB")]
        )
        assert megabytes(f"{number}{space}{chance.choice([str.lower, str.upper, str])(unit)}") == amount


@pytest.mark.parametrize(
    ("devices", "message"),
    [
        ("{d: {ram: 512}}", "with its unit"),
        ("{d: {ram: -1GB}}", "with its unit"),
        ("{d: {ram: '1,500GB'}}", "with its unit"),
        ("{d: {ram: 1,5GB}}", "comma"),
        ("{d: {ram: 1.024MB}}", "that is 1 MB.*Check the unit"),
        ("{d: {cores: 0.5}}", "whole number"),
        ("{d: {cores: 0}}", "greater than 0"),
        ("{d: {memory: 1GB}}", "unknown key `memory`"),
        ("{d: 1core-500mb}", "Did you mean `1core-512mb`"),
        ("[raspberry-pi]", "no such preset.*8core-16gb"),
    ],
)
def test_a_limit_that_is_unclear_is_refused_by_line(project, devices, message):
    with pytest.raises(CtxbenchError, match=f"line 2.*{message}"):
        chosen(project, f"devices: {devices}\n")


def test_presets_are_the_limits_that_their_names_say_and_a_home_remembers_them(project):
    experiment = chosen(project, f"devices: [{', '.join(PRESETS).upper()}]\n")
    for name, device in experiment.study.devices.items():
        cores, ram = name.split("core-")
        assert device == Device(cores=cores, ram=ram)
    experiment.home.create()
    experiment.remember()
    assert recall(experiment.home).study.devices == experiment.study.devices
    assert chosen(project, "devices: {pi: 1core-1gb, here: {}}").study.devices["pi"].ram == 1024


def test_the_built_in_study_crosses_two_models_three_strategies_and_three_devices(project):
    cells = cells_of(choose("devices", project.path).study, "records")
    sizes = [len({getattr(cell, axis) for cell in cells}) for axis in ("model", "strategy", "device")]
    assert (sizes, len(cells)) == ([2, 3, 3], 18)
