"""SQL views over a home's Parquet files. The database is in memory, so a reader never blocks a writer."""

import glob
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import TABLES, AnswerRow, AttemptRow
from benchmark_assets.results.parquet import schema_of
from benchmark_tasks.suites.kinds import parts
from benchmark_tasks.suites.task import UNREADABLE

Connection = duckdb.DuckDBPyConnection

_OF_KINDS = {name: sql for own in parts("columns:VIEWS").values() for name, sql in own.items()}
VIEWS = (
    *("attempts", "retrieval", "tasks", "calls", "history", "retrieval_history"),
    *("coverage", "calibration", "audits", *_OF_KINDS, "dropped"),
)
SETTINGS = {"autoinstall_known_extensions": False}

# Up to this size a table's files are read once. Opening them for each query would be most of a report's time.
HELD_BYTES = 2**19

_SQL_TYPES = {
    pa.string(): "varchar",
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.bool_(): "boolean",
    pa.list_(pa.string()): "varchar[]",
}
_NOT_OF_A_GRADE = {*schema_of(AnswerRow).names, "grade_id", "valid"}
_OF_A_GRADE = ", ".join(name for name in schema_of(AttemptRow).names if name not in _NOT_OF_A_GRADE)
_DEFINITIONS = """
    create view stored.invalid as from stored.invalidations union all by name from stored.faults;
    create view stored.reasons as
        select attempt_id, finished_at,
            string_agg(source || ': ' || reason, ' ' order by source, number) as invalid_reason
        from stored.invalid group by all;
    create view stored.current as
        select g.* replace (invalid_reason is null as valid), invalid_reason
        from stored.grades g left join stored.reasons using (attempt_id, finished_at)
        where grade_id in (select id from stored.planned_answers);
    create view stored.valid as
        from stored.grades anti join stored.invalid using (attempt_id, finished_at)
        where grade_id in (select id from stored.planned_answers);
    create view audits as
        select * exclude (audited_sha256) from stored.audits
        where suite in (select suite from stored.planned_answers);
    create macro stored.base_of(strategy) as split_part(strategy, '+', 1);
    create view stored.without_context as
        select suite, model, task_id, bool_and(correct) as right_without_context from stored.valid
        where stored.base_of(strategy) = 'none' and not resumable and behaviour <> 'preference'
            and judge_reliable is not false
            and (len(expected) > 0 or rubric is not null)
        group by all;
    create view attempts as
        from stored.current left join stored.without_context using (suite, model, task_id);
    create view calibration as from stored.calibration;
    create view retrieval as
        from stored.retrieval where retrieval_id in (select id from stored.planned_retrieval);
    create view tasks as from stored.planned_tasks;
    create macro stored.is_fault(reason) as not starts_with(reason, $$UNREADABLE$$);
    create view calls as from stored.calls;
    create view coverage as
        select p.suite, 'retrieval' as stage, p.key, count(*) as planned, count(r.retrieval_id) as measured,
            count(*) filter (stored.is_fault(r.error)) as errors, 0 as budget_stops, errors as resumable
        from stored.planned_retrieval p left join stored.retrieval r on r.retrieval_id = p.id
        group by all
        union all
        select p.suite, 'answers', p.key, count(*), count(g.grade_id),
            count(*) filter (g.status = 'error' and stored.is_fault(coalesce(g.reason, ''))),
            count(*) filter (g.status = 'budget_stop'), count(*) filter (g.resumable)
        from stored.planned_answers p left join stored.grades g on g.grade_id = p.id
        group by all
        union all
        select suite, 'verdicts', cell, count(*), count(*) - count(judge_stop),
            count(*) filter (judge_stop = 'error'), count(*) filter (judge_stop = 'budget_stop'),
            count(judge_stop)
        from stored.current where judge is not null group by all;
    create view dropped as
        select * exclude (grade_id) from stored.dropped
        where grade_id in (select id from stored.planned_answers) and (suite, cell) in (
            select suite, key from stored.planned_answers anti join stored.grades on grade_id = id
        );
""".replace("UNREADABLE", UNREADABLE)
_HISTORY = f"""
    create view history as
        select *, invalid_reason is null as valid from stored.answers left join (
            select attempt_id, round, {_OF_A_GRADE} from stored.grades
            union all
            select attempt_id, round, {_OF_A_GRADE}
            from stored.earlier_grades anti join stored.grades using (attempt_id, round)
        ) using (attempt_id, round) left join stored.reasons using (attempt_id, finished_at);
    create view retrieval_history as
        from stored.retrieval
        union all by name from stored.earlier_retrieval anti join stored.retrieval using (retrieval_id);
"""


@cache
def _no_rows(contract: type) -> str:
    """A query that gives every column its type, even one that older files lack."""
    columns = (f'null::{_SQL_TYPES[field.type]} as "{field.name}"' for field in schema_of(contract))
    return f"(select {', '.join(columns)} limit 0)"


def attach(connection: Connection, home: Home) -> None:
    connection.execute("create schema stored")
    for name, contract in TABLES.items():
        source = _no_rows(contract)
        folder, within = (home.invalidations, "") if name == "invalidations" else (home.results / name, "*/")
        if sizes := [file.stat().st_size for file in folder.glob(f"{within}*.parquet")]:
            pattern = f"{glob.escape(str(folder))}/{within}*.parquet".replace("'", "''")
            files = f"read_parquet('{pattern}', union_by_name=true, hive_partitioning=false)"
            source += f" union all by name from {files}"
        kind = "table" if sum(sizes) <= HELD_BYTES else "view"
        connection.execute(f"create {kind} stored.{name} as {source}")
    own = (f"create view {name} as {sql};" for name, sql in _OF_KINDS.items())
    connection.execute("".join([_DEFINITIONS, _HISTORY, *own]))


@contextmanager
def results_of(home: Home) -> Iterator[Connection]:
    with closing(duckdb.connect(config={**SETTINGS})) as connection:
        attach(connection, home)
        yield connection


def stream(connection: Connection, sql: str, *values: object) -> Iterator[dict[str, Any]]:
    with closing(connection.cursor()) as cursor:
        names = [column[0] for column in cursor.execute(sql, values).description]
        while batch := cursor.fetchmany(500):
            yield from (dict(zip(names, row, strict=True)) for row in batch)


def rows(connection: Connection, sql: str, *values: object) -> list[dict[str, Any]]:
    return list(stream(connection, sql, *values))
