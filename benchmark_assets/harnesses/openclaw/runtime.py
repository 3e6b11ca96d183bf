"""A running OpenClaw, driven over the WebSocket protocol of its own gateway."""

import json
import subprocess
import time
import uuid
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from benchmark_assets.harnesses.openclaw.install import VERSION, launcher
from benchmark_assets.harnesses.openclaw.settings import Settings
from benchmark_assets.harnesses.proxy import new_token
from benchmark_resources.sandbox.child import free_port, last_words
from benchmark_resources.sandbox.program import end
from benchmark_tasks.data.chat import Stopped

PROTOCOL = 4

Json = dict[str, Any]


def _call(line: ClientConnection, method: str, params: Json) -> Json:
    """Sends a request and returns its last response. A run is first answered with `accepted`."""
    call = uuid.uuid4().hex
    line.send(json.dumps({"type": "req", "id": call, "method": method, "params": params}))
    while True:
        frame: Json = json.loads(line.recv())
        if frame.get("id") == call and (frame.get("payload") or {}).get("status") != "accepted":
            return frame


class Runtime:
    """An OpenClaw process. Starting has no deadline, since `strategy_timeout` ends a cell that hangs."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._port, self._key = settings, free_port(), new_token()
        settings.write(self._port)
        self._process: subprocess.Popen[bytes]
        self._log = TemporaryFile()  # noqa: SIM115
        if settings.searches:
            self._process = self._started("memory", "index")
            if self._process.wait():
                raise Stopped("error", f"OpenClaw could not index ({self._ending()}).", resumable=True)
        self._process = self._started("gateway", "run")
        while self.alive():
            with suppress(OSError, WebSocketException), ExitStack() as stack:
                if self._greet(stack):
                    return
            time.sleep(0.25)
        raise Stopped("error", f"OpenClaw could not start ({self._ending()}).", resumable=True)

    def _started(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*launcher(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            cwd=self.settings.root,
            env=self.settings.environment(self._key),
        )

    def _greet(self, stack: ExitStack) -> ClientConnection | None:
        """Opens a connection and signs in. None while OpenClaw is still starting."""
        address = f"ws://127.0.0.1:{self._port}"
        line = stack.enter_context(
            connect(address, proxy=None, max_size=None, ping_interval=None, open_timeout=None)
        )
        line.recv()  # a challenge, which only a client with a device key has to sign
        hello = {
            "minProtocol": PROTOCOL,
            "maxProtocol": PROTOCOL,
            "client": {"id": "gateway-client", "mode": "backend", "version": VERSION, "platform": "ctxbench"},
            "role": "operator",
            "scopes": ["operator.read", "operator.write"],
            "auth": {"token": self._key},
        }
        answer = _call(line, "connect", hello)
        if answer["ok"] or answer["error"]["code"] == "UNAVAILABLE":
            return line if answer["ok"] else None
        self.close()
        raise Stopped("error", f"OpenClaw refused to connect: {answer['error']['message']}", resumable=True)

    def _ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        end(self._process)
        with self._log:
            return last_words(self._process.returncode, self._log, lines=4)

    def alive(self) -> bool:
        return self._process.poll() is None

    def turn(self, session: str, system: str, message: str) -> Json:
        params = {
            "sessionKey": f"agent:main:{session}",
            "message": message,
            "extraSystemPrompt": system,
            "idempotencyKey": uuid.uuid4().hex,
        }
        try:
            with ExitStack() as stack:
                if not (line := self._greet(stack)):
                    raise ConnectionRefusedError
                answer = _call(line, "agent", params)
        except (OSError, WebSocketException):
            raise Stopped("error", f"OpenClaw died ({self._ending()}).") from None
        if not answer["ok"]:
            raise Stopped("error", f"OpenClaw failed: {answer['error']['message'][:500]}")
        result: Json = answer["payload"]["result"]
        return result

    def close(self) -> None:
        end(self._process)
        self._log.close()
