"""Loads the report's templates, with their filters."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from benchmark_assets.report.charts import retrieval_charts
from benchmark_assets.report.table import figure, markdown_text
from benchmark_assets.report.trade_charts import trade_charts


@cache
def load_templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("benchmark_assets.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        optimized=False,  # each is rendered once or twice, so compiling is most of its cost
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "text": markdown_text,
        "figure": figure,
        "trade_charts": trade_charts,
        "retrieval_charts": retrieval_charts,
    }
    return templates
