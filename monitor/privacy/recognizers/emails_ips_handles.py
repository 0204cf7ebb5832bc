"""Email addresses, IP addresses and account names."""

import ipaddress
import re
from collections.abc import Iterator

from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.patterns import LETTER, PiiPattern, compiled, find_all, lead_in
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import word_set

_LOCAL = rf"[{LETTER}Ѐ-ӿ0-9_.+'-]"
_LABEL = rf"[{LETTER}Ѐ-ӿ0-9-]{{1,63}}+"
_AT = r"(?:[ ]?[\[({<](?:at|@)[\])}>][ ]?|[ ]@[ ])"
_DOT = r"(?:[ ]?[\[({<](?:dot|\.)[\])}>][ ]?|[ ]dot[ ])"
_NOT_MAIL = compiled(r"^git@|@\dx\.|\.(?:png|jpe?g|svg|webp|service|js|T)$")
_VERSION = compiled(r"(?:version|\bv|\bver|release|build|section|firmware|==|\bupgrade.*|\boid)\W{0,4}$")
_NOBODY = word_set("impersonal_accounts")
_CODE_TALK = compiled(
    r"(?i)decorat|annotat|function|method|class|import|test|fixture|route|python|java|npm|`"
)
_DECORATORS = compiled(r"(?m)^[ \t/*]*$")


def _is_personal_ip(match: re.Match[str]) -> bool:
    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return False
    if address.is_loopback or address.is_multicast or address.is_unspecified:
        return False
    if address.version == 6:
        return len(re.findall(r"\w+", match[0])) >= 3 and any(map(str.isdigit, match[0]))
    first, *_, last = address.packed
    is_plumbing = first in (0, 255) or last in (0, 255) or address.is_link_local
    is_gateway = (
        first in (10, 172, 192) and last in (1, 254) and match[0] != "192.0.2.1" and address.is_private
    )
    is_version = max(address.packed) < 10 or _VERSION.search(lead_in(match.string, match.start()))
    return not (is_plumbing or is_gateway or is_version)


def _is_mail(match: re.Match[str]) -> bool:
    """Not `logo@2x.png`, nor the password and host of a connection string."""
    follows_login = re.search(r"://[\w.-]*:$", match.string[max(0, match.start() - 40) : match.start()])
    return not _NOT_MAIL.search(match["value"]) and not follows_login


def _is_somebody(match: re.Match[str]) -> bool:
    return match["value"].lower() not in _NOBODY


def _is_amid_code(match: re.Match[str]) -> bool:
    return bool(_CODE_TALK.search(match.string, max(0, match.start() - 80), match.end() + 80))


def _is_handle(match: re.Match[str]) -> bool:
    """Not a decorator or a documentation tag, which opens its line."""
    before = match.string[max(0, match.start() - 24) : match.start()].rpartition("\n")[2]
    is_marked = re.search(r"\d", match["value"]) or (
        re.search("[_.]", match["value"]) and not _is_amid_code(match)
    )
    is_cued = re.search(
        r"(?i)twitter|insta|handle|telegram|tiktok|discord|slack|\b(?:dm|cc|ping|me)\b", before
    )
    return bool(is_marked or is_cued) and not _DECORATORS.fullmatch(before) and _is_somebody(match)


_WITH_AT_SIGN = (
    PiiPattern(
        Kind.EMAIL,
        rf"(?<!{_LOCAL})['.+-]*+(?P<value>{_LOCAL}++@(?:{_LABEL}\.){{1,8}}[{LETTER}Ѐ-ӿ]{{2,24}})",
        _is_mail,
    ),
    PiiPattern(Kind.ID, r"(?<![^\s(:])@(?P<value>[A-Za-z]\w{2,30}+(?>\.\w{1,30}+)?+)(?![(/-])", _is_handle),
)
_OTHERS = (
    PiiPattern(
        Kind.EMAIL,
        rf"""(?i)(?<![\w.+-])[\w.+-]++(?:{_DOT}\w++){{0,3}}
        (?:{_AT}{_LABEL}(?:(?:{_DOT}|\.){_LABEL}){{1,3}}
          |[ ]at[ ]{_LABEL}(?:{_DOT}{_LABEL}){{0,2}}{_DOT}(?:com|org|net|edu|gov|io|[a-z]{{2}}|example)\b
          |[ ]at[ ](?:gmail|yahoo|hotmail|icloud)\.com)""",
        lambda match: " @ " not in match[0] or re.search(r"\.(?:com|org|net|edu)$", match[0]),
    ),
    PiiPattern(Kind.IP, r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)", _is_personal_ip),
    PiiPattern(Kind.IP, r"(?i)(?<!\w)(?:[0-9a-f]{1,4}+::?){2,7}[0-9a-f]{1,4}(?!\w)", _is_personal_ip),
    PiiPattern(
        Kind.ID,
        r"""(?:/home/|/Users/|:\\+Users\\+|linkedin\.com/in/|t\.me/
            |(?:facebook|instagram|twitter|\bx|tiktok|venmo)\.com/@?)(?P<value>\w[\w.-]{1,60}\w)""",
        _is_somebody,
    ),
)


def find(passage: Passage) -> Iterator[PiiSpan]:
    if "@" in (text := passage.text):
        yield from find_all(_WITH_AT_SIGN, text)
    yield from find_all(_OTHERS, text)
