"""Set FUZZ_EXAMPLES for a longer run with fresh random inputs."""

import os

import orjson
from hypothesis import example, given, settings
from hypothesis import strategies as st

from detectors.checks import Checklist, score
from detectors.conversation import Prompt, Reply, Turn
from detectors.inference import infer

FRAGMENTS = (
    "reply|Use|do not|never|only|at most|at least|between|and|or|exactly|0|3|10|one|two hundred|words|"
    "bullets|sentences|each|times|JSON|YAML|CSV|keys|one of|the word|the letter|start with|end with|"
    "format:|columns|sections|like|if|make it|from now on|in French|Section X|cite|from 5 to 1|number|"
    """[1]|"a"|" "|""|'b'|`c`|<a>|</a>|{"a": 1}|{"a":|{|}|[|]|(|)|```|***|:|,|.|?|-|#|\n|\n\n|\n- |"""
    "二十|三|“好”|不要|只输出|字|以|开头|结尾|包含|、|。|İ|\x01|\ue000"
)
texts = st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=3), max_size=24).map(" ".join)
turns = st.lists(st.builds(Turn, st.sampled_from(["system", "user", "assistant"]), texts), max_size=3)
LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", "0"))


@settings(max_examples=LONG_RUN or 400, derandomize=not LONG_RUN, deadline=None, database=None)
@given(turns, texts)
@example([Turn("system", "Use this format:\n```\n```")], "")
def test_any_prompt_gives_storable_checks_that_score_any_reply_without_quoting_it(turns, text):
    prompt, reply = Prompt(tuple(turns)), Reply(f"{text} zq9secret")
    checklist = infer(prompt)
    stored = Checklist.from_json(orjson.loads(orjson.dumps(checklist.to_json())))
    card = score(checklist, reply)

    assert stored == checklist
    assert len({check.name for check in checklist.checks}) == len(checklist.checks)
    assert b"zq9secret" not in orjson.dumps([[r.to_json() for r in card.results], card.observation.choice])
    for source in filter(None, (check.source for check in checklist.checks)):
        assert prompt.turns[source.turn].text[source.start : source.end] == source.words
