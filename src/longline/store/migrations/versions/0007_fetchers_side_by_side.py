"""One lease and one allowance for each fetcher, the inbox, postponed writes, and keys of any length."""

import sqlalchemy as sa
from alembic import op

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.drop_index("ix_hosts_run", "hosts")
    for column in ("lease_until", "run", "reserved"):
        op.drop_column("hosts", column)
    op.add_column("runs", sa.Column("waiting", sa.BigInteger(), nullable=False, server_default="0"))
    big_key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "holders",
        sa.Column("holder", sa.Text(), primary_key=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.Double(), nullable=False),
        sa.Column("allowance", sa.BigInteger(), nullable=False),
        sa.Column("spent", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "inbox",
        sa.Column("id", big_key, primary_key=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
    )
    op.create_index("ix_inbox_recipient", "inbox", ["topic", "recipient"])
    op.create_table(
        "postponed",
        sa.Column("id", big_key, primary_key=True),
        sa.Column("topic", sa.Integer(), nullable=False),
        sa.Column("writes", sa.JSON(), nullable=False),
    )
    op.create_index("ix_postponed_topic", "postponed", ["topic", "id"])
    if op.get_bind().dialect.name == "postgresql":  # whose B-trees take no more than 2,704 bytes a row
        op.drop_index("ix_pages_holders", "pages")
        op.execute("CREATE INDEX ix_pages_holders ON pages USING spgist (url) WHERE container = id")
        op.drop_constraint("rejections_pkey", "rejections")
        op.execute(
            "CREATE UNIQUE INDEX ix_rejections_value ON rejections (topic, hashtextextended(value, 0))"
        )
