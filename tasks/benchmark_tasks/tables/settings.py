from benchmark_tasks.settings import Settings


class TableSettings(Settings):
    """The `table:` block of a suite. Whatever it leaves out is worked out from the data."""

    time: str | None = None
    ignore: tuple[str, ...] = ()
