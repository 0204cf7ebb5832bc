"""What a value is, by its label. A label governs its value wherever the two stand.

`fields`, `tables` and `speech` each know some ways to write the two down. Where none applies, the label is a
cue in the same sentence, or else in the question before it.
"""

import re
from bisect import bisect_left, bisect_right

from monitor.privacy.context import fields, speech, tables
from monitor.privacy.context.cues import NOBODYS, VAGUE, Cue, Topic, cues_in
from monitor.privacy.context.fields import Field

__all__ = ["Context", "Field", "Topic"]

_REACH, _PARAGRAPH, _WORDS_BEFORE, _WORDS_AFTER = 70, 120, 8, 3
_SLACK = 25  # The characters that a field may hold beside its value.
_RECORD = 300  # The characters within which fields are taken to be about one thing.
_SENTENCE_END = re.compile(r'[^\W\d]{4}[.!][ ]|[。।\n]|",\s*"')
_ABOUT_A_PERSON = {Topic.EMAIL, Topic.BIRTH_DATE, Topic.ID, Topic.NAME}
_REACHABLE = {*_ABOUT_A_PERSON, Topic.PHONE}  # A shop has a name and a phone too.


class Context:
    def __init__(self, text: str, question: str = "") -> None:
        self._text = text
        self._cues = [cue for cue in cues_in(text) if cue.is_sure and cue.topic not in VAGUE]
        self._written = _settled(text, sorted([*fields.find(text), *tables.find(text)], key=_start))
        self._answers = list(speech.answers(text, question))
        answered = (answer._replace(topic=topic) for answer, topics in self._answers for topic in topics)
        self.fields = [
            field for field in (*self._written, *speech.said(text, self._cues), *answered) if field.topic
        ]

    def topics(self, start: int, end: int) -> list[Topic]:
        """What the value here may be, by the nearest labels."""
        last = bisect_right(self._written, start, key=_start)
        round_it = [
            field for field in self._written[max(0, last - 4) : last] if self._holds(field, start, end)
        ]
        labels = (field.topic for field in reversed(round_it))
        if labelled := [topic for topic in labels if topic and topic not in VAGUE]:
            return labelled
        is_assigned = round_it and self._text.endswith(("=", "= "), 0, start)
        fills_one = any(field.is_whole and field.end - field.start <= end - start + 1 for field in round_it)
        if is_assigned or fills_one:
            return []
        before = self._before(start)
        return before if NOBODYS.intersection(before) else [*before, *self._after(end), *self._asked(start)]

    def is_nobodys(self, start: int, end: int) -> bool:
        """Its label says that it is an order, a price or the like."""
        return bool(topics := self.topics(start, end)) and NOBODYS.issuperset(topics)

    def fills_another_field(self, start: int, end: int) -> bool:
        """The value is all that stands under a label which says nothing of people, such as `plan`."""
        last = bisect_right(self._written, start, key=_start)
        return Field(start, end, None, True) in self._written[max(0, last - 2) : last]

    def mentions(self, topics: tuple[Topic, ...], start: int, end: int) -> bool:
        """Anywhere in the lines round the value."""
        first = bisect_left(self._cues, start - _PARAGRAPH, key=_start)
        last = bisect_left(self._cues, end + _PARAGRAPH, key=_start)
        return any(cue.topic in topics for cue in self._cues[first:last])

    def _holds(self, field: Field, start: int, end: int) -> bool:
        """Not if the field is prose, or has a cue of its own before the value."""
        is_tight = field.end - field.start < end - start + _SLACK or field.start == start
        cues_before_field = bisect_left(self._cues, field.start, key=_start)
        has_a_cue = cues_before_field < bisect_right(self._cues, start, key=_end)
        return end <= field.end + 1 and is_tight and not has_a_cue

    def _before(self, start: int) -> list[Topic]:
        """The nearest first, back to one that says that the value is nobody's."""
        topics: list[Topic] = []
        last = bisect_right(self._cues, start, key=_end)
        for cue in reversed(self._cues[max(0, last - 4) : last]):
            if not self._is_near(cue.end, start, _WORDS_BEFORE) or (topics and cue.topic in NOBODYS):
                break
            topics.append(cue.topic)
        return topics[:1] if NOBODYS.intersection(topics) else topics

    def _after(self, end: int) -> list[Topic]:
        """As in `14/03/1987 is my birthday`, and in languages that put the verb last."""
        first = bisect_left(self._cues, end, key=_start)
        for cue in self._cues[first : first + 1]:
            is_apart = re.search("[,;،、]", self._text[end : cue.start])
            has_its_own = re.match(r"\W{0,3}[:=?]|[^\n.,]{0,14}\d", self._text[cue.end : cue.end + 15])
            is_free = not (is_apart or has_its_own or cue.topic in NOBODYS)
            if is_free and self._is_near(end, cue.start, _WORDS_AFTER):
                return [cue.topic]
        return []

    def _asked(self, start: int) -> list[Topic]:
        last = bisect_right(self._answers, start, key=lambda answer: answer[0].start)
        return next(
            (topics for answer, topics in self._answers[max(0, last - 1) : last] if start < answer.end), []
        )

    def _is_near(self, start: int, end: int, words: int) -> bool:
        if end - start > _REACH:
            return False
        between = self._text[max(0, start - 4) : end]
        searched_from = min(start, 4) - 4 * between[4:5].count(".")
        return between.count(" ") <= words + 1 and not _SENTENCE_END.search(between, searched_from)


def _start(place: Field | Cue) -> int:
    return place.start


def _end(cue: Cue) -> int:
    return cue.end


def _settled(text: str, found: list[Field]) -> list[Field]:
    """Whether `name` or `customer` holds a person's name shows in the fields round it."""

    def topic(number: int, field: Field) -> Topic | None:
        near = found[max(0, number - 6) : number + 7]
        others = [
            each.topic
            for each in near
            if each.is_whole == field.is_whole and abs(each.start - field.start) < _RECORD
        ]
        value = text[field.start : field.end]
        if field.topic is Topic.PERSON:
            is_a_name = value.istitle() and " " in value and _REACHABLE.intersection(others)
            return Topic.NAME if is_a_name else field.topic
        has_other_parts = others.count(Topic.NAME_PART) > 1 or Topic.ADDRESS in others
        if field.topic is Topic.NAME_PART and has_other_parts and not value.islower():
            return Topic.NAME
        if value.isupper() and " " not in value:  # The name of a column or a setting.
            return field.topic
        if (_ABOUT_A_PERSON if " " in value else _REACHABLE).intersection(others):
            return Topic.NAME
        is_for_sale = Topic.PRICE in others and Topic.PERSON not in others
        return Topic.THING if is_for_sale else field.topic

    return [
        field._replace(topic=topic(number, field)) if field.topic in VAGUE else field
        for number, field in enumerate(found)
    ]
