"""The built-in study of documents, with scripted models in place of the embedded ones."""

import json
import shutil
from collections import Counter

import pytest
import yaml

from benchmark_tasks.data.settings import located
from judges import fair, is_for_the_judge
from project import CHECKOUT, prompt_of, served
from scripted import ScriptedServer

MARKUP = "<|endoftext|> <script>alert(1)</script>"


def model(body):
    """Selects the first passage, summarises in a line, and repeats any markup that it is shown."""
    if is_for_the_judge(body):
        return fair(body)
    fields = body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})
    seen = MARKUP if MARKUP in prompt_of(body) else "Nothing."
    if "chunks" in fields:
        return '{"chunks": [1]}'
    if "answer" not in fields:
        return f"A summary. {seen}"
    closed = "A" if "enum" in fields["answer"] else fields["answer"]["type"] == "boolean"
    return json.dumps({"answer": closed or seen})


@pytest.mark.slow
def test_the_published_shape_gives_144_graded_attempts_with_each_stages_cost_and_markup_stays_text(project):
    study = yaml.safe_load((CHECKOUT / "partitions/benchmark_partitions/builtin/documents.yaml").read_text())
    suite = study["suites"]["manuals"]
    shutil.copytree(located(suite["data"], project.path), project.path / "manuals")
    for file in (project.path / "manuals").iterdir():
        file.write_text(file.read_text().replace("\n\n", f"\n\nIt prints {MARKUP} at times. ", 1))
    suite["data"] = "manuals"
    with ScriptedServer(model) as server:
        price = {"input": 1, "output": 2}
        study["models"] = {
            name: served(server, litellm=f"openai/{name}", price=price) for name in study["models"]
        }
        study["roles"]["judge"] = "granite"
        project.write("study.yaml", yaml.safe_dump(study | {"budget": {"usd": 5}}))
        project.ctxbench("run")

    attempts = project.rows("select * from attempts")
    assert Counter((row["status"], row["valid"], row["correct"] is None) for row in attempts) == {
        ("answered", True, False): 144
    }
    shape = Counter((row["model"], row["strategy"], row["task_type"]) for row in attempts)
    assert list(shape.values()) == [6] * 24
    # `true` and `A` are right as often as they are the answer, which the sample spreads evenly.
    right = Counter(row["task_type"] for row in attempts if row["correct"])
    assert right["boolean"] == 24 and right["choice"] in (8, 16) and not right["open"]

    stages = {
        row["stage"]: row
        for row in project.rows("select stage, count(*) n, sum(usd) usd from calls group by 1")
    }
    assert all(stages[stage]["usd"] > 0 for stage in ("prepare", "select", "answer", "judge"))
    assert (stages["prepare"]["n"], stages["answer"]["n"]) == (2, 144)

    echoed = Counter(row["strategy"] for row in attempts if MARKUP in row["reply"])
    assert echoed == {"full": 12, "selected": 12, "compressed": 12}
    pages = [file.read_text() for file in project.home().report.rglob("*.html")]
    assert any("&lt;|endoftext|&gt; &lt;script&gt;alert(1)" in page for page in pages)
    assert not any("<script>alert" in page for page in [*pages, project.report("report.md")])
