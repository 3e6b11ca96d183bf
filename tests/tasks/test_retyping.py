from random import Random

import pytest

from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.retyping import retyped, spelt_out

NAMES = ["Art Museum (MOA)", "Dock Street (NB)", "Dock Street (SB)", "Elm & Vine", "Pier 4", "Old Mill Lane"]


def spellings(name: str, exists: bool = True) -> set[str]:
    guard, rng = Guard(NAMES), Random(0)
    return {spelt_out(retyped(name, guard, exists, rng), rng) for _ in range(400)}


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Art Museum (MOA)", {"MOA", "Art Msueum MOA"}),
        ("Dock Street (NB)", {"Dock Strt NB", "NB Dock Street"}),
        ("Elm & Vine", {"Vine & Elm"}),
        ("Pier 4", {"Pier #4"}),
        ("Old Mill Lane", {"Old Mill", "Mill Lane, Old"}),
    ],
)
def test_names_are_typed_in_the_ways_that_people_type_them(name: str, typed: set[str]) -> None:
    assert {each.lower() for each in typed} <= {each.lower() for each in spellings(name)}


def test_what_tells_two_real_names_apart_is_never_dropped() -> None:
    assert all("sb" in typed.lower() for typed in spellings("Dock Street (SB)"))


def test_an_absent_name_keeps_the_word_that_makes_it_absent() -> None:
    assert all("Pier" in typed for typed in spellings("Old Mill Lane Pier", exists=False))
