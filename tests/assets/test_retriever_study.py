"""Retrievers of the real libraries, a function and a service, measured in one study."""

import json

import pytest
import yaml

from project import prompt_of, served
from scripted import ScriptedServer
from web import Send, Site

KEY = "pass-of-the-service"
TOWN = """\
# Harbour
The harbour shelters forty boats. After the flood it was rebuilt by Ilse Marrow.

# Fuel
Diesel costs 19 crowns a litre. The pump is on the east quay.
"""
TASKS = [
    {
        "id": "who",
        "question": "Who rebuilt the harbour?",
        "answer": "Ilse Marrow",
        "evidence": "rebuilt by Ilse",
    },
    {
        "id": "fuel",
        "question": "What does diesel cost?",
        "answer": "19 crowns",
        "evidence": "costs 19 crowns",
    },
]
CHAIN = """\
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore


class Counts(Embeddings):
    def embed_query(self, text):
        return [text.lower().count(word) + 0.01 for word in ("harbour", "diesel")]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


with open("town.md") as file:
    store = InMemoryVectorStore.from_texts(file.read().split("\\n\\n"), Counts())
retriever = store.as_retriever(search_kwargs={"k": 1})
"""
LLAMA = """\
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode


class Counts(BaseEmbedding):
    def _get_text_embedding(self, text):
        return [text.lower().count(word) + 0.01 for word in ("harbour", "diesel")]

    _get_query_embedding = _aget_query_embedding = _get_text_embedding


def make(texts):
    index = VectorStoreIndex([TextNode(text=text) for text in texts], embed_model=Counts())
    return index.as_retriever(similarity_top_k=2)
"""


def search(request):
    if "diesel" in json.loads(request.body)["q"]:
        return Send(f"refused {request.headers['Authorization']}".encode(), 503)
    chunks = ["After the flood it was rebuilt", "by Ilse\nMarrow.", "Gulls nest here. " * 200]
    return json.dumps({"found": [{"id": at, "text": text} for at, text in enumerate(chunks)]}).encode()


def answer(body):
    return json.dumps(
        {"answer": next(each["answer"] for each in TASKS if each["question"] in prompt_of(body))}
    )


@pytest.mark.slow
def test_langchain_llamaindex_and_a_service_run_beside_rerank(project):
    for name, text in {"town.md": TOWN, "chain.py": CHAIN, "llama.py": LLAMA}.items():
        project.write(name, text)
    project.write("tasks.yaml", yaml.safe_dump(TASKS))
    project.write(".env", f"SEARCH_PASS={KEY}")
    with Site(search) as site, ScriptedServer(answer) as model:
        service = {
            "url": site.url,
            "field": "q",
            "texts": "found",
            "headers": {"Authorization": "$SEARCH_PASS"},
        }
        settings = {
            "suites": {
                "town": {"kind": "documents", "data": "town.md", "tasks": "tasks.yaml", "context_budget": 80}
            },
            "plugins": {"chain": "chain.py:retriever", "llama": "llama.py:make", "service": service},
            "models": {"scripted": served(model)},
        }
        project.study(**settings, strategies=["chain", "llama", "service", "rerank"])
        project.ctxbench("run", "--no-models", exits=1)
        rows = {(row["strategy"], row["task_id"]): row for row in project.rows("from retrieval")}
        failed = rows.pop(("service", "fuel"))
        assert "503 Service Unavailable: refused [key]" in failed["error"] and failed["recall"] == 0
        assert len(rows) == 7
        for row in rows.values():
            assert (row["error"], row["recall"], row["answer_delivered"]) == (None, 1, True), row
            assert row["seconds"] > 0 and 0 < row["tokens_injected"] <= 80
        assert [rows[name, "who"]["precision"] for name in ("chain", "llama", "service")] == [1, 0.5, 2 / 3]
        assert rows["llama", "who"]["prepare_seconds"] > 0

        asked = len(site.requests)
        project.study(**settings, strategies=[{"service": {"k": 2}}])
        project.ctxbench("run", exits=1)
        assert {json.loads(request.body).get("k") for request in site.requests[asked:]} == {2}
    assert project.column("select correct from attempts order by task_id") == [False, True]
    assert not project.rows("from audits where outcome = 'failed'")
    files = (file for file in project.home().path.rglob("*") if file.is_file())
    assert not [file for file in files if KEY.encode() in file.read_bytes()]
