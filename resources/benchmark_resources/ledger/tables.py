"""The ledger's tables. Money is in whole nano-dollars, so that sums are exact."""

from sqlalchemy import BigInteger, Boolean, Column, Dialect, Float, Index, Integer, MetaData, Table, types


class _WithoutNul(types.TypeDecorator[str]):
    """A reply can hold a NUL, which Postgres cannot store. A noncharacter escapes it."""

    impl = types.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\uffff", "\uffff1").replace("\0", "\uffff0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\uffff0", "\0").replace("\uffff1", "\uffff")


Text = types.Text().with_variant(_WithoutNul(), "postgresql")

metadata = MetaData()

# One row. `halted_at` is the cap that was in force when a bill passed its reservation.
account = Table(
    "account",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("spent", BigInteger, nullable=False),
    Column("reserved", BigInteger, nullable=False),
    Column("halted_at", BigInteger),
)

# One row for each time that a request leaves. `state` is `in_flight`, then `replied`, `failed` or `lost`.
# A row with `reused_from` never left: it copies that call for another owner, and `saved` is what that cost.
# `withheld` may have been billed beyond `charged`. It counts against the cap, and in no cost.
calls = Table(
    "calls",
    metadata,
    Column("call_id", Integer, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("suite", Text),
    Column("cell", Text),
    Column("step", Integer, nullable=False),
    Column("stage", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("reserved", BigInteger, nullable=False),
    Column("charged", BigInteger),
    Column("cost_known", Boolean),
    Column("seconds", Float),
    Column("prompt_tokens", BigInteger),
    Column("counted_tokens", BigInteger),
    Column("cached_tokens", BigInteger),
    Column("cache_write_tokens", BigInteger),
    Column("completion_tokens", BigInteger),
    Column("reasoning_tokens", BigInteger),
    Column("raw_usage", Text),
    Column("served_model", Text),
    Column("structured", Boolean),
    Column("cut_off", Boolean),
    Column("error", Text),
    Column("reply", Text),
    Column("tool_calls", Text),
    Column("request", Text, nullable=False),
    Column("sent", Text),
    Column("received", Text),
    Column("reused_from", Integer),
    Column("saved", BigInteger),
    Column("withheld", BigInteger),
    Index("calls_by_owner", "owner", "round"),
    Index("calls_by_cell", "suite", "cell"),
    Index("calls_by_state", "state", "suite", "cell"),
)

# Rows are only ever added. An attempt's latest row is its result. `conditions` says what it was made under,
# and `anew` that no reply from before it may be reused. One with `kept_id` measured nothing: it found that
# the result of that attempt, in `kept_round`, still holds.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("attempt_id", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("suite", Text, nullable=False),
    Column("cell", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("resumable", Boolean, nullable=False),
    Column("row", Text, nullable=False),
    Column("conditions", Text),
    Column("anew", Boolean),
    Column("kept_id", Text),
    Column("kept_round", Integer),
    Index("attempts_by_id", "attempt_id"),
    Index("attempts_by_cell", "suite", "cell"),
)
