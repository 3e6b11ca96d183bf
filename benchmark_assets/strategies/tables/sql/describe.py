"""Describes to a model the tables and columns that a question may need, and the cells that it names."""

from collections import Counter
from collections.abc import Iterator

from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.schema import Column, Schema, Table
from benchmark_assets.strategies.text.fitting import clip
from benchmark_tasks.data.sql.names import literal
from benchmark_tasks.data.tokens import count_tokens

_NARROW = 10  # A table with more columns has samples only for those that the question names.
_MOST_COLUMNS = 40
_MOST_TABLES = 6
_SAMPLE_TOKENS = 10
_MOST_CELLS = 6


def tables_for(linked: Linked, schema: Schema) -> list[str]:
    """The fewest tables that hold what the question names, and those that join them."""
    if len(schema.tables) == 1:
        return list(schema.tables)
    wanted = [{column.table for column in value.cells} for value in linked.values if not value.text.isdigit()]
    inside = set[int]()
    for heading in linked.headings:
        if not any(map(heading.is_within, linked.tables)):
            wanted.append({column.table for column in heading.columns})
            inside.update(heading.places)
    chosen = [name for span, name in linked.tables.items() if not inside.issuperset(span.places)]
    hinted = set(linked.tables.values())
    while wanted := [each for each in wanted if each.isdisjoint(chosen)]:
        votes = Counter(table for each in wanted for table in sorted(each))
        steps = {name: len(schema.path(chosen, name) or "far") for name in votes}
        chosen.append(max(votes, key=lambda name: (votes[name], name in hinted, -steps[name])))
    joined = chosen[:1]
    for name in chosen[1:]:
        on_the_way = [end for link in schema.path(joined, name) or () for end in (link.table, link.parent)]
        joined += on_the_way or [name]
    kept = [name for name in schema.tables if name in joined[: 4 * _MOST_TABLES] or not joined]
    return kept[: 2 * _MOST_TABLES]


def _type(column: Column) -> str:
    if column.sort == "number":
        return "REAL" if any("." in cell for cell in column.samples) else "INT"
    return column.sort.upper()


def _created(table: Table, named: set[Column], schema: Schema, tables: list[str], most: int) -> str:
    kept = sorted(table.columns, key=lambda column: (column not in named, not schema.is_key(column)))[:most]
    parents = {
        link.column: f" REFERENCES {link.parent}({link.key})"
        for link in schema.links
        if link.table == table.name and link.parent in tables
    }
    narrow = sum(len(schema.tables[name].columns) for name in tables) <= _NARROW
    lines = []
    for column in (column for column in table.columns if column in kept):
        line = f"{column.name} {_type(column)}"
        line += parents.get(column.name, "") + ","
        if column.samples and (narrow or column in named) and not schema.is_key(column):
            samples = column.samples[: 2 if column.sort == "text" and column in named else 1]
            cut = (clip(" ".join(cell.split()), _SAMPLE_TOKENS, "...") for cell in samples)
            line += " -- " + ", ".join(column.literal(cell) for cell in cut)
        lines.append(line)
    return f"CREATE TABLE {table.name} (\n" + "\n".join(lines) + "\n);"


def _conditions(linked: Linked, tables: list[str]) -> Iterator[str]:
    named = {column for heading in linked.headings for column in heading.columns}
    for value in linked.values:
        columns = sorted(
            (column for column in value.cells if column.table in tables), key=lambda c: c not in named
        )
        for column in columns[: 0 if value.text.isdigit() and len(value.text) != 4 else 1]:
            name = f"{column.table}.{column.name}" if len(tables) > 1 else column.name
            cell, *others = value.cells[column]
            if value.whole or (not others and len(cell) < 50):
                yield f"{name} = {column.literal(cell)}"
            else:
                yield f"{name} LIKE {literal(f'%{value.text}%')}"


def described(linked: Linked, schema: Schema, limit: int) -> str:
    """A `CREATE TABLE` for each table that matters, and then the named cells, within a number of tokens."""
    tables = tables_for(linked, schema)
    named = {column for heading in linked.headings for column in heading.columns[:3]}
    named |= {column for value in linked.values if not value.text.isdigit() for column in value.cells}
    cells = list(dict.fromkeys(_conditions(linked, tables)))[:_MOST_CELLS]
    hint = clip(f"\n\nValues in the question: {'; '.join(cells)}", limit // 3) if cells else ""
    for most in (_MOST_COLUMNS, 20, 10, 5):
        text = "\n".join(_created(schema.tables[name], named, schema, tables, most) for name in tables)
        if count_tokens(text + hint) <= limit:
            break
    return clip(text, limit - count_tokens(hint)) + hint
