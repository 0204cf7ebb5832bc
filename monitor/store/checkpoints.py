"""Small named documents in which a job keeps its place."""

from sqlalchemy import JSON
from sqlmodel import Field, Session, SQLModel

from monitor.store.tables import Json


class Checkpoint(SQLModel, table=True):
    name: str = Field(primary_key=True)
    value: Json = Field(sa_type=JSON)


def load_checkpoint(session: Session, name: str) -> Json:
    checkpoint = session.get(Checkpoint, name)
    return checkpoint.value if checkpoint else {}


def save_checkpoint(session: Session, name: str, value: Json) -> None:
    session.merge(Checkpoint(name=name, value=value))
