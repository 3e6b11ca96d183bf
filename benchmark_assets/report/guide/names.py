"""Names for the suites, models and devices of several homes, which may use one name for different things."""

from collections.abc import Callable, Sequence

from benchmark_assets.report.guide.measured import Measured
from benchmark_partitions.cells import Cell


class Names:
    """A name stands as it is, unless it has several meanings. Then it gets the number of its home."""

    def __init__(self, suites: Sequence[Measured]) -> None:
        self._suites = suites
        self._homes = list(dict.fromkeys(suite.experiment.home for suite in suites))

    def _told_apart(self, suite: Measured, name: str, meaning: Callable[[Measured], object]) -> str:
        """`meaning` is None for a suite that does not use the name."""
        users = [each for each in self._suites if meaning(each) is not None]
        same = [each for each in users if meaning(each) == meaning(suite)]
        return name if same == users else f"{name} #{self._homes.index(same[0].experiment.home) + 1}"

    def suite(self, suite: Measured) -> str:
        def data(each: Measured) -> str | None:
            return each.manifest.snapshot.sha256 if each.name == suite.name else None

        return self._told_apart(suite, suite.name, data)

    def model(self, suite: Measured, name: str) -> str:
        def weights(each: Measured) -> object:
            model = each.experiment.study.models.get(name)
            return model and (model.embedded, model.file, model.litellm)

        return self._told_apart(suite, name, weights) if weights(suite) else name

    def device(self, suite: Measured, name: str) -> str:
        """Where two homes ran one suite on the device, each keeps its own results."""
        there = [self.suite(each) for each in self._suites if name in each.by_device]
        twice = len(set(there)) < len(there)

        def limits(each: Measured) -> object:
            device = each.experiment.study.devices.get(name)
            return (device, twice and each.experiment.home) if name in each.by_device else None

        return self._told_apart(suite, name, limits)

    def setup(self, suite: Measured, cell: Cell) -> str:
        return f"{self.model(suite, cell.model)} on {self.device(suite, cell.device)}"

    def together(self) -> dict[str, list[Measured]]:
        """Each suite's results in every home, with those on one kind of data side by side."""
        kinds, found = [suite.data for suite in self._suites], dict[str, list[Measured]]()
        for suite in sorted(self._suites, key=lambda suite: kinds.index(suite.data)):
            found.setdefault(self.suite(suite), []).append(suite)
        return found


def strategy_name(suite: Measured, cell: Cell) -> str:
    """With the harness, where the suite has several."""
    several = len({Cell.from_key(key).harness for key in suite.advice.outcomes.cells}) > 1
    return cell.strategy + f" in {cell.harness}" * several
