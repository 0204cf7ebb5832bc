"""Tables of wordings: a good and a bad reply, and one instruction a line that tells them apart."""

import pytest

from tests.support.prompts import scored, system


def cases(wordings):
    return [
        pytest.param(line.strip().replace("\\n", "\n"), good, bad, id=line.strip()[:50])
        for (good, bad), lines in wordings.items()
        for line in lines.strip().splitlines()
    ]


def failing(instruction, *replies):
    return [reply for reply in replies if scored(system(instruction), reply).verdict.failed]
