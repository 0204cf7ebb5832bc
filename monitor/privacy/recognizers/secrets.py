"""Keys, tokens, passwords and private keys: by a known prefix, by their place, or by looking random."""

import re
from collections.abc import Iterator
from itertools import pairwise

from monitor.privacy.recognizers.patterns import PiiPattern, compiled, find_all, lead_in, one_of
from monitor.privacy.spans import Kind, PiiSpan

_PREFIX = one_of(r"""
    [spr]k[-_], gh[pousr]_, github_pat_, glpat-, xox[a-z]-, xapp-, hf_, npm_, pypi-, whsec_, shp[a-z]{2}_,
    do[op]_v1_, dapi, gsk_, xai-, pplx-, r8_, SG\., AIza, ya29\., GOCSPX-, hvs\., lin_api_, sq0[a-z]{3}-,
    key-
""")
_PASSWORD = one_of(r"""
    pass(?:word|wd|phrase|code|wort), (?<![a-z])pass, (?<![a-z])pwd?, kennwort, mot de passe, contraseña,
    senha, wachtwoord, 密码, 密碼, 口令, パスワード, 비밀번호, пароль
""")
_KEY = one_of(
    r"""secret, token, (?<![a-z])key, (?:api|access|account|private|secret|auth|app)key, credentials?,
    (?<![a-z])auth, (?<![a-z])sig, signature, session(?:_?id)?, (?<![a-z])sid, sessid, cookie, 密钥, 令牌"""
)
_PLACEHOLDER = compiled(
    r"""(?ix) [$<{%\[(].* | .*(?:your|xxx|\*\*\*|\.\.\.|placeholder|redacted).* | \W+
    | none|null|nil|true|false|undefined|str|string|text|password|passwd|pass|pwd|secret|required|optional"""
)
_CODE = compiled(r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+")
_UUID = compiled(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGEST_CUE = compiled(r"(?:sha\d*|hash|digest|checksum|integrity|commit)\W{0,3}$")
_OBJECT_ID = compiled(r"(?:call|toolu|srvtoolu|msg|req|resp|chatcmpl|fc|rs|run|file|asst|thread)[_-]|sha\d+-")


def looks_random(text: str) -> bool:
    """Names in code change between capitals, small letters and digits seldom; random text does so often."""
    classes = [(c.isdigit(), c.isupper()) for c in text if c.isalnum()]
    changes = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(classes))
    return changes >= max(4, 0.24 * len(classes))


def _is_real(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.fullmatch(match["value"])


def _is_password(match: re.Match[str]) -> bool:
    """After a colon or an equals sign: anything but a placeholder, code or the start of a sentence."""
    value = match["value"]
    if not _is_real(match):
        return False
    if match["quote"]:
        return value.count(" ") < 5 and "password" not in value.lower().split()
    rest_of_line = match.string[match.end() : match.end() + 2]
    is_prose = value.isalpha() and (re.match(r"[ ]\w|[,)]", rest_of_line) or " =" in match[0])
    return not is_prose and not _CODE.fullmatch(value) and not match[0].lower().startswith("pass:")


def _is_key(match: re.Match[str]) -> bool:
    value = match["value"]
    is_mixed = len(re.findall(r"\d+", value)) >= 2 or looks_random(value) or re.search(r"\d{4}", value)
    is_named_secret = re.search(r"(?i)secret|api.?key|(?:access|auth).?token", match[0][: -len(value)])
    is_assigned = re.search(r"""=["']?$|["']$|:[ ]$""", match[0][: -len(value)])
    is_opaque = is_mixed and (len(value) >= 16 or looks_random(value) or is_named_secret)
    is_phrase = is_named_secret and is_assigned and not _CODE.fullmatch(value) and not value.istitle()
    return bool(is_opaque or (is_phrase and len(value) >= 12)) and _is_real(match)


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
        r"""PRIVATE[ ]KEY(?:[ ]BLOCK)?-----(?:\s*+(?:Proc-Type|DEK-Info|Version):.{0,80})*+
        (?P<value>(?:\s*+[\w+/=]{16,}+)++(?:\s++[\w+/=]++(?=\s*+(?:-----|=))){0,2})""",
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
        r"""(?:--password[ ]|sshpass[ ]-p[ ]?|\bmysql\b.{0,80}?[ ]-p|redis-cli.{0,80}?[ ]-a[ ]
        |(?i:identified[ ]by[ ]|with[ ]password[ ](?=')|<password>))["']?(?P<value>[^\s"'<]{4,128})""",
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
        Kind.SECRET,
        rf"""(?i){_PASSWORD}["']?[ ]{{0,4}}(?:=>|:=|[:=])[ ]{{0,4}}(?P<quote>["'])?
        (?P<value>(?(quote)[^"'\n]{{3,128}}|(?:[!#-%(-+\--:<-~]|&(?!\w+=)){{3,128}}(?<![.)}}\]])))""",
        _is_password,
    ),
    PiiPattern(
        Kind.SECRET,
        rf"""(?i){_PASSWORD}(?:[ ][a-z]{{1,12}}){{0,5}}?(?:[ ](?:is|was|to|ist|est|es|é):?)?
        [ 是为為は은는:]{{1,2}}["'`]?
        (?P<value>(?=[!-~]{{0,64}}?(?:[a-z][\d!@#$%&*]+\w|[a-z][!@#$%&*]?\d|\d[a-z]{{3}}|\d{{6}}))[!#-&(-_a-~]{{6,64}}(?<![.,;)?]))""",
        lambda match: (
            _is_real(match) and not _CODE.fullmatch(match["value"]) and not match[0].startswith("pass ")
        ),
    ),
    PiiPattern(
        Kind.SECRET,
        r"""(?i)(?:\b(?:my|our|wifi|his|her)[ ](?:\w{1,12}[ ])?pass(?:word|phrase)[ ](?:is|was):?[ ]
        (?=["']|[a-z]{13}|\w+-\w+-)|(?:seed|recovery)[ ]phrase(?::|[ ]is:?)[ ](?=(?:[a-z]{3,8}[ ]){11}))["']?
        (?P<value>(?<=["'])[^"'\n]{4,200}|(?:[a-z]{3,8}[ ]){11,23}[a-z]{3,8}|[\w-]{8,64})""",
        _is_real,
    ),
    PiiPattern(
        Kind.SECRET,
        rf"""(?i){_KEY}(?:[ _-](?:is|was|id|key|base|value))?["']?[ :=>是为]{{1,5}}["'`]?
        (?P<value>[\w+/~.-]{{7,2000}}[\w+/]=*+)(?![\w(])""",
        _is_key,
    ),
    PiiPattern(Kind.TOKEN, r";base64,(?P<value>[\w+/]{16,}+)"),  # An inline file cannot be read, so it goes.
    PiiPattern(Kind.TOKEN, r"(?<![\w+/-])[\w+/-]{22,}+=*+", _is_token),
)


def find(text: str) -> Iterator[PiiSpan]:
    return find_all(_RULES, text)
