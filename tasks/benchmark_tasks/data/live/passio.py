"""A PassioGo system. Each route and each served stop becomes a record that lists the other, as in GTFS.

The service was never reached: requests and replies follow the source of the `PassioGo` Python client.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, RootModel, ValidationError

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.live.address import Url, public
from benchmark_tasks.data.live.web import Web
from benchmark_tasks.data.nesting import shallow_json
from benchmark_tasks.data.origin import Live, Seconds
from benchmark_tasks.data.record import UNDATED, Record

MAX_MEGABYTES = 50
PUBLIC = "https://passiogo.com"

Shape = TypeVar("Shape", bound=BaseModel)


def _stop_ids(route: Any) -> Any:
    """A name and a colour come first, then `[position, stop ID, 0]` for each stop, and now and then a 0."""
    if not isinstance(route, list):
        return route
    return [stop[1] if isinstance(stop, list) and len(stop) > 1 else None for stop in route[2:] if stop != 0]


Text = Annotated[str, Field(pattern=r"\S")]
_EmptyAsList = BeforeValidator(lambda given: {} if given == [] else given)


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Route(_Part):
    myid: Text  # `id` is not unique
    name: Text
    short_name: str | None = Field(None, alias="shortName")
    outdated: str | bool | None = None


class _Stop(_Part):
    id: Text
    name: Text
    latitude: float
    longitude: float


_Listed = BeforeValidator(lambda given: given.get("all") if isinstance(given, dict) else given)


class _Routes(RootModel[Annotated[list[_Route], _Listed]]):
    pass


class _Stops(_Part):
    stops: Annotated[dict[str, _Stop], _EmptyAsList]
    routes: Annotated[dict[str, Annotated[list[Text], BeforeValidator(_stop_ids)]], _EmptyAsList]


def _records(routes: Mapping[str, _Route], stops: _Stops) -> Sequence[Record]:
    lists: dict[str, list[str]] = defaultdict(list)
    for route, stop in sorted({(route, stop) for route, listed in stops.routes.items() for stop in listed}):
        lists[f"route:{route}"].append(f"stop:{stop}")
        lists[f"stop:{stop}"].append(f"route:{route}")
    records = []
    for each in routes.values():
        name, short = (" ".join(text.split()) for text in (each.name, each.short_name or ""))
        fields = {"short_name": short} if short and short != name else {}
        if listed := tuple(lists[key := f"route:{each.myid}"]):
            records.append(Record(key, "route", name, UNDATED, fields, {"stops": listed}))
    for place in stops.stops.values():
        name, fields = " ".join(place.name.split()), {"lat": f"{place.latitude:.5f}"}
        fields["lon"] = f"{place.longitude:.5f}"
        if listed := tuple(lists[key := f"stop:{place.id}"]):
            records.append(Record(key, "stop", name, UNDATED, fields, {"routes": listed}))
    return records


class Passio(Live):
    system: PositiveInt = Field(description="The PassioGo system's number. Rutgers is 1268.")
    url: Url = Field(default=PUBLIC, description="The service's address.")
    timeout: Seconds = Field(default=120, description="Seconds for all of a refresh's requests and retries.")

    def __str__(self) -> str:
        return f"PassioGo system {self.system}" + ("" if self.url == PUBLIC else f" at {public(self.url)}")

    def _ask(self, web: Web, noun: str, query: str, shape: type[Shape], **body: object) -> Shape:
        where = f"{self}, {noun}"
        reply = web.request(f"{self.url.rstrip('/')}/mapGetData.php?{query}", where, json=body)
        try:
            given = shallow_json(reply.body, f"{where}: the reply")
        except ValueError:
            raise CtxbenchError(f"{where}: the reply is cut off, or is not JSON. Try again later.") from None
        if isinstance(given, dict) and given.get("error"):
            raise CtxbenchError(
                f"{where}: the service answered {str(given['error'])[:200]!r}. Check `system`."
            )
        try:
            return shape.model_validate(given)
        except ValidationError as invalid:
            place = ".".join(map(str, invalid.errors()[0]["loc"])) or "its top"
            raise CtxbenchError(
                f"{where}: the reply is not as PassioGo sends it, at {place}. Check `system` and `url`."
            ) from None

    def fetch(self) -> Capture:
        web, system = Web(self.timeout, MAX_MEGABYTES), str(self.system)
        listed = self._ask(web, "routes", "getRoutes=1", _Routes, systemSelected0=system, amount=1).root
        stops = self._ask(web, "stops", "getStops=2", _Stops, s0=system, sA=1)
        routes = {route.myid: route for route in listed}
        if not (routes and stops.stops and any(stops.routes.values())):
            raise CtxbenchError(f"{self}: the service lists no routes or no stops. Check `system`.")
        running = {key for key, route in routes.items() if route.outdated not in ("1", True)}
        served = {stop for route in stops.routes.values() for stop in route}
        missing = {
            "routes have no list of stops": running - stops.routes.keys(),
            "routes have stops but are not listed": stops.routes.keys() - routes.keys(),
            "stops are served but not listed": served - {stop.id for stop in stops.stops.values()},
        }
        for problem, keys in missing.items():
            if keys:
                raise CtxbenchError(
                    f"{self}: the reply is partial. These {problem}: {some(sorted(keys))}. Try again later."
                )
        records = _records(routes, stops)
        provenance = {"format": "PassioGo", "dated_by": "nothing: the service gives no date"}
        if left_out := len(routes) + len(stops.stops) - len(records):
            provenance["left_out"] = f"{left_out:,} stops that no route serves, or routes with no stop"
        return Capture(list(records), provenance)
