"""Mends the tables, columns and joins of a model's query."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rapidfuzz import fuzz, process
from sqlglot import exp

from benchmark_assets.strategies.tables.sql.cells import heading_keys
from benchmark_assets.strategies.tables.sql.schema import Column, Link, Schema

_Node = TypeVar("_Node", bound=exp.Expr)
_ALIKE = 75  # of 100
_COUNTS = {"count", "num", "number"}


def _nearest(name: str, names: Iterable[str]) -> str | None:
    """The name that has the same words, or all of them, or nearly the same letters."""
    names, said = list(names), set(heading_keys(name))
    holding = [each for each in names if said <= set(heading_keys(each))]
    best = process.extractOne(name, names, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    return min(holding, key=len) if holding else best[0] if best else None


def _sources(select: exp.Select) -> list[exp.Expr]:
    first = select.args.get("from_")
    return [each.this for each in ([first, *select.args.get("joins", [])] if first else [])]


def own_nodes(select: exp.Select, kind: type[_Node], part: exp.Expr | None) -> list[_Node]:
    """The nodes of a kind in a part of a SELECT, without those of its subqueries."""
    return [node for node in part.find_all(kind) if node.parent_select is select] if part else []


class Names:
    """Mends one query in place. `wanted` are the tables that the question names, and those between them."""

    def __init__(self, schema: Schema, wanted: Sequence[str]) -> None:
        self._schema, self._wanted = schema, wanted

    def _tables(self, select: exp.Select) -> dict[str, str]:
        """The tables of a SELECT, by alias."""
        tables = (each for each in _sources(select) if isinstance(each, exp.Table))
        return {each.alias_or_name.lower(): each.name for each in tables if each.name in self._schema.tables}

    def _join(self, select: exp.Select, table: str) -> bool:
        aliases = {name: alias for alias, name in self._tables(select).items()}
        path = self._schema.path(list(aliases), table)
        for link in path or ():
            new = link.parent if link.table in aliases else link.table
            aliases[new] = new
            on = f"{aliases[link.table]}.{link.column} = {aliases[link.parent]}.{link.key}"
            select.join(new, on=on, dialect="sqlite", copy=False)
        return path is not None

    def _is_key(self, condition: exp.Expr, tables: dict[str, str]) -> bool:
        ends = list(condition.iter_expressions())
        if not (isinstance(condition, exp.EQ) and all(isinstance(end, exp.Column) for end in ends)):
            return False
        one, other = ((tables.get(end.text("table").lower(), ""), end.name.lower()) for end in ends)
        return Link(*one, *other) in self._schema.links or Link(*other, *one) in self._schema.links

    def _rejoin(self, select: exp.Select) -> None:
        """Joins by the keys, where the model joined by something else."""
        tables, joins = self._tables(select), select.args.get("joins") or []
        distinct = len(set(tables.values())) == len(joins) + 1
        keyed = all(self._is_key(join.args.get("on") or exp.true(), tables) for join in joins)
        first, *others = [*tables.values()] or [""]
        if keyed or not distinct or any(self._schema.path([first], table) is None for table in others):
            return
        if any(join.args.get("on") and join.args["on"].find(exp.Literal) for join in joins):
            return
        for column in select.find_all(exp.Column):
            if (alias := column.table.lower()) in tables:
                column.set("table", exp.to_identifier(tables[alias]))
        select.set("joins", None)
        select.from_(first, copy=False)
        for table in others:
            self._join(select, table)

    def _meant(self, name: str, own: Sequence[str]) -> Column | None:
        """The column that a name means: as spelt, or as `table_column`, or nearly. Nearer tables go first."""
        tables = [
            self._schema.tables[each] for each in dict.fromkeys([*own, *self._wanted, *self._schema.tables])
        ]
        near = [table for table in tables if table.name in (*own, *self._wanted)]
        said = heading_keys(name)
        for group in (near, tables):
            for table in group:
                if column := table.column(name):
                    return column
            for column in (column for table in group for column in table.columns):
                if said in (parts := heading_keys(column.name), heading_keys(column.table) + parts):
                    return column
        if _COUNTS.intersection(said):
            return None
        columns = {column.name: column for table in reversed(near) for column in table.columns}
        return columns.get(_nearest(name, columns) or "")

    def _resolve(self, node: exp.Column, select: exp.Select) -> Column | None:
        name, alias, tables = node.name.lower(), node.table.lower(), self._tables(select)
        scopes, outer = [tables], select.parent_select
        while outer and alias:
            scopes.append(self._tables(outer))
            outer = outer.parent_select
        for scope in scopes:
            if alias in scope and (column := self._schema.tables[scope[alias]].column(name)):
                return column
        given = {
            each.alias.lower()
            for each in select.expressions
            if node not in each.find_all(exp.Column) or node.find_ancestor(exp.Alias) is not each
        }
        all_are_tables = 0 < len(tables) == len(_sources(select))
        if not all_are_tables or name == "rowid" or (name in given and not alias):
            return None
        holding = [table for table in tables.values() if self._schema.tables[table].column(name)]
        qualifying = [table for table in (tables.get(alias), alias) if table in self._schema.tables]
        if not (column := self._meant(name, [*holding, *qualifying, *tables.values()])):
            if node.this.quoted and isinstance(node.parent, exp.Predicate):
                node.replace(exp.Literal.string(node.name))
            elif _COUNTS.intersection(heading_keys(name)) and not node.find_ancestor(exp.Where, exp.AggFunc):
                node.replace(exp.Count(this=exp.Star()))
            elif isinstance(node.parent, exp.Count):
                node.replace(exp.Star())
            return None
        if column.table in tables.values() or self._join(select, column.table):
            aliases = {table: each for each, table in reversed(self._tables(select).items())}
            node.set("this", exp.to_identifier(column.name))
            node.set("table", exp.to_identifier(aliases[column.table]) if len(aliases) > 1 or alias else None)
            return column
        return None

    def _count_the_named(self, select: exp.Select) -> None:
        """`ORDER BY count(*)` over breeds alone counts nothing, when the question is about their dogs."""
        own = set(self._tables(select).values())
        counts = [node for node in own_nodes(select, exp.Count, select) if node.find(exp.Star)]
        grouped = (
            select.args.get("group")
            or any(node.find_ancestor(exp.Order) for node in counts)
            or any(isinstance(each.unalias(), exp.Column) for each in select.expressions)
        )
        if counts and grouped and not select.find(exp.Subquery):
            for link in self._schema.links:
                if link.parent in own and link.table not in own and link.table in self._wanted:
                    self._join(select, link.table)

    def mend(self, query: exp.Expr) -> list[tuple[exp.Column, Column]]:
        """Gives each column of the query that is one of a table."""
        made = {each.alias.lower() for each in query.find_all(exp.CTE)}
        for table in query.find_all(exp.Table):
            if (name := table.name.lower()) not in made and isinstance(table.this, exp.Identifier):
                known = name if name in self._schema.tables else _nearest(name, self._schema.tables)
                known = known or (self._wanted[0] if len(self._wanted) == 1 else name)
                table.set("this", exp.to_identifier(known))
        found = {}
        for select in list(query.find_all(exp.Select)):
            self._rejoin(select)
            for _ in range(2):  # a join that one column needs may make another ambiguous
                for node in own_nodes(select, exp.Column, select):
                    if not node.is_star and (column := self._resolve(node, select)):
                        found[id(node)] = (node, column)
                if select is query:
                    self._count_the_named(select)
        return list(found.values())
