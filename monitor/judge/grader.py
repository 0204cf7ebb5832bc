"""The judge, as probes and their costs see it."""

from monitor.config import Config
from monitor.judge.prompts import expected_tokens, version
from monitor.probes.grader import Call, Grader
from monitor.providers.answer import Usage
from monitor.providers.costs import known_price
from monitor.routes.permissions import may_judge


class JudgeGrader(Grader):
    """With no `judge` in the config, it changes nothing."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def version(self, route: str) -> str:
        judge = self._config.judge
        return version(judge) if judge and may_judge(self._config, route) else ""

    def calls(self, route: str, replay: Usage) -> list[Call]:
        config, judge = self._config, self._config.judge
        if not (judge and may_judge(config, route)):
            return []
        return [(config.endpoint(judge.endpoint), judge.model, expected_tokens(judge, replay))]


def refuse_unpriced_judge(config: Config) -> None:
    if config.judge and config.replay.budget.in_dollars:
        known_price(config.endpoint(config.judge.endpoint), config.judge.model)
