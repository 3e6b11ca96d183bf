"""The servers' addresses. They are kept in the home, so they hold no password. No message repeats one."""

import os
from collections.abc import Sequence
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from benchmark_tasks.data.errors import CtxbenchError

REDIS_PASSWORD = "REDIS_PASSWORD"


def _parsed(given: str, schemes: Sequence[str], example: str, variable: str) -> SplitResult:
    flag = f"--{schemes[0].removesuffix('ql')}"
    try:
        url = urlsplit(given.strip())
        well_formed = url.scheme in schemes and url.hostname and url.port != 0 and not url.fragment
    except ValueError:
        well_formed = False
    if not well_formed or "@" in url.path + url.query:
        raise CtxbenchError(f"Write {flag} as {example}, and put any password in {variable}.")
    if url.password is not None or any("password" in key.casefold() for key in parse_qs(url.query)):
        raise CtxbenchError(
            f"{flag} holds a password, which would be kept in the home. "
            f"Put it in {variable} instead, in the environment or .env."
        )
    return url


def postgres_address(given: str) -> str:
    schemes = ("postgresql", "postgres", "postgresql+psycopg2")
    url = _parsed(given, schemes, "postgresql://USER@HOST:5432/DATABASE", "PGPASSWORD")
    return url._replace(scheme="postgresql").geturl()


def redis_address(given: str) -> str:
    """Over TLS, Celery would otherwise take any certificate."""
    url = _parsed(given, ("redis", "rediss"), "redis://HOST:6379/0", REDIS_PASSWORD)
    if (number := url.path.strip("/")) and not number.isdecimal():
        raise CtxbenchError(
            "The last part of --redis is the number of a database, as in redis://HOST:6379/0."
        )
    if url.scheme == "rediss" and "ssl_cert_reqs" not in parse_qs(url.query):
        url = url._replace(query=f"{url.query}&ssl_cert_reqs=required".lstrip("&"))
    return url.geturl()


def with_password(redis: str) -> str:
    url, password = urlsplit(redis), quote(os.environ.get(REDIS_PASSWORD, ""), safe="")
    user, _, host = url.netloc.rpartition("@")
    return url._replace(netloc=f"{user}:{password}@{host}").geturl() if password else redis
