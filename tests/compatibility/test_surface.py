from compatibility.surface import differences, excused, listed, live


def test_the_public_surface_is_the_one_that_is_listed(tmp_path):
    removed, added = differences(listed(), live(tmp_path))
    told = [
        *(f"REMOVED, though programs rely on it. Put it back, or see surface.py: {line}" for line in removed),
        *(f"ADDED, and to be kept for ever. Hide it, or run surface.py to list it: {line}" for line in added),
    ]
    assert not told, "\n".join(told)


def test_a_line_may_go_only_with_its_upgrade_step():
    changelog = (
        "- `variable A` is gone.\n  Upgrade: set B.\n- `variable C` is gone.\n- `variable D`. Upgrade:\n"
    )
    assert excused(changelog) == {"variable A"}
