import json
from pathlib import Path

import pytest

from monitor.config import load_config, parse_config
from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.formats.reader import RecordReader
from monitor.providers.answer import Usage
from monitor.providers.costs import known_price
from monitor.routes.permissions import may_read, may_share

EXAMPLES = Path(__file__).parents[3] / "config"


@pytest.mark.parametrize(
    ("metadata", "read"), [({"consent": True}, True), ({"consent": False}, False), ({}, False)]
)
def test_the_production_example_reads_only_records_that_say_there_is_consent(metadata, read):
    [exchange] = RecordReader(FormatConfig()).read(
        json.dumps({"prompt": "Hi", "metadata": metadata}).encode(), "x"
    )
    assert may_read(load_config(EXAMPLES / "production.yaml"), exchange) is read


@pytest.mark.parametrize("name", ["minimal.yaml", "production.yaml"])
def test_the_examples_send_openai_only_its_own_models(name):
    openai = load_config(EXAMPLES / name).endpoint("openai")
    assert list(filter(openai.serves, ["gpt-4o", "gpt-oss-20b", "claude-haiku-4-5", "llama-3"])) == ["gpt-4o"]


@pytest.mark.parametrize("routes", [{}, {"routes": []}, {"routes": None}])
def test_a_judge_with_no_routes_is_refused_with_the_fix(routes):
    settings = {
        "endpoints": [{"name": "main", "base_url": "http://127.0.0.1:1"}],
        "judge": {"endpoint": "main", "model": "arbiter", **routes},
    }
    with pytest.raises(UserError, match=r"judge\.routes: name the routes"):
        parse_config(settings, Path("driftpanel.yaml"))


def test_a_name_with_square_brackets_gets_its_own_settings():
    prices = {"m[1m]": {"input": 6, "output": 0}}
    settings = {
        "endpoints": [{"name": "main", "base_url": "http://127.0.0.1:1", "prices": prices}],
        "privacy": {"share_examples": ["chat[eu]"]},
    }
    config = parse_config(settings, Path("driftpanel.yaml"))
    assert may_share(config, "chat[eu]")
    assert known_price(config.endpoint("main"), "m[1m]").cost(Usage(1000, 0)) == pytest.approx(0.006)
