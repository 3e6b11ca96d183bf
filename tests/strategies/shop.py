"""An invented hardware shop: parts, suppliers, staff and teams."""

from collections.abc import Iterable
from pathlib import Path

from benchmark_assets.strategies.loading import built_in
from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store

TODAY = "2025-06-15"
FOUNDED = "2023-01-01"

_PARTS = """
1  | Hex Bolt M8 x 40               | HB-0840 | 0.35   | steel    | 1 | 2023-01-01
2  | Hex Bolt M8 x 40               | HB-0840 | 0.39   | steel    | 1 | 2024-03-01
3  | Hex Bolt M8 x 40               | HB-0840 | 0.42   | steel    | 2 | 2025-02-10
4  | Hex Bolt M8 x 40               | HB-0840 | 0.45   | steel    | 2 | 2025-09-01
5  | Hex Bolt M8 x 60               | HB-0860 | 0.51   | steel    | 1 | 2023-01-01
6  | Hex Bolt M10 x 40              | HB-1040 | 0.66   | steel    | 1 | 2023-01-01
7  | Hex Nut M8                     | HN-0800 | 0.08   | brass    | 2 | 2023-01-01
8  | Cordless Drill 18V             | CD-18   | 89.00  | plastic  | 3 | 2023-01-01
9  | Cordless Drill 12V             | CD-12   | 59.00  | plastic  | 3 | 2023-01-01
10 | Cordless Drill 18V (Refurbished) | CD-18R | 64.00 | plastic  | 3 | 2024-05-01
11 | Adjustable Wrench              | AW-200  | 14.50  | steel    | 4 | 2023-01-01
12 | Torque Wrench                  | TW-350  | 48.00  | steel    | 4 | 2023-01-01
13 | Safety Goggles                 | SG-001  | 6.20   | plastic  | 5 | 2023-01-01
14 | Copper Pipe 15mm               | CP-15   | 7.80   | copper   | 2 | 2023-01-01
15 | Copper Pipe 22mm               | CP-22   | 11.30  | copper   | 2 | 2023-01-01
16 | Ball Valve 1/2"                | BV-050  | 9.10   | brass    | 4 | 2023-01-01
17 | Ball Valve 3/4"                | BV-075  | 12.40  | brass    | 4 | 2023-01-01
18 | Screwdriver Set                | SS-012  | 19.99  | steel    | 3 | 2023-01-01
19 | Work Light                     | WL-500  | 24.00  | aluminum | 5 | 2023-01-01
20 | Tape Measure                   | TM-008  | 8.75   | plastic  | 5 | 2023-01-01
21 | Spirit Level                   | SL-600  | 16.00  | aluminum | 4 | 2023-01-01
22 | WD-40 Lubricant                | LU-040  | 5.49   | oil      | 5 | 2023-01-01
23 | Extension Cord, Heavy Duty     | EC-025  | 31.00  | copper   | 3 | 2023-01-01
24 | Hammer                         | HM-016  | 13.00  | steel    | 4 | 2023-01-01
25 | Hammer Drill                   | HD-800  | 119.00 | plastic  | 3 | 2023-01-01
26 | Check Valve                    | CV-050  | 15.60  | brass    | 4 | 2023-01-01
27 | Service Kit                    | SK-100  | 27.00  | rubber   | 1 | 2023-01-01
"""
_SUPPLIERS = """
1 | Northwind Fasteners Ltd         | Leeds     | 0113 496 0101
2 | Müller & Söhne GmbH             | Stuttgart | 0711 555 0102
3 | International Power Tools, Inc. | Dayton    | 937 555 0103
4 | O'Brien Brothers                | Cork      | 021 555 0104
5 | St. Louis Safety Company        | St. Louis | 314 555 0105
6 | 東京精密工業                     | Tokyo     | 03 5555 0106
"""
_STAFF = """
1 | María García      | Buyer           | maria@shop.example   | 1
2 | Mario Garcia      | Driver          | mario@shop.example   | 2
3 | John Smith        | Accountant      | jsmith@shop.example  | 3
4 | Joan Smith        | Storekeeper     | joan@shop.example    | 2
5 | Will May          | Sales Assistant | will@shop.example    | 4
6 | Priya Raghunathan | Director        | priya@shop.example   | 3
7 | Nguyen, Thanh     | Mechanic        | thanh@shop.example   | 2
8 | Anne-Marie Dubois | Sales Assistant | amd@shop.example     | 4
"""
_TEAMS = """
1 | Purchasing                  | 2 | 1
2 | Warehouse and Logistics     | 1 | 4
3 | Finance                     | 3 | 6
4 | Customer Service Department | 1 | 8
"""


def _cells(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def _record(kind: str, key: str, name: str, day: str, fields: dict[str, str], **refs: str) -> Record:
    return Record(f"{kind}:{key}", kind, name, day, fields, {label: (to,) for label, to in refs.items()})


RECORDS = [
    *(
        _record(
            "part", key, name, day, {"sku": sku, "price": price, "material": of}, supplier=f"supplier:{by}"
        )
        for key, name, sku, price, of, by, day in _cells(_PARTS)
    ),
    *(
        _record("supplier", key, name, FOUNDED, {"city": city, "phone": phone})
        for key, name, city, phone in _cells(_SUPPLIERS)
    ),
    *(
        _record("employee", key, name, FOUNDED, {"title": title, "email": email}, team=f"team:{team}")
        for key, name, title, email, team in _cells(_STAFF)
    ),
    *(
        _record("team", key, name, FOUNDED, {"floor": floor}, manager=f"employee:{manager}")
        for key, name, floor, manager in _cells(_TEAMS)
    ),
]


def write_store(folder: Path, records: Iterable[Record]) -> Store:
    lines = [record.to_json() for record in records]
    sha256 = write_by_content(folder, lines)
    return Store(folder / f"{sha256}.jsonl", sha256, len(lines))


def opened(name: str, folder: Path, records: Iterable[Record] = RECORDS) -> Strategy:
    return built_in("records", name).open(write_store(folder, records), folder)
