"""Queries and commands, whose tokens are their value, and other code, which only has a shape."""

import re

from detectors.checks.parsing.parts import ParsedReply, any_of

_LONGEST = 4000
_SQL = re.compile(rf"(?is){any_of('sql_starts')}\s(?=.*\b(?:from|values|set|where|select|on)\b|.*\()")
_SQL_TOKEN = re.compile(r"'(?:[^']|'')*+'|\w+(?:\.\d+)?|<>|[<>!]=|::|\S")
_COMMAND = re.compile(rf"{any_of('commands')} (?=.*(?:[-/|.=]\w|\|))[^\n]*[^.?!\n]")
_OPTIONAL = ("as", "inner", "outer", "asc", ";", '"', "`")
_CLAUSES = frozenset(
    "where join inner left right full cross on using group order limit having union natural offset".split()  # noqa: SIM905
)
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.)*+\'|(?:#|//)[^\n]*')
_LONGEST_EXPRESSION, _FEWEST_CALLS = 400, 2
_CALL = re.compile(r"\w[({\[]")
_PROSE = re.compile(r"[.!?] |\n\n|(?:\b[a-z]{2,}+ ){4}|[^\0-\x7f]{3}")
_CONSTANT = re.compile(r'"[^"]*+"|[!=]~|[!<>]=|<>|(?<![-=])>|<(?!-)|\b(?i:not)\b|\b\d[\w.]*+')
QUERY_PREFIX = "\0"  # Marks a value that is exact, however long it is.


def read_code(parsed: ParsedReply, code: str) -> None:
    if tokens := query_tokens(code):
        parsed.add_value("the query", tokens)
    # What passes for a comment may be code, as in `a[n // 2]`.
    if len(code) <= _LONGEST and _is_unclosed(code) and _is_unclosed(_STRING.sub("", code)):
        parsed.mark("feature", "unclosed brackets")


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
