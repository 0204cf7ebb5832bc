"""Values that people say: behind `my password is`, or as the whole answer to a question."""

import re
from collections.abc import Iterator

from monitor.privacy.bodies import LONGEST_QUESTION
from monitor.privacy.context.cues import NOBODYS, VAGUE, Cue, Topic, any_phrase, cues_in
from monitor.privacy.context.fields import Field, values_at
from monitor.privacy.languages import phrases, unaccented

_LONGEST_ANSWER = 100
_LINKING_WORD = any_phrase(phrases("words", "links")) + r"""|\bto(?=[ ]["'`*])"""
_LINK = re.compile(
    rf"[^\s,.:;]{{0,6}}?(?:[ ][^\s,.:;?]{{1,16}}){{0,6}}?[ ]?(?:{_LINKING_WORD}|[ ][-—][ ])[ :]*"
)
_INTRODUCTION = re.compile(any_phrase(phrases("words", "introductions")) + "[ :]+")
_FILLER = any_phrase(phrases("words", "fillers"))
_ANSWER = re.compile(rf"(?>{_FILLER}[ ,.!、。،-]*+){{0,4}}+(.+?)(?:[ ,、،]*+{_FILLER}){{0,2}}[ .!。।]*+")
_SPEAKER = re.compile(r"[\[*> ]{0,3}(?:[\d: ]{4,9}\]?[ ])?[^\W\d][\w .]{0,20}+\*{0,2}:\*{0,2}[ ]?")
_LINE = re.compile(r"\S(?:[^\r\n?؟]|[?؟](?![ ]))*[?؟]?")  # An answer may follow its question in one line.
_QUESTION_MARK = re.compile("[?؟]")


def said(text: str, cues: list[Cue]) -> Iterator[Field]:
    plain = unaccented(text)
    starts = [(phrase.end(), Topic.NAME) for phrase in _INTRODUCTION.finditer(plain)]
    starts += [(link.end(), cue.topic) for cue in cues if (link := _LINK.match(plain, cue.end))]
    for start, topic in starts:
        yield from (value._replace(topic=topic) for value in values_at(text, start))


def asked_for(question: str) -> list[Topic]:
    """The topics of a turn's closing words."""
    closing = question[-LONGEST_QUESTION:]
    sentences = re.split(r"(?<=[a-z]{3}[.!])\s|[。।]", closing.strip(" \n.。।"))
    questions = " ".join(filter(_QUESTION_MARK.search, sentences))
    topics = _topics(questions) or _topics(sentences[-1])
    if not topics:  # From further back, a cue governs only values that have a shape.
        return [topic for topic in _topics(closing) if topic not in (Topic.SECRET, Topic.NAME)]
    is_a_persons = questions and NOBODYS.isdisjoint(topics)
    return [Topic.NAME if topic is Topic.MAYBE_NAME and is_a_persons else topic for topic in topics]


def _topics(text: str) -> list[Topic]:
    topics = dict.fromkeys(cue.topic for cue in cues_in(text) if cue.is_sure)
    return [topic for topic in topics if topic not in (Topic.PERSON, Topic.NAME_PART)]


def answers(text: str, question: str) -> Iterator[tuple[Field, list[Topic]]]:
    """Each line that answers a question, and what was asked for: in the turn before, or in the line above."""
    asked = asked_for(question)
    above = ""
    for line in _LINE.finditer(text):
        if not line[0].strip("`-=*_ "):
            continue
        speaker = _SPEAKER.match(line[0])
        is_label = len(above) < 30 and not re.search(r"\d|[:=|,;\t]\s*\S", above)
        is_prompt = _QUESTION_MARK.search(above[-80:]) or (speaker and _SPEAKER.match(above)) or is_label
        topics = asked_for(_SPEAKER.sub("", above, 1) if speaker else above) if above and is_prompt else []
        if is_label and not _QUESTION_MARK.search(above):
            topics = [topic for topic in topics if topic not in VAGUE]
        topics = topics or (asked if line.start() < LONGEST_QUESTION else [])
        if topics and not line[0].endswith(":"):
            start = line.start() + (speaker.end() if speaker else 0)
            is_short = line.end() - start < _LONGEST_ANSWER
            core = _ANSWER.fullmatch(unaccented(text[start : line.end()])) if is_short else None
            span = (start + core.start(1), start + core.end(1)) if core else (start, line.end())
            yield Field(*span, None, False), topics
        above = line[0]
