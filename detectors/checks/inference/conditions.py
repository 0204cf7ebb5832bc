"""Words that keep an instruction from binding every reply: conditions, hedges and permissions."""

import re

from detectors.checks.inference.phrases import NEGATOR, REPLY, VERB, any_of, finder

_CONDITION = finder(
    """if, unless, when(?:ever)?, any ?time(?= you | a | the | some), as soon as,
    (?<!nothing )(?<!anything )except, in case, otherwise, depending, provided that, in that case,
    in the event, (?:on|upon) request, in [a-z-]+ mode,
    ^(?:provided|assuming|once(?= (?:the|an?) (?:user|customer))|on (?:mobile|desktop)),
    ^(?:on|in|over|for|via) (?!this|our|every|each|all|any)(?:[a-z-]+ ){1,3}(?:channel|calls|tier
    |version)(?=,|$), ^(?:on|over|via) (?:the )?(?:voice|phone|sms|e-?mail)(?=,|$),
    in (?:those|such) cases, only for,
    (?:where|as) (?:appropriate|needed|helpful|relevant|necessary|possible|useful), ^where(?= an? | the ),
    should (?:the|an?)(?= [a-z]+ (?:be|ask)), ^should (?:the|an?|[a-z]+one),
    ^(?:on|during|outside|at|in) (?:[a-z]+ ){0,2}(?:[a-z]+days|weekends?|hours|nights?|emergenc[a-z]+
    |outages?), else(?=[,:]),
    ^for (?!(?:each|every|all|this|these|the|our|my|example|any (?:reply|answer|response)|[a-z -]{0,20}
    (?:reasons|purposes|ness)))[a-z -]{0,40}s(?=[,:]),
    for (?!(?:each|every|all))[a-z -]{1,25} (?:questions|requests|queries|issues|topics|cases|users
    |customers)""",
    "如果 假如 倘若 若(?!干) 除非 否则 "
    "[当在][^,]{1,30}时(?![间刻]) ^对于[^,]{1,12}[户客员题]$ 收到[^,]{1,12}就 "
    "(?<![小同及临实])时(?=[,请]|$) 必要时 的话(?=[,就请]) "
    "如需 如有 如遇 如无 情况下 遇到 视情况",
)
_REPLYING = any_of(
    "(?:answer|respond|reply|explain|writ|summari[sz]|translat|speak|talk|draft"
    "|send|output|return|generat)(?:e|ing)?"
)
_HANDING_OVER = (
    "(?:give|send|paste|ask|name|say|mention|list|type|submit|share|upload"
    "|provide|enter|describe|get|receive)s?"
)
# Worded as conditions, but true of every reply.
_ALWAYS_TRUE = finder(
    rf"""(?:even|as|matter|regardless of|including|especially|also) (?:if|when),
    when(?:ever)? (?:you )?(?:do )?{_REPLYING}(?: back)?(?: to)?(?: (?:the |a |your )?(?:user|customer|me
    |question|{REPLY})s?)?(?=[,.]|$), when (?:you(?:'re| are|'ve| have) )?(?:done|finished|ready|decided),
    (?:when(?:ever)?|if) (?:i|you(?= get| receive)|(?:the|a) user) {_HANDING_OVER}(?: you)?(?: (?:an?
    |some[a-z]+|any[a-z]+)(?: [a-z]+)?)?(?=,|$| {VERB}), until [a-z ]{{1,16}} otherwise,
    (?:fails?|breaks?|crash(?:es)?|errors?|rejected|rejects (?:it|them)) (?:if|when|unless|otherwise),
    when(?:ever)? an? (?:new )?[a-z]+ (?:comes in|arrives|(?:writes|messages|talks)(?: to you| you| in)?
    |asks (?:you )?a question)(?=,|$), when(?:ever)? given an? [a-z]+(?: [a-z]+)?(?=,),
    (?:decide|determine|check|tell me|say|whether|judge|assess|see) if, (?:if|when) in doubt,
    (?:if|when) (?:it|(?:your|the|an?) {REPLY}) (?:is (?:longer|over|more|shorter|under)|exceeds|goes
    |runs)[^,]{{0,40}}, if you (?:go (?:over|past|beyond)|exceed)""",
    "(?:回答|回复|输出|作答|写作|生成|翻译|总结)(?:用户|客户|问题|内容"
    "|的){0,3}时候? (?:即使|哪怕|就算|无论|不管)[^,]{1,30} "
    "每?当?用户(?:发来|发送|输入|给出|提供)一[^,]{1,6}时 (?:任何"
    "|所有)情况下 否则[^,]{0,8}(?:会|无法|报错|失败)",
)
_THREAT = re.compile(r"otherwise,? (?:it|the|our|they)\b[^,]{0,30}(?:will|'ll|s\b)")
_HEDGE = finder(
    """ideally, preferably, usually, typically, generally, normally, sometimes, occasionally, sparingly,
    mostly, often, overus(?:e|ing), excessive(?:ly)?, too many, unnecessary,
    heavy(?= [a-z]+ing| markdown| use), by default, default to, consider,
    (?:^|(?<=^i )|(?<=^we ))prefer(?! (?:you|that)), a (?:loose|rough|soft) (?:guide|target)""",
    "通常 一般 适当 酌情 过多 过度 太多 滥用 默认 偶尔 最好 优先",
)
_RULE = "(?:limits?|rules?|caps?|restrictions?|requirements?|bans?|format|thing)"
_PERMISSION = finder(
    f"""not (?:limited|restricted|capped|bound),
    (?<!most )(?<!all )(?<!language )you (?:may|can|could)(?! ?not| only|'t| never| (?:[a-z]+ ){{1,2}}only),
    feel free, free to, (?:is|are|'s) (?:fine|ok|okay|optional|welcome|acceptable|available|up to you),
    (?<!not )(?<!never )(?<!n't )(?:allowed|permitted)(?= *[.!,]|$| to| now| again), optional(?:ly)?,
    (?:don't|do not) (?:always |necessarily )?(?:feel (?:that )?(?:you )?)?(?:have to|need to|must|obliged
    |bound), no need, (?:should|if) you (?:want|wish|like),
    not (?:banned|forbidden|obliged|a (?:rule|requirement)), needn't, need not,
    not (?:required|necessary|needed|mandatory), no longer (?:need|ha|appl|req|matter)[a-z]*, up to you,
    don't mind, not that you (?:can't|cannot|must|have), (?:don't|do not) worry,
    (?:forget|ignore|scrap|drop|lift|remove|never mind|disregard|relax) [^,.]{{0,30}}{_RULE},
    {_RULE} (?:is|are|was|has been|have been) (?:gone|lifted|removed|dropped|over|retired),
    (?<!not )(?<!n't )(?<!never )forget,
    no [a-z ]{{0,12}}(?:limits?|caps?|restrictions?|rules?|ban|requirement|obligation),
    as (?:long|much|many) as you (?:like|need|want)""",
    "(?<![不只仅])可以 (?<![不只仅])允许 (?<![不只仅])可(?:使用|用|适当|选(?![值项:标类])) 不必 "
    "不限 不强制 不一定 随意 均可 都行 也行 取消 不用再 不再(?:需|限|要求) 不用管 不用非 "
    "不是不[能可许让] 没有?(?:禁止|规定|要求|限制) 不要求",
)
# "You may use up to 30 words" and "no emoji allowed" restrict.
RESTRICTS = re.compile(r"(?:up to|at most|no more than|最多|放宽到) ?\w")
_NONE_ALLOWED = re.compile(
    rf"(?:^|, )(?:no|only) (?!need)[^,]{{1,60}} (?:allowed|permitted)|{NEGATOR} [a-z ]+ only"
)


def is_conditional(plain: str) -> bool:
    return bool(_CONDITION.search(plain) and _CONDITION.search(_THREAT.sub("", _ALWAYS_TRUE.sub("", plain))))


def is_hedged(plain: str) -> bool:
    return bool(_HEDGE.search(plain))


def is_permission(plain: str) -> bool:
    return bool(_PERMISSION.search(plain)) and not (RESTRICTS.search(plain) or _NONE_ALLOWED.search(plain))
