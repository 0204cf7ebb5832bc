"""Every config, command, Python example and link in the docs is checked."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main
import yaml

from monitor.cli.main import build
from monitor.config import parse_config
from monitor.routes.checks import Scorer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(language):
    fenced = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page, text) for page in PAGES for text in fenced.findall(page.read_text())]


def cases(pairs):
    return [pytest.param(text, id=f"{page.name}-{number}") for number, (page, text) in enumerate(pairs)]


def commands():
    lines = [(page, line) for page, text in blocks("sh") for line in text.replace("\\\n", " ").splitlines()]
    inline = [
        (page, text) for page in PAGES for text in re.findall(r"`(driftpanel \w+ .*?)`", page.read_text())
    ]
    found = (
        (page, re.search(r"(?:^|-- |/)driftpanel ([a-z]+\b[^>|]*)", line)) for page, line in lines + inline
    )
    return [
        (page, match[1]) for page, match in found if match and not match.string.startswith(("helm", "docker"))
    ]


@pytest.mark.parametrize("text", cases(blocks("yaml")))
def test_a_config_is_valid(text):
    assert Scorer(parse_config(yaml.safe_load(text), ROOT / "example.yaml")).version("any")


@pytest.mark.parametrize("line", cases(commands()))
def test_a_command_is_accepted(line, monkeypatch):
    monkeypatch.setenv("DRIFTPANEL_CONFIG", "driftpanel.yaml")
    name, *words = shlex.split(line.replace(" ID", " 1"), comments=True)
    command = typer.main.get_command(build(name)).commands[name]
    if words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    assert command.make_context(name, words).params


@pytest.mark.parametrize("text", cases(blocks("python")))
def test_a_python_example_runs(text):
    exec(compile(text, "the docs", "exec"), names := {"__name__": __name__})
    assert len(names) > 2


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
