"""Before 3.11.5, `re` misreads a possessive repeat of a group that is not atomic. Debian 12 has 3.11.2."""

from pathlib import Path

import regex

ROOT = Path(__file__).parents[1]
MISREAD = regex.compile(
    r"""\(\?:
    (?P<inside> (?: \\. | \[ (?:\\.|[^\]\\])++ \] | [^()\\\[] | \( (?&inside) \) )*+ )
    \) (?: [*+?] | \{+ [\d,]+ \}+ ) \+""",
    regex.VERBOSE,
)


def test_each_group_with_a_possessive_repeat_is_atomic():
    sources = (path for name in ("alerts", "detectors", "monitor") for path in (ROOT / name).rglob("*.*"))
    texts = (path.read_text("utf-8") for path in sources if path.suffix in (".py", ".toml", ".yaml"))
    assert [found[0] for text in texts for found in MISREAD.finditer(text, overlapped=True)] == []


def test_the_search_tells_the_two_kinds_of_group_apart():
    assert MISREAD.search(r"(?:a(b)|[)]\)){1,3}+")
    assert not MISREAD.search(r"(?>a(b)|[)]\)){1,3}+(?:c)+")
