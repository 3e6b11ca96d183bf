"""Opens an exported strategy, on the index that came with it or on newer data."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from benchmark_assets.cli.export.runtime.manifest import INDEX, Manifest
from benchmark_assets.cli.export.runtime.stand_ins import FILES
from benchmark_assets.harnesses.prompt import ANSWERS, prompt_of
from benchmark_assets.harnesses.strategy_reply import strategy_reply
from benchmark_assets.strategies.library import Ask, CutOff, Selector, asked_through, current_store, plainly
from benchmark_assets.strategies.protocol import Context, Strategy
from benchmark_tasks.data.dates import parse_date
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.replies import ANSWER_KEY, spoken, structured
from benchmark_tasks.data.sources import SOURCES
from benchmark_tasks.data.sources.source import Source

_GIVE_A_MODEL = "Give `open` an `ask` function, or a `base_url` and a `model` (--base-url and --model)."


@dataclass(frozen=True)
class Answer:
    """`values` are the items of the answer, `reply` is as it was given, and `by` is `model` or `strategy`."""

    values: list[str]
    reply: str
    by: str
    context: Context

    @property
    def text(self) -> str:
        return ", ".join(self.values)

    def __str__(self) -> str:
        return self.text


class Bundle(Selector):
    """The exported strategy, open on its data. Threads may share it."""

    def __init__(
        self, manifest: Manifest, strategy: Strategy, store: Store, ask: Ask | None, warning: str
    ) -> None:
        super().__init__(strategy, manifest.context_budget, warning)
        self._answering, self._store, self._ask = manifest.answering, store, ask

    def answer(
        self,
        question: str,
        *,
        type: str | None = None,
        choices: Sequence[str] = (),
        asked_at: date | str | None = None,
    ) -> Answer:
        """The strategy's own answer if it has one of this type, else the model's to the measured prompt."""
        how = self._answering
        kind = "choice" if choices else type or how.type
        if not choices and kind not in ANSWERS:
            raise CtxbenchError(f"`type` must be one of {', '.join(ANSWERS)}. For a choice, give `choices`.")
        if isinstance(choices, str) or len(choices) > 26:
            raise CtxbenchError("`choices` must be a list of at most 26 texts.")
        context = self.context(question, asked_at=asked_at)
        if how.strategy_answers and (own := strategy_reply(context, kind, self._store)):
            return Answer(structured(own) or [], own, "strategy", context)
        if not self._ask:
            if how.strategy_answers and not choices and len(set(context.answer or ())) > 1:
                raise CtxbenchError(
                    f'The strategy worked out several values. Ask with `type="list"` to get them. For one '
                    f"answer of type `{kind}`, this question needs a language model. {_GIVE_A_MODEL}"
                )
            raise CtxbenchError(f"This question needs a language model. {_GIVE_A_MODEL}")
        request = prompt_of(
            how.prompts,
            question,
            kind,
            structured=how.structured,
            choices=choices,
            asked_at=None if asked_at is None else parse_date(str(asked_at)).isoformat(),
            may_decline=how.may_decline,
        ).request(context.text)
        body = {"messages": list(map(dict, request.messages)), "max_tokens": how.max_tokens}
        body |= {} if how.temperature is None else {"temperature": how.temperature}
        reply = self._ask(how.sampling | body | request.response_format())
        return _answer_in("" if reply is None else reply, context)


def _answer_in(reply: str, context: Context) -> Answer:
    values = structured(said := spoken(reply).strip())
    if isinstance(reply, CutOff) or (values is None and said.startswith("{") and ANSWER_KEY.search(said)):
        raise CtxbenchError(
            "The model's reply was cut off, or its JSON is broken. Export again with a higher `max_output`."
        )
    if not said:
        raise CtxbenchError("The model's reply was empty, or was all thinking.")
    return Answer([said] if values is None else values, reply, "model", context)


def source_of(manifest: Manifest, data: Path) -> Source:
    return SOURCES.load(manifest.source["kind"]).model_validate(manifest.source | {"data": data})


@contextmanager
def _naming_the_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise CtxbenchError(
            f"Reading this data needs `{error.name}`. Add it with: pip install './{name}[formats]'."
        ) from None


def open(
    *,
    ask: Ask | None = None,
    base_url: str | None = None,
    model: str | None = None,
    api_key: str | None = None,
    timeout: float = 300,
    data: str | os.PathLike[str] | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Bundle:
    """Opens the strategy on the exported index, which is only read.

    With `data`, it opens on that file or folder, read as the exported data was. That index is kept under
    `cache`, by default the user's cache folder, and is built again whenever the data has changed.

    Your model is `ask`, which gets the body of a chat request in OpenAI's form, without its `model`, and
    returns the reply's text. Or it is `model` at the OpenAI-style address `base_url`.
    """
    if ask is not None and (base_url or not callable(ask)):
        raise CtxbenchError("Give a function as `ask`, or an address as `base_url`, and not both.")
    if base_url:
        from benchmark_assets.cli.export.runtime.address import ask_at

        ask = ask_at(base_url, model, api_key, timeout)
    elif model or api_key:
        raise CtxbenchError("`model` and `api_key` go with `base_url`, such as http://127.0.0.1:8080/v1.")
    manifest = Manifest.read(FILES)
    code, warning = manifest.code(), ""
    kind = code.load()
    if "model" in kind.needs and not (ask or getattr(kind, "works_without_a_model", False)):
        raise CtxbenchError(f"`{manifest.strategy}` calls a language model. {_GIVE_A_MODEL}")
    root = user_cache_path("ctxbench") / "exports" if cache is None else Path(cache).expanduser().resolve()
    own = [manifest.name, manifest.target, manifest.settings, manifest.context_budget, manifest.source]
    if data is None:
        store = Store(FILES / INDEX / f"{manifest.store['sha256']}.jsonl", **manifest.store)
        folder = indexes = FILES / INDEX
        if not code.has_prepared(code.index_in(indexes, store)):  # preparing it takes the user's model
            folder = indexes = root / digest(own)[:24]
    else:
        source = source_of(manifest, Path(data))
        folder = root / digest([own, str(source.data)])[:24]
        with FileLock(folder.with_suffix(".lock")), _naming_the_extra(manifest.name):
            store, warning = current_store(source, folder)
        indexes = store.path.with_suffix("")
    with plainly():
        strategy = code.open(
            store, indexes, ask and asked_through(ask, manifest.context_budget), source=folder
        )
    return Bundle(manifest, strategy, store, ask, warning)
