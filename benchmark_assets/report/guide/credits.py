"""Where each suite's data and questions came from."""

from pathlib import Path

from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.table import markdown_text
from benchmark_tasks.data.public_sets import PUBLIC_SETS, PublicSet, set_at


def _public_set(suite: Measured) -> PublicSet | None:
    """A set that lay in another folder, as on another machine, is known by both its name and its layout."""
    data = suite.experiment.study.suites[suite.name].data
    found = PUBLIC_SETS.get(set_at(data) or suite.name)
    return found if found and isinstance(data, Path) and data.match(found.path) else None


def credit(suite: Measured) -> str:
    """In Markdown. A user's file is named without its folder, since the page is made to be shared."""
    if found := _public_set(suite):
        return f"[{found.title}]({found.home_page}), {found.authors}. Licence: {found.licence}."
    source = suite.manifest.snapshot.source
    return markdown_text(Path(source).name if Path(source).is_absolute() else source)
