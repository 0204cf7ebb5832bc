"""One state for each watch, shape and answers, costs as tokens, what replicas share, erasures, tripwires."""

import re
from datetime import timedelta
from itertools import product
from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_TIME = sa.DateTime(timezone=True)
# The made-up names and addresses of schema 0001, which did not list them. Its numbers cannot be told.
_SURROGATE = re.compile(
    r"""(?ix) \b[a-z]+\.[a-z]+@(?:postbox|inbox|letters|mailroom)\.test
    | \b(?:bal|brev|calv|crev|delv|dorv|drev|elv|falk|ferv|galv|gorv|halv|helv|isv|jorv|kelv|korv|lorv|malv
          |merv|nerv|norv|olv|orv|pelv|quev|relv|rov|selv|sorv|talv|torv|ulv|valk|velt|welv|yorv|zalv|zev)
      [aeiou][bdgmprs] (?:a|o|ia|io|en|in|on|is|ek|ic|et|ey|ow|an|by|ard|ett|ino|ova|sen)\b
    | [岑邴郗佟芮甄缪隗仉訾逄蒯庹冼亓邝][峤珩翊弢淏芃苡荞棪铄澍沄韫翀晞骐旻昶崧珣]{0,2}"""
)
_FINE_TUNED = re.compile(r"(\bft:[^:]+:)[^:]*:.*?(:[^:]+(?::ckpt-step-\d+)?)$|(\.ft-[0-9a-f]{32}-).+$")


def upgrade() -> None:
    _add_columns()
    _state_of_watches()
    _tokens_and_surrogates_of_probes()
    _one_alert_for_each_endpoint()
    _tables_for_replicas()
    _erasures()
    _tripwires()
    _names_of_fine_tuned_models()
    if op.get_bind().dialect.name == "postgresql":
        op.execute(Path(__file__).with_name("0002_views.sql").read_text())
    for table, column in (
        ("pool", "trouble"),
        ("pool", "trouble_since"),
        ("watch", "cost_per_replay"),
        ("probe", "cost"),
        ("probe", "record_hash"),
        ("probe", "user_hash"),
        ("replay", "purpose"),
    ):
        op.drop_column(table, column)


def _add_columns() -> None:
    op.alter_column("watch", "stage", new_column_name="state")
    for table, name in (
        ("pool", "failure"),
        ("watch", "vendor"),
        ("watch", "model_shown_as"),
        ("watch", "label_hash"),
        ("watch", "redacted_under"),
        ("probe", "sent_as"),
        ("watch", "note"),
        ("watch", "failure"),
        ("incident", "reason"),
    ):
        op.add_column(table, sa.Column(name, sa.String()))
    op.add_column("watch", sa.Column("replay_cost", sa.Float()))
    op.add_column("spending", sa.Column("cap", sa.Float()))
    op.add_column("watch", sa.Column("stale_at", _TIME))
    for metric in ("shape", "answers"):
        op.add_column("replay", sa.Column(metric, sa.Integer()))
        for table, name in product(("round_tally", "day_tally", "probe_tally"), (metric, f"{metric}_scored")):
            op.add_column(table, sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    for table, name, kind, default in (
        ("watch", "alerts", sa.JSON, "{}"),
        ("watch", "fidelity", sa.JSON, "{}"),
        ("probe", "holds_files", sa.Boolean, "0"),
        ("replay", "departures", sa.JSON, "{}"),
        ("trouble", "watches", sa.JSON, "[]"),
        ("probe", "surrogates", sa.JSON, "[]"),
        ("probe", "id_hashes", sa.JSON, "[]"),
        ("probe", "input_tokens", sa.Float, "0"),
        ("probe", "output_tokens", sa.Float, "0"),
        ("probe", "surcharge", sa.Float, "1"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))


def _state_of_watches() -> None:
    op.execute("""
        UPDATE watch SET replay_cost = nullif(cost_per_replay, 0), state = CASE
            WHEN id IN (SELECT watch_id FROM incident WHERE closed_at IS NULL) THEN 'incident'
            WHEN endpoint = '' THEN 'logs only'
            WHEN pool_id IN (SELECT id FROM pool WHERE trouble IS NOT NULL) THEN 'blind'
            WHEN accept_pending OR state = 'incident' THEN 'warming up'
            ELSE state
        END""")
    names = sa.table("watch", *map(sa.column, ("id", "route", "redacted_under")))
    for id, route, _ in op.get_bind().execute(sa.select(names)).all():
        if _SURROGATE.search(route.replace("_", " ")) or re.search("[1-9]{4}", route):
            op.execute(names.update().filter_by(id=id).values(redacted_under=""))
    op.execute("UPDATE week_result SET status = 'blind' WHERE status = 'unwatched'")
    pools = sa.table("pool", sa.column("id"), sa.column("due_at", _TIME))
    watches = sa.table("watch", sa.column("pool_id"), sa.column("stale_at", _TIME))
    for pool, due_at in op.get_bind().execute(sa.select(pools)).all():
        op.execute(watches.update().filter_by(pool_id=pool).values(stale_at=due_at + timedelta(hours=6)))


def _tokens_and_surrogates_of_probes() -> None:
    answered = "FROM replay WHERE probe_id = probe.id AND failure IS NULL"
    op.execute(f"""
        UPDATE probe SET
            input_tokens = coalesce((SELECT avg(input_tokens) {answered}), length(CAST(request AS text)) / 4),
            output_tokens = coalesce((SELECT avg(output_tokens) {answered}), 300)
        WHERE retired_at IS NULL""")
    probes = sa.table(
        "probe",
        sa.column("id"),
        sa.column("retired_at"),
        *(sa.column(n, sa.JSON) for n in ("request", "surrogates")),
    )
    for id in op.get_bind().scalars(sa.select(probes.c.id).filter_by(retired_at=None)).all():
        request = op.get_bind().scalar(sa.select(probes.c.request).filter_by(id=id))
        if found := _SURROGATE.findall(str(request).replace("\\n", " ")):
            op.execute(probes.update().filter_by(id=id).values(surrogates=sorted(set(found))))


def _one_alert_for_each_endpoint() -> None:
    """An outage goes on under its endpoint's name, with no all-clear and no second alert."""
    troubles = sa.table("trouble", sa.column("key"))
    keys = op.get_bind().scalars(sa.select(troubles).where(troubles.c.key.like("endpoint %/%"))).all()
    for endpoint, key in {key.partition("/")[0]: key for key in keys}.items():
        op.execute(troubles.update().filter_by(key=key).values(key=endpoint))
    op.execute(troubles.delete().where(troubles.c.key.in_(keys)))
    pools = sa.table(
        "pool", *map(sa.column, ("id", "endpoint", "trouble", "failure")), sa.column("state", sa.JSON)
    )
    watches = sa.table("watch", sa.column("pool_id"), sa.column("alerts", sa.JSON))
    for pool in op.get_bind().execute(sa.select(pools).where(pools.c.trouble != "")).all():
        state = pool.state | {"outage": {"rounds": 2, "replays": 3}}
        op.execute(pools.update().filter_by(id=pool.id).values(state=state, failure=pool.trouble))
        alerts = {f"endpoint {pool.endpoint}": f"replays are failing: {pool.trouble}"}
        op.execute(watches.update().filter_by(pool_id=pool.id).values(alerts=alerts))


def _erasures() -> None:
    op.create_table("erasure", sa.Column("id_hash", sa.String(), primary_key=True))
    probes = sa.table(
        "probe", *map(sa.column, ("id", "record_hash", "user_hash")), sa.column("id_hashes", sa.JSON)
    )
    for id, record, user, _ in op.get_bind().execute(sa.select(probes)).all():
        hashes = [f"{kind} {digest}" for kind, digest in (("record", record), ("user", user)) if digest]
        op.execute(probes.update().filter_by(id=id).values(id_hashes=hashes))
    for column in ("record_hash", "user_hash"):
        op.drop_index(f"ix_probe_{column}")


def _tripwires() -> None:
    op.create_table(
        "tripwire",
        sa.Column("endpoint", sa.String(), primary_key=True),
        sa.Column("model", sa.String(), primary_key=True),
        sa.Column("sensor", sa.JSON(), nullable=False),
        sa.Column("last_turn_at", _TIME),
        sa.Column("failure", sa.String()),
        sa.Column("trip", sa.JSON()),
        sa.Column("tripped_at", _TIME),
        sa.Column("tally_of", sa.String(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("spent", sa.Float(), nullable=False),
    )


def _names_of_fine_tuned_models() -> None:
    """Their owners' words leave all that is shown, and all that a served model's name is compared with."""
    names = """SELECT model FROM watch UNION SELECT served_model FROM watch WHERE served_model IS NOT NULL
        UNION SELECT name FROM slice_tally WHERE kind = 'model'"""
    texts = ["watch.served_model", "replay.served_model", "slice_tally.name", "event.text", "trouble.problem"]
    texts += ["week_result.problem", "week_result.blind_spots"]
    documents = ("watch.live", "watch.signal", "pool.state", "incident.evidence", "outbox.facts")
    json = "CAST({} AS json)" if op.get_bind().dialect.name == "postgresql" else "{}"
    for name in sorted(op.get_bind().scalars(sa.text(names)), key=len, reverse=True):
        if (shown := _FINE_TUNED.sub(r"\1\3...\2", name)) == name:
            continue
        statements = ["UPDATE watch SET model_shown_as = :shown WHERE model = :name"]
        for place in (*texts, *documents):
            table, column = place.split(".")
            new = f"replace(CAST({column} AS text), :name, :shown)"
            value = json.format(new) if place in documents else new
            statements.append(f"UPDATE {table} SET {column} = {value} WHERE {new} <> CAST({column} AS text)")
        for statement in statements:
            op.execute(sa.text(statement).bindparams(name=name, shown=shown))


def _tables_for_replicas() -> None:
    op.create_table(
        "endpoint_turn",
        sa.Column("endpoint", sa.String(), primary_key=True),
        sa.Column("booked_at", sa.Float(), nullable=False),
        sa.Column("wait", sa.Float(), nullable=False),
    )
    op.create_table(
        "response_id",
        sa.Column("serial", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("endpoint", sa.String(), nullable=False),
        sa.Column("id_digest", sa.String(), nullable=False),
        sa.Column("exchange_digest", sa.String(), nullable=False),
    )
    op.execute("DELETE FROM checkpoint WHERE name LIKE 'response ids %'")
