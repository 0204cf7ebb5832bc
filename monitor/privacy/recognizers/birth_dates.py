"""Dates of birth. A date counts only beside a word that says so; deadlines and timestamps stay."""

from collections.abc import Iterator

from monitor.privacy.recognizers.patterns import compiled, lead_in
from monitor.privacy.spans import Kind, PiiSpan

MONTH = r"""(?:jan(?:uary?|vier|eiro)?|feb(?:ruary?|rero|braio)?|mar(?:ch|s|zo|ço)?|apr(?:ile?)?
    |ma[yi]o?|jun[eih]?o?
    |jul[yih]?o?|aug(?:ust)?|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|i?embre)?
    |de[cz](?:ember)?|février|avril|juin|juillet|août|décembre|märz|enero|abril|agosto|diciembre|gennaio
    |maggio|giugno|luglio|settembre|ottobre|dicembre|fevereiro|setembro|outubro|novembro|dezembro)"""
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = compiled(
    rf"""(?i)(?<![A-Za-z0-9])(?:
      \d{{4}}[ ./-]\d\d?[ ./-]\d\d? | \d\d?[ ./-]\d\d?[ ./-](?:\d{{4}}|\d\d) | \d{{8}}
    | {_DAY}[ /-]?(?:of[ ]|de[ ])?{MONTH}(?![a-z])(?:\.?,?[ /-]?(?:de[ ]|')?(?:\d{{4}}|\d\d))?
    | {MONTH}\.?[ ](?:the[ ])?{_DAY}(?:,?[ ]'?(?:\d{{4}}|\d\d))? | {MONTH}[ ]\d{{4}} | \d\d?/\d\d?
    | (?:\d{{2,4}}[ ]?[年년][ ]?)?\d\d?[ ]?[月월](?:[ ]?\d\d?[ ]?[日号일])?
    )(?!\d)"""
)
_CUE = compiled(
    r"""(?:birth|\bborn\b|\bd\.?o\.?b\b|\bb[ ]?day|\bb\.|\bgeb\b|geboren|geburt|geboorte|naissance|\bnée?[ ]le
    |nacimiento|\bnac[ií]|nasc[ii]|\bnat[oa][ ]il
    |出生|生日|生于|生於|生年月日|誕生日|생년월일|생일|рождения|родил)
    (?:[^\d.!。]|\.(?![ ])){0,36}\.?[ ]?$"""
)
_CUE_AFTER = compiled(
    r"(?i)[ ]?(?:出生|生まれ|生的|생|\(?dob\)|is[ ](?:my|his|her)[ ](?:birth|date[ ]of[ ]birth)|geboren)"
)


def find(text: str) -> Iterator[PiiSpan]:
    for date in _DATE.finditer(text):
        if _CUE.search(lead_in(text, date.start())) or _CUE_AFTER.match(text, date.end()):
            yield PiiSpan(Kind.BIRTH_DATE, *date.span())
