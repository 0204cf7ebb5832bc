"""Turns the questions that the judge writes into checks."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from detectors.checks import BadRuleError, Check, compose
from detectors.conversation import JsonObject
from monitor.judge.prompts import MOST_QUESTIONS
from monitor.routes.checks import WRITTEN


class _Shape(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class _Limit(_Shape):
    part: str
    unit: Literal["words", "characters", "sentences"]
    min: int | None = None
    max: int | None = None


class _Question(_Shape):
    about: Literal["topic", "tone", "steps", "faithful", "branch", "length"]
    question: str
    needs: list[int] = Field(default_factory=list)
    limit: _Limit | None = None


class _Questions(_Shape):
    questions: list[_Question]


def schema() -> JsonObject:
    return _Questions.model_json_schema()


def checks_of(written: JsonObject) -> tuple[Check, ...] | None:
    """None if the list is misshapen. Names are fixed words, since they are shown unredacted."""
    try:
        questions = _Questions.model_validate(written).questions[:MOST_QUESTIONS]
        names = [_name(question, questions[:place]) for place, question in enumerate(questions)]
        return compose(
            [
                {"name": names[place], "needs": [names[n - 1] for n in question.needs if 0 < n <= place]}
                | _rule(question)
                for place, question in enumerate(questions)
            ]
        )
    except (ValidationError, BadRuleError):
        return None


def _name(question: _Question, earlier: list[_Question]) -> str:
    copy = 1 + sum(other.about == question.about for other in earlier)
    return WRITTEN + question.about + (f"_{copy}" if copy > 1 else "")


def _rule(question: _Question) -> JsonObject:
    limit = question.limit
    if limit and limit.part and (limit.min or limit.max):
        return {limit.unit: {"min": limit.min, "max": limit.max}, "part": limit.part}
    return {"question": question.question}
