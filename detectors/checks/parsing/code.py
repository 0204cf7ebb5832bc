"""Queries and commands, whose tokens are their value, and what other code shares with its request."""

import re

from detectors.checks.parsing.parts import ParsedReply, any_of
from detectors.conversation import Prompt

_LONGEST = 4000
_SQL = re.compile(rf"(?is){any_of('sql_starts')}\s(?=.*\b(?:from|values|set|where|select|on)\b|.*\()")
_SQL_TOKEN = re.compile(r"'(?>[^']|'')*+'|\w+(?:\.\d+)?|<>|[<>!]=|::|\S")
_COMMAND = re.compile(rf"{any_of('commands')} (?=.*(?:[-/|.=]\w|\|))[^\n]*[^.?!\n]")
_OPTIONAL = ("as", "inner", "outer", "asc")
_CLAUSES = frozenset(
    "where join inner left right full cross on using group order limit having union natural offset".split()  # noqa: SIM905
)
_STRING = re.compile(r'"(?>[^"\\\n]|\\.)*+"|\'(?>[^\'\\\n]|\\.)*+\'|(?:#|//)[^\n]*')
_LONGEST_EXPRESSION, _FEWEST_CALLS = 400, 2
_CALL = re.compile(r"\w[({\[]")
_PROSE = re.compile(r"[.!?]\s|\n\n|(?:\b[a-z]{2,}+ ){4}|[^\0-\x7f]{3}")
_CONSTANT = re.compile(r'"[^"]*+"|[!=]~|[!<>]=|<>|(?<![-=])>|<(?!-)|\b(?i:not)\b|\b\d[\w.]*+')
_LITERAL = re.compile(rf"(?s)\"{{3}}.*?\"{{3}}|'{{3}}.*?'{{3}}|(?-s:{_STRING.pattern})")
_CONTINUED = re.compile(r"""(?<!["'])(["'])[ +\\]*+\n[ \t+]*+f?\1(?!\1)""")  # One string over several lines.
_DEFINED = re.compile(r"\b(?:def|class|function|func|fn) (\w++)(?= ?[(:{<])")
_ASSIGNED = re.compile(r"(?m)^(\w{3,}+)(?:: [\w.\[\], ]++| )?= ")
QUERY_PREFIX = "\0"  # Marks a value that is exact, however long it is.


def read_code(parsed: ParsedReply, code: str, prompt: Prompt) -> None:
    if tokens := query_tokens(code):
        parsed.add_value("the query", tokens)
    elif len(code) <= _LONGEST:
        _read_strings(parsed, code, prompt.text)
        _read_definitions(parsed, code, prompt.text)
    # What passes for a comment may be code, as in `a[n // 2]`.
    if len(code) <= _LONGEST and _is_unclosed(code) and _is_unclosed(_STRING.sub("", code)):
        parsed.mark("feature", "unclosed brackets")


def _read_strings(parsed: ParsedReply, code: str, request: str) -> None:
    """A word that the request gave, such as a column or a mode, is no choice of the writer's."""
    literals = (found for found in _LITERAL.findall(_CONTINUED.sub("", code)) if found[0] in "\"'")
    strings = [found[3:-3] if found[:3] == found[0] * 3 else found[1:-1] for found in literals]
    for string in strings:
        if (tokens := query_tokens(string)) and _SQL.match(string.lstrip()):
            parsed.add_value("the query", tokens)
    parsed.add_details("the strings", (each for each in strings if each.isidentifier() and each in request))


def _read_definitions(parsed: ParsedReply, code: str, request: str) -> None:
    """What the caller will look for: names that the request defines too, or quotes. Others may be renamed."""
    defined = set(_DEFINED.findall(code))
    names = defined.intersection(_DEFINED.findall(request)) if defined else set()
    assigned = _ASSIGNED.findall(code)
    quoted = {name for name in (*defined, *assigned) if any(f"{q}{name}{q}" in request for q in "\"'`")}
    parsed.add_details("the definitions", names | quoted)


def _is_unclosed(code: str) -> bool:
    return any(code.count(pair[0]) != code.count(pair[1]) for pair in ("()", "[]", "{}"))


def query_tokens(text: str) -> str | None:
    """A SQL query or a shell command that opens the text, without its layout and its aliases."""
    text = text[:_LONGEST].lstrip()
    if _SQL.match(text) and not (text[1].islower() and text[0].isupper()):  # "Select a size from the list."
        return QUERY_PREFIX + " ".join(_without_aliases(_sql_tokens(text)))
    return QUERY_PREFIX + " ".join(text.replace("'", '"').split()) if _COMMAND.fullmatch(text) else None


def expression_tokens(text: str) -> str | None:
    """The comparisons and constants of a bare expression in any other language, such as PromQL or Cypher."""
    if len(text) > _LONGEST_EXPRESSION or text[-1] in ".!?。" or len(_CALL.findall(text)) < _FEWEST_CALLS:
        return None
    if _PROSE.search(_STRING.sub("", text)) or _is_unclosed(text):
        return None
    return QUERY_PREFIX + " ".join(sorted(_CONSTANT.findall(text.replace("'", '"'))))


def _sql_tokens(text: str) -> list[str]:
    tokens = [token if token[0] == "'" else token.lower() for token in _SQL_TOKEN.findall(text)]
    end = tokens.index(";") if ";" in tokens else len(tokens)
    return ["!=" if token == "<>" else token for token in tokens[:end] if token not in '"`']


def _without_aliases(tokens: list[str]) -> list[str]:
    """Names that the query makes up go from there on, and so do the tables before columns."""
    kept, aliases = [], set()
    padded = ["", "", *tokens, ""]
    for two_back, previous, token, after in zip(padded, padded[1:], tokens, padded[3:], strict=False):
        is_type = previous == "as" and after == ")" and "cast" in tokens
        if (previous == "as" or two_back in ("from", "join")) and token.isidentifier() and not is_type:
            aliases |= {token} - _CLAUSES - {"as", "select"}
        if token not in aliases and token not in _OPTIONAL and "." not in (token, after):
            kept.append(token)
    return kept
