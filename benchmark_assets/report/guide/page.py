"""The guide as one Markdown page, to publish."""

from collections.abc import Sequence

from benchmark_assets.report.guide.credits import credit
from benchmark_assets.report.guide.facts import Facts
from benchmark_assets.report.guide.models import model_tables
from benchmark_assets.report.guide.names import Names
from benchmark_assets.report.guide.picks import picks_table
from benchmark_assets.report.guide.strategies import strategies_table
from benchmark_assets.report.rendering import load_templates


def guide_page(names: Names, unpicked: Sequence[str], chart: str | None) -> str:
    """`unpicked` are the suites that have no pick, and `chart` is the name of the file beside the page."""
    together = names.together()
    template = load_templates().get_template("guide.md")
    return template.render(
        facts=Facts(names),
        unpicked=unpicked,
        chart=chart,
        picks=picks_table(names),
        models=model_tables(names),
        strategies=strategies_table(names),
        credits={name: credit(same[0]) for name, same in together.items()},
    )
