"""A schedule that a study accepts is one that Dagster accepts."""

from contextlib import suppress
from random import Random

import dagster as dg
import pytest
from pydantic import TypeAdapter, ValidationError

from benchmark_tasks.data.origin import Cron

check = TypeAdapter(Cron).validate_python
TERMS = "0 1 7 12 31 60 1-5 5-1 0-7 */2 */0 */45 1-5/2 5/10 */2/2 1,3 1,* l 5l lw 1#2 ?"
TERMS += " jul feb sun mon-fri fri-sun"


def test_dagster_accepts_what_is_accepted():
    rng, accepted = Random(0), set()
    for _ in range(600):
        with suppress(ValidationError):
            accepted.add(check(" ".join(rng.choice(["*", rng.choice(TERMS.split())]) for _ in range(5))))
    assert len(accepted) > 50
    for schedule in accepted | {check("@Daily"), check("0 6 * JUL Mon-Fri")}:
        assert dg.ScheduleDefinition(job_name="refresh", cron_schedule=schedule).cron_schedule == schedule


@pytest.mark.parametrize("schedule", ["", "daily", "0 6 * *", "0 0 6 * * *", "0 24 * * *", "0 6 30 feb *"])
def test_a_faulty_schedule_is_refused(schedule):
    with pytest.raises(ValidationError, match="Write minute, hour"):
        check(schedule)
