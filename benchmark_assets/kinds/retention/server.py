"""OpenEnv's routes. Each WebSocket has its own episode, and all HTTP requests share one."""

import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import uvicorn
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from benchmark_assets.kinds.retention.session import Json, Message, Session, schemas
from benchmark_tasks.data.errors import CtxbenchError, some

MOST_BYTES = 2**16

_JSON = TypeAdapter[Any](JsonValue)


class _Stepping(BaseModel):
    action: JsonValue


def _problem(error: ValidationError | CtxbenchError) -> Json:
    if isinstance(error, CtxbenchError):
        return {"message": str(error), "code": "EXECUTION_ERROR"}
    faults = error.errors()
    told = (": ".join([*(str(part)[:80] for part in each["loc"][:2]), each["msg"]]) for each in faults)
    unparsed = faults[0]["type"] == "json_invalid"
    return {"message": some(told), "code": "INVALID_JSON" if unparsed else "VALIDATION_ERROR"}


def _route(method: str, path: str, answer: Callable[[Any], Json]) -> Route:
    async def endpoint(request: Request) -> JSONResponse:
        body = b""
        try:
            async for piece in request.stream():
                if len(body := body + piece) > MOST_BYTES:
                    return JSONResponse({"detail": f"A message is at most {MOST_BYTES:,} bytes."}, 413)
            return JSONResponse(answer(_JSON.validate_json(body or b"{}")))
        except ClientDisconnect:
            return JSONResponse({"detail": "The request was cut short."}, 400)
        except (ValidationError, CtxbenchError) as error:
            return JSONResponse({"detail": _problem(error)["message"]}, 422)

    return Route(path, endpoint, methods=[method])


def _reply(session: Session, sent: str | bytes) -> Json | None:
    try:
        message = Message.model_validate_json(sent)
        if message.type == "close":
            return None
        if message.type == "state":
            return {"type": "state", "data": session.state()}
        act = session.reset if message.type == "reset" else session.step
        return {"type": "observation", "data": act(message.data)}
    except (ValidationError, CtxbenchError) as error:
        return {"type": "error", "data": _problem(error)}


def _for_this_machine(app: ASGIApp) -> ASGIApp:
    """A web page can reach loopback too, under its own name or with its own origin."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if host.partition(":")[0] in ("127.0.0.1", "localhost") and origin in (None, f"http://{host}"):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            refusal = JSONResponse({"detail": "Only programs on this machine are served."}, 403)
            await refusal(scope, receive, send)

    return guarded


def routes(new_session: Callable[[], Session], description: str) -> list[BaseRoute]:
    async def play(client: WebSocket) -> None:
        session = new_session()
        with suppress(WebSocketDisconnect):
            await client.accept()
            while (event := await client.receive())["type"] == "websocket.receive":
                if not (reply := _reply(session, event.get("text") or event.get("bytes") or "")):
                    return await client.close()
                await client.send_json(reply)
        return None

    shared = new_session()
    about = {"name": "retention", "description": description, "version": version("ctxbench")}
    return [
        _route("POST", "/reset", shared.reset),
        _route("POST", "/step", lambda given: shared.step(_Stepping.model_validate(given).action)),
        _route("GET", "/state", lambda _: shared.state()),
        _route("GET", "/schema", lambda _: schemas()),
        _route("GET", "/metadata", lambda _: about),
        _route("GET", "/health", lambda _: {"status": "healthy"}),
        WebSocketRoute("/ws", play),
    ]


def serve_on(listener: socket.socket, new_session: Callable[[], Session], description: str) -> None:
    app = _for_this_machine(Starlette(routes=routes(new_session, description)))
    config = uvicorn.Config(
        app, lifespan="off", log_level="warning", ws_max_size=MOST_BYTES, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
