"""The judge's votes on one reply, and the majority that they come to."""

from collections import defaultdict
from typing import Any

from detectors.checks import Check, Checklist, Judgement
from detectors.conversation import JsonObject, Prompt, Reply
from monitor.judge.prompts import Ask, ask_for_verdicts, task_keys
from monitor.routes.checks import for_the_judge, is_question

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


class Ballot:
    def __init__(self, prompt: Prompt, checklist: Checklist, reply: str, votes: int) -> None:
        self.cost = 0.0
        self._prompt = prompt
        self._reply = reply
        self._tasks = task_keys(for_the_judge(checklist), reply)
        self._majority = votes // 2 + 1
        self._votes = votes
        self._asked = 0
        # For each task, the answers that pass the reply and those that fail it.
        self._sides: dict[str, dict[bool, list[Any]]] = {key: defaultdict(list) for key in self._tasks}

    def next_asks(self) -> list[Ask]:
        """As few more votes as could settle it. Every other one lists the tasks backwards, since models
        favour a position."""
        lacking = self._lacking()
        if self._asked + lacking > self._votes:
            return []
        orders = self._tasks, dict(reversed(self._tasks.items()))
        numbers = range(self._asked, self._asked + lacking)
        self._asked += lacking
        return [ask_for_verdicts(self._prompt, self._reply, orders[number % 2]) for number in numbers]

    def count(self, vote: JsonObject) -> None:
        for key, check in self._tasks.items():
            given = vote.get(key)
            passes = _yes_or_no(given) if is_question(check) else self._parts_pass(check, given)
            if passes is not None:
                self._sides[key][passes].append(given)

    def judgement(self) -> Judgement | None:
        """All or nothing: a reply held to only some of its questions would pass too easily."""
        if self._lacking():
            return None
        answers, parts = {}, {}
        for key, check in self._tasks.items():
            passes, given = max(self._sides[key].items(), key=lambda side: len(side[1]))
            if is_question(check):
                answers[check.name] = passes
            else:
                parts[check.name] = given[0]
        return Judgement(answers, parts)

    def _lacking(self) -> int:
        leads = (max(map(len, sides.values()), default=0) for sides in self._sides.values())
        return max(self._majority - min(leads, default=self._majority), 0)

    def _parts_pass(self, check: Check, segments: object) -> bool | None:
        """The rule decides, and only on words that really are in the reply."""
        whole = _unspaced(self._reply)
        if not isinstance(segments, list):
            return None
        if not all(isinstance(segment, str) and _unspaced(segment) in whole for segment in segments):
            return None
        return not any(
            check.rule.check(Reply(s, prompt=self._prompt)).verdict.failed for s in segments or [""]
        )


def _yes_or_no(given: object) -> bool | None:
    return _ANSWERS.get(str(given).strip(" .").lower())


def _unspaced(text: str) -> str:
    return "".join(text.split())
