"""The templates, and how text is kept as text in each format."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from benchmark_assets.report.charts import retrieval_charts
from benchmark_assets.report.table import figure
from benchmark_assets.report.trade_charts import trade_charts


def _markdown_text(text: str) -> str:
    """Escapes text for Markdown, but for underscores inside words and plain names in backticks."""
    marks = r"(?<!`)(`[\w .:=/-]+`)(?!`)|[\\`*\[\]<>|&~$]|(?<!\w)_+|_+(?!\w)"
    return re.sub(marks, lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))


def load_templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("benchmark_assets.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "text": _markdown_text,
        "figure": figure,
        "trade_charts": trade_charts,
        "retrieval_charts": retrieval_charts,
    }
    return templates
