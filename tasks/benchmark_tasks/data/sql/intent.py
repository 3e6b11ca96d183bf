"""What a query's text shows of its intent: that it asks yes or no, and which texts it looks for."""

from collections.abc import Iterator

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError


def _parsed(sql: str) -> exp.Expression:
    """SQLite takes a few queries that the parser does not. Nothing is known of those."""
    try:
        tree = parse_one(sql, read="sqlite")
    except (SqlglotError, RecursionError):
        return exp.Null()
    return tree if isinstance(tree, exp.Expression) else exp.Null()


def is_yes_or_no(sql: str) -> bool:
    """Whether its one column is a condition, which SQLite gives as 1 or 0."""
    node = _parsed(sql)
    while True:
        if isinstance(node, exp.Select) and len(node.expressions) == 1:
            node = node.expressions[0]
        elif isinstance(node, exp.Alias | exp.Paren | exp.Subquery | exp.Max | exp.Min | exp.Escape):
            node = node.this
        elif isinstance(node, exp.Case | exp.If):
            branches = [each.args["true"] for each in node.args.get("ifs") or [node]]
            branches.append(node.args.get("default") or node.args.get("false"))
            return all(isinstance(each, exp.Boolean) for each in branches)
        else:
            return isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.Boolean)


def compared_texts(sql: str) -> Iterator[tuple[str, str]]:
    """Each column's name, with a text that it is to equal or not. `lower` or `collate` keeps one out."""
    tree = _parsed(sql)
    aliases = {each.alias.lower() for each in tree.find_all(exp.Alias)}
    for node in tree.find_all(exp.EQ, exp.NEQ, exp.Is, exp.In):
        sides = [each.unnest() for each in node.iter_expressions()]
        for column in (each for each in sides if isinstance(each, exp.Column)):
            if column.name.lower() not in aliases:
                yield from ((column.name, each.name) for each in sides if each.is_string)
