"""Calls a user's function, retriever object or factory with the arguments that it names."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from inspect import Parameter
from typing import Any

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.retrievers.waiting import awaited
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Store

Search = Callable[[Query], object]
Settings = Mapping[str, Any]

_METHODS = ("retrieve", "invoke", "as_retriever")  # LlamaIndex's, LangChain's, and that of either's index
_SEARCH_ARGUMENTS = ("k", "fetch_k", "lambda_mult", "score_threshold", "filter")
_OF_THE_STORE = {"texts": "text", "ids": "id"}
_OF_THE_QUERY = ("token_limit", "asked_at")
_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def is_retriever(found: object) -> bool:
    return callable(found) or _has_a_method(found)


def _has_a_method(found: object) -> bool:
    return not isinstance(found, type) and any(callable(getattr(found, name, None)) for name in _METHODS)


def _question_in(function: Callable[..., object], settings: Settings) -> Parameter | None:
    """The parameter that takes the question. A factory has none."""
    supplied = {*_OF_THE_STORE, *_OF_THE_QUERY, *settings}
    for each in () if isinstance(function, type) else inspect.signature(function).parameters.values():
        wanted = each.default is each.empty or each.name in ("question", "query")
        if wanted and each.name not in supplied and each.kind != each.VAR_KEYWORD:
            return each
    return None


def _arguments(function: Callable[..., object], store: Store, settings: Settings) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    if not takes_any and (unknown := [name for name in settings if name not in parameters]):
        raise CtxbenchError(f"The retriever has no parameter `{unknown[0]}`. It has {some(parameters, 10)}.")
    data = {
        name: [getattr(record, part) for record in store.records()]
        for name, part in _OF_THE_STORE.items()
        if name in parameters
    }
    return {**data, **settings}


def _of_function(
    function: Callable[..., object], question: Parameter, store: Store, settings: Settings
) -> Search:
    fixed, parameters = _arguments(function, store, settings), inspect.signature(function).parameters
    by_name = question.kind not in (question.POSITIONAL_ONLY, *_STARRED)

    def search(query: Query) -> object:
        named = fixed | {name: getattr(query, name) for name in _OF_THE_QUERY if name in parameters}
        if by_name and (question.kind == question.KEYWORD_ONLY or question.name != next(iter(parameters))):
            given = awaited(function(**named, **{question.name: query.question}))
        else:
            given = awaited(function(query.question, **named))
        if is_retriever(given):
            raise CtxbenchError(
                f"Given the question as `{question.name}`, the function returned a retriever. "
                "A factory takes `texts`, `ids` or nothing: rename the parameter."
            )
        return given

    return search


def _of_object(retriever: Any, settings: Settings) -> Search:
    """Settings are its attributes, or among the search arguments of a LangChain vector store."""
    if not (hasattr(retriever, "retrieve") or hasattr(retriever, "invoke")):
        retriever = retriever.as_retriever()  # which would take a misspelt setting in silence
    if settings:
        retriever = copy(retriever)
        for name, value in settings.items():
            if hasattr(retriever, name):
                setattr(retriever, name, value)
            elif name in _SEARCH_ARGUMENTS and hasattr(retriever, "search_kwargs"):
                retriever.search_kwargs = {**retriever.search_kwargs, name: value}
            else:
                raise CtxbenchError(
                    f"{type(retriever).__name__} has no setting `{name}`. "
                    "Name a function that takes it and returns the retriever."
                )
    method = getattr(retriever, "retrieve", None) or retriever.invoke
    return lambda query: awaited(method(query.question))


def _ready(found: Any, store: Store, settings: Settings) -> Search | None:
    if _has_a_method(found):
        return _of_object(found, settings)
    if callable(found) and (question := _question_in(found, settings)):
        return _of_function(found, question, store, settings)
    return None


def search_with(found: Any, store: Store, settings: Settings) -> Search:
    """A way to ask `found`, or the retriever that it makes if it is a factory."""
    if search := _ready(found, store, settings):
        return search
    made = awaited(found(**_arguments(found, store, settings)))
    if search := _ready(made, store, {}):
        return search
    raise CtxbenchError(
        f"`{getattr(found, '__name__', 'The plug-in')}` takes no question, and the {type(made).__name__} "
        "that it makes is no retriever. Name a function of the question, a LangChain or LlamaIndex "
        "retriever, or a class that extends benchmark_assets.api.Strategy."
    )
