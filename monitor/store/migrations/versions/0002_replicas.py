"""Replicas share rate limits and response ids."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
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
