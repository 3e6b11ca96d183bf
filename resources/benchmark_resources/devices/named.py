"""Finds the model server that a user started. It is only ever read."""

from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from benchmark_tasks.data.errors import CtxbenchError, some


def _listens(process: psutil.Process, port: int | None) -> bool:
    with suppress(psutil.Error):
        sockets = process.net_connections("tcp")
        return any(each.status == psutil.CONN_LISTEN and each.laddr[1:] == (port,) for each in sockets)
    return False


def named_server(name: str, base_url: str | None) -> psutil.Process:
    """The process with this name. Of several, the one that listens at the address or started the others."""
    alike = {
        each.pid: each
        for each in psutil.process_iter(["name", "ppid", "status"])
        if name.casefold() in (str(each.pid), (each.info["name"] or "").casefold())
        and each.info["status"] != psutil.STATUS_ZOMBIE
    }
    port = urlsplit(base_url or "").port
    alike = {pid: each for pid, each in alike.items() if _listens(each, port)} or alike
    found = [each for each in alike.values() if each.info["ppid"] not in alike]
    if not found:
        raise CtxbenchError(
            f"No process `{name}` is running on this machine. Start the server, or correct `process`."
        )
    if len(found) > 1:
        raise CtxbenchError(
            f"Several processes are named `{name}`: {some(str(each.pid) for each in found)}. "
            "Give `process` the server's ID."
        )
    return found[0]
