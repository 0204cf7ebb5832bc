"""Keys, tokens, passwords and private keys: what they look like, and those that need no label."""

import re
from collections.abc import Iterator
from itertools import pairwise

from monitor.privacy import languages
from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.patterns import PiiPattern, compiled, find_all, lead_in, one_of
from monitor.privacy.spans import Kind, PiiSpan

_PREFIX = one_of(r"""
    [spr]k[-_], gh[pousr]_, github_pat_, glpat-, xox[a-z]-, xapp-, hf_, npm_, pypi-, whsec_, shp[a-z]{2}_,
    do[op]_v1_, dapi, gsk_, xai-, pplx-, r8_, SG\., AIza, ya29\., GOCSPX-, hvs\., lin_api_, sq0[a-z]{3}-,
    key-
""")
_PLACEHOLDER = compiled(
    r"""(?ix) [$<{%\[(].* | .*(?:your|xxx|\*\*\*|\.\.\.|placeholder|redacted).* | (?u:\W+)
    | (?:n?varchar|char|text|binary)\(\d+\).*|sha\d+:?
    | none|null|nil|true|false|undefined|password|passwd|pass|pwd|secret"""
)
_CODE = compiled(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+")
_TOKEN = compiled(r"(?:[!#-%(-+\--:<-_a-{}~]|&(?![\w.-]{1,30}=)){3,128}(?<![.)}\]?])")
_LIKE_A_PASSWORD = compiled(
    r"""(?<![\w@#$%&*+.\\-])(?=[^\s"']{0,40}?(?:[A-Za-z][_.-]?\d|[a-z][!@#$%&*+]\w|\d[!@#$%&*_-]?[A-Za-z]{3}))
    (?>[\w!@#$%^*+~-]|\.(?=\w)|&(?![\w.-]{1,30}=)){6,128}+(?<!\*\*)(?![(/]|=\w)"""
)
_NO_PASSWORD = compiled(r"\d+[_-][a-z-]+|.+@.+\.\w+|v?[\d.]+\w?|.+\.[a-z]{2,4}")
_UUID = compiled(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGEST_CUE = compiled(r"(?:sha\d*|hash|digest|checksum|integrity|commit)\W{0,3}$")
_OBJECT_ID = compiled(r"(?:call|toolu|srvtoolu|msg|req|resp|chatcmpl|fc|rs|run|file|asst|thread)[_-]|sha\d+-")


def looks_random(text: str) -> bool:
    """Names in code change between capitals, small letters and digits seldom; random text does so often."""
    classes = [(c.isdigit(), c.isupper()) for c in text if c.isalnum()]
    changes = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(classes))
    return changes >= max(4, 0.24 * len(classes))


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def is_code(value: str) -> bool:
    return bool(_CODE.fullmatch(value))


def is_opaque(value: str) -> bool:
    return looks_random(value) or (len(value) >= 16 and bool(re.search(r"\d{4}|\d\D+\d", value)))


def token_length(value: str) -> int:
    """Of the password that opens a text with no quotes round it."""
    token = _TOKEN.match(value)
    return token.end() if token and not _is_known(token[0]) else 0


def key_length(value: str) -> int:
    key = re.match(r"[\w+/~.-]{7,2000}[\w+/]=*+(?![\w(])", value, re.ASCII)
    return key.end() if key and is_opaque(key[0]) else 0


def like_passwords(text: str) -> Iterator[tuple[int, int]]:
    """Where letters stand with digits or signs, in nothing that has a name."""
    for token in _LIKE_A_PASSWORD.finditer(text):
        if not _is_known(token[0]) and not is_placeholder(token[0]):
            yield token.span()


def _is_known(token: str) -> bool:
    """As `sha256`, `12-character` and `setup2.py` are."""
    stem = re.fullmatch(r"([a-z]+)[_-]?\d{1,3}[a-z]{0,3}", token.lower())
    is_term = stem and stem[1] in languages.words("terms")
    return bool(is_term or _NO_PASSWORD.fullmatch(token))


def _is_real(match: re.Match[str]) -> bool:
    return not is_placeholder(match["value"])


def _is_token(match: re.Match[str]) -> bool:
    """Hexadecimal text is left alone: with no cue, it is nearly always a commit, a digest or a UUID."""
    if _OBJECT_ID.match(match[0]) or _UUID.search(match[0]):
        return False
    parts = re.split(r"[/_-]", match[0])
    if all(len(part) < 10 or re.fullmatch(r"(?:0x)?[0-9a-fA-F]+|[A-Z]?[a-z]+\d*", part) for part in parts):
        return False
    is_random = looks_random(match[0]) or any(len(part) >= 20 and looks_random(part) for part in parts)
    return is_random and not _DIGEST_CUE.search(lead_in(match.string, match.start()))


_RULES = (
    PiiPattern(
        Kind.SECRET,
        r"""PRIVATE[ ]KEY(?:[ ]BLOCK)?-----(?>\s*+(?:Proc-Type|DEK-Info|Version):.{0,80})*+
        (?P<value>(?>\s*+[\w+/=]{16,}+)++(?:\s++[\w+/=]++(?=\s*+(?:-----|=))){0,2})""",
    ),
    PiiPattern(
        Kind.SECRET,
        rf"(?<![\w-]){_PREFIX}[\w.-]{{14,}}+",
        lambda match: (
            looks_random(match[0]) or re.search(r"(?![xX]{6})(?=[A-Za-z]*[\dA-Z])[A-Za-z0-9]{16}", match[0])
        ),
    ),
    PiiPattern(
        Kind.SECRET, r"\b(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}+|\b(?:SK|AC)[0-9a-f]{32}\b|\b\d{8,10}:[\w-]{35}\b"
    ),
    PiiPattern(
        Kind.SECRET,
        r"(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]++){0,4}|\$(?:2[aby]|argon2id?|[156])\$[\w$./+=,]{20,}+",
    ),
    PiiPattern(
        Kind.SECRET, r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{12,}+)"
    ),
    PiiPattern(
        Kind.SECRET,
        r"""://[^\s:/@"']{0,64}:(?P<value>[^\s"']{1,128})@(?=[\w\[])""",
        lambda match: _is_real(match) and not re.match(r"\d+/", match["value"]),
    ),
    PiiPattern(Kind.SECRET, r"""(?:[ ]-u|--user)[ ]["']?[\w.@-]{1,64}:(?P<value>[^\s"']{4,128})""", _is_real),
    PiiPattern(
        Kind.SECRET,
        r"""(?:--password[ ]|sshpass[ ]-p[ ]?|\b(?:mysql|mariadb)\w*.{0,80}?[ ]-p|redis-cli.{0,80}?[ ]-a[ ]
        |(?i:identified[ ]by[ ]|password[ ](?=')))["']?(?P<value>[^\s"'<]{4,128})""",
        _is_real,
    ),
    PiiPattern(
        Kind.SECRET,
        r"(?i)\b(?:bearer|basic)[ ]+(?P<value>[\w.~+/-]{8,}+=*+)",
        lambda match: (
            _is_real(match) and (looks_random(match["value"]) or re.search(r"\D\d.*\d|=$", match["value"]))
        ),
    ),
    PiiPattern(
        Kind.SECRET,  # Whoever has such a link gets into the account.
        r"""(?i)://[^\s"']{0,120}?(?:reset|recover|verif|confirm|magic|invit|a[ck]tiv|passw|unsubscribe|login
        |sign-?in|recuper|restablec|redefin|reinitial|zuruecksetz)
        [^\s"']{0,60}?[/=](?P<value>(?=[\w-]{0,40}\d)[\w-]{12,}+)""",
        lambda match: is_opaque(match["value"]),
    ),
    PiiPattern(
        Kind.TOKEN, r"[?&]\w{1,20}=(?P<value>[A-Za-z0-9]{16,}+)", lambda match: looks_random(match["value"])
    ),
    PiiPattern(Kind.TOKEN, r";base64,(?P<value>[\w+/]{16,}+)"),  # An inline file cannot be read, so it goes.
    PiiPattern(Kind.TOKEN, r"(?<![\w+/-])[\w+/-]{22,}+=*+", _is_token),
)


def find(passage: Passage) -> Iterator[PiiSpan]:
    return find_all(_RULES, passage.text)
