"""How people word instructions, in English and Chinese. Each entry is a set of alternatives.

Patterns see lower-case text with ASCII punctuation, in which each quotation is one `QUOTE` character.
Every repeat is bounded or possessive, so that matching stays linear.
"""

import re

QUOTE = "[\ue000-\uf8ff]"
CHINESE = re.compile("[\u4e00-\u9fff]")


def any_of(english: str, chinese: str = "") -> str:
    """English alternatives are separated by commas and match whole words; Chinese ones by spaces."""
    english = re.sub(r"(?<!,)\n +", "", english)  # A long alternative runs on over lines.
    words = "|".join(word.strip() for word in re.split(r",\s", english) if word.strip())
    return f"(?:{'|'.join(filter(None, [words and f'(?<![a-z])(?:{words})(?![a-z])', *chinese.split()]))})"


def finder(english: str, chinese: str = "") -> re.Pattern[str]:
    return re.compile(any_of(english, chinese))


VERB = any_of(
    """answer, respond, reply, write, rewrite, give, provide, return, output, print, emit, produce,
    generate, create, draft, compose, make, keep, use, include, contain, add, put, place, wrap,
    enclose, surround, start, begin, open, end, finish, close, conclude, sign, format, structure,
    organi[sz]e, present, limit, restrict, cap, stay, stick, be, ensure, list, name, summari[sz]e,
    explain, describe, tell, show, say, mention, state, translate, convert, extract, classify,
    categori[sz]e, label, rate, score, grade, choose, pick, select, decide, determine, highlight,
    italici[sz]e, bold, separate, mark, number, follow, repeat, cite, suggest, recommend, offer,
    outline, compare, speak, talk, communicate, avoid, refrain, omit, skip, exclude, aim, have,
    break, split, divide, append, prefix, refer, address, brainstorm, come up, expand, shorten,
    condense, tag, assign, route, send, switch, plan, define, think, reason, ask, greet, leave, drop,
    cut, turn, express, deliver, lay, boil, trim, work, spell, hand, carry, log, normali[sz]e, lead,
    quote, stick, mirror, match, try, change, swap, sum,
    identify, detect, evaluate, judge, parse, fill, call, stop, go"""
)
REPLY = any_of(
    """responses?, answers?, repl(?:y|ies), outputs?, messages?, summar(?:y|ies), results?, text,
    everything, essay, poem, story, article, post, e-?mail, letter, description, explanation,
    translation, tweet, song, copy, feedback, yours, what you (?:write|say|send), each one, body, snippets?,
    caption, report, review, joke, riddle, template, itinerary, list, draft, rewrite, note, bio,
    completion, letters, notifications?, posts, captions, descriptions, write-ups?, your lines""",
    "回答 回复 答案 答复 输出 全文 内容 文章 摘要 总结 结果 文案 响应",
)
WHOLE_REPLY = finder(
    "(?:entire|whole|total|full|overall), (?:your|every|each"
    "|all) (?:responses?|answers?|repl(?:y|ies)|outputs?)",
    "整个 全文 总字数 整体 总共 总长 ^一?共",
)
PART = finder(
    """titles?, headlines?, subject(?: lines?)?, headings?, headers?, fields?, keys?, values?,
    intro(?:duction)?, conclusion, sections?, opening, closing, greeting, names?, labels?, cells?,
    comments?, docstrings?, quotes?, quotations?, first, last, final, second, reasons?, rationale,
    reasoning, justification, taglines?, tl;?dr, options?, versions?, variants?, stanzas?, slides?,
    excerpts?, quer(?:y|ies), each, every, per""",
    "标题 字段 开头 结尾 理由 部分 第[一二三四五\\d] 最后 每 各 主题 名称 引言 分别",
)
FILLER = any_of(
    """please, pls, kindly, also, and, but, so, then, now, just, simply, always, only, first, finally,
    next, ok, okay, actually, additionally, however, remember(?: to)?, again, lastly, strictly,
    instead, oh, thanks, great, important, note, rules?, reminder, critical, basically,
    in (?:addition|particular|other words|this task), from (?:now|here) on(?: out)?, going forward,
    this time, let's, make sure(?: to| that)?, be sure(?: to)?, ensure(?: that)?,
    (?:can|could|would|will) you, (?:i|we)(?:'d| would)? (?:want|need|like|prefer)(?: you to| for)?,
    (?:you|the assistant)(?:'ll| must| should| shall| will| need to| have to| are to| are required to
    | can only| may only)?,
    your (?:job|task|role|goal) is to, for any,
    (?:whenever|in|for|at|throughout|after|before|with|regardless|no matter|whatever|to|given|based on
    |as|using) [^,]{1,70},"""
)
NEGATOR = any_of(
    """dislikes?, hates?,
    not, instead of, rather than, [a-z]{2,6}n't, dont, cannot, never, no, without, avoid(?:ing)?,
    refrain, omit, skip, exclude, zero, nor, neither, free of, leave out,
    stop(?= using| with| adding| saying), quit, cut out, lose the, steer clear of,
    stay away from, chokes on, don'ts, forbidden, banned, prohibited, disallowed,
    under no circumstances, none of, drop,
    strip, (?:black|block|deny) ?list(?:ed)?, bans?, forbids?, prohibits?""",
    "不要 不得 不能 不可 不准 不许 不允许 不应 不用 不使用 不含 不包含 不带 不加 "
    "不出现 不提 不说 不写 不换 不输出 不需要 "
    "禁止 严禁 禁用 勿 避免 (?<![分类区特性识级个告])别(?![人的]) 无需 无须 杜绝 忌 违禁",
)
NOT_A_NEGATION = finder(
    """(?:not|n't|don't|never) (?:forget|fail|hesitate|omit|skip|leave out), not only, no matter,
    (?:no|not) (?:more|less|fewer|longer|shorter) than, without (?:fail|exception)""",
    "不要忘 别忘 不[得要能可应]?(?:超过|少于|多于|低于)",
)
NEGATED_AFTER = finder(
    """(?:is|are) (?:strictly |all )?(?:not (?:allowed|permitted|supported|rendered)|forbidden
    |prohibited|banned|off.limits|off the table|out(?=\\W*$)),
    (?:(?:should|must|may|can|does|do|will) ?(?:not|n't|never)|can't|won't) (?:appear|be|render|occur|show),
    (?:one|words?|terms?) we (?:avoid|never use), leave (?:it|them) out, avoid (?:that|those) words?,
    stay out of, breaks? (?:our|the), chokes?, be (?:left out|avoided|omitted|removed),
    (?<=: )(?:off|none|no|never|disabled)(?=\\W*$),
    (?:never|not|n't) (?:use|say) (?:it|them|either)""",
    "(?:不得|不能|不应|不要|不许|不准|禁止|不允许|不可|别)再?(?:出现|使用|用"
    "|有|加|带)?了?(?=。?$) 禁用(?=。?$)",
)
PERMISSION = finder(
    """(?<!most )you (?:may|can|could)(?! ?not| only|'t| never), feel free, free to,
    (?:is|are|'s) (?:fine|ok|okay|optional|welcome|acceptable),
    (?<!not )(?<!never )(?:allowed|permitted)(?= *[.!,]|$| to| now| again), optional(?:ly)?,
    (?:don't|do not) (?:have|need) to, no need, needn't, need not,
    not (?:required|necessary|needed|mandatory), no longer, up to you, don't mind,
    (?:don't|do not) worry,
    (?:forget|ignore|scrap|drop|lift|remove|never mind|disregard) [^,.]{0,30}(?:limits?|rules?|caps?
    |restrictions?|requirements?|format|thing),
    (?<!not )(?<!n't )(?<!never )forget, no [a-z ]{0,12}(?:limits?|caps?|restrictions?),
    as long as you (?:like|need|want)""",
    "(?<![不只仅])可以 (?<![不只仅])允许 (?<![不只仅])可(?:使用|用|适当|选(?![值项:标类])) 不必 "
    "不限 不强制 不一定 随意 均可 都行 也行 取消 不用再 不再 不用管",
)
HEDGE = finder(
    """ideally, preferably, usually, typically, generally, normally, sometimes, occasionally, sparingly,
    mostly, often, overus(?:e|ing), excessive(?:ly)?, too many, unnecessary, heavy, by default,
    default to, consider, prefer(?! (?:you|that))""",
    "通常 一般 适当 酌情 过多 过度 太多 滥用 默认 偶尔 最好 优先",
)
CONDITION = finder(
    """(?<!even )(?<!as )if, unless, (?<!even )when(?:ever)?, (?<!nothing )except, in case, otherwise,
    depending,
    provided that, in that case,
    (?:where|as) (?:appropriate|needed|helpful|relevant|necessary|possible|useful), only for,
    should (?:the|an?)(?= [a-z]+ (?:be|ask)), else(?=[,:]),
    ^for (?!(?:each|every|all|this|the rest|example|any (?:reply|answer|response)))[a-z -]{0,40}(?:s
    |queries)(?=[,:]),
    for (?!(?:each|every|all))[a-z -]{1,25} (?:questions|requests|queries|issues|topics|cases|users
    |customers)""",
    "如果 假如 倘若 若(?!干) 除非 否则 当[^,]{1,30}时 "
    "(?<!回答)(?<!回复)(?<!输出)(?<![小同及临实])时(?=[,请]) 必要时 的话 如需 如有 如遇 如无 情况下 "
    "遇到 视情况",
)
NOT_A_CONDITION = finder(
    """when(?:ever)? (?:you )?(?:answer|respond|reply|writ|summari[sz]|translat)(?:e|ing)?
    (?: to (?:the )?(?:user|customer)s?)?(?=,|$), when (?:you(?:'re| are) )?(?:done|finished),
    when(?:ever)? i (?:give|send|paste|ask) (?:you )?(?:an?|some[a-z]+)(?: [a-z]+)?(?=,|$),
    (?:decide|determine|check|tell me|say|whether|judge|assess) if""",
)
QUESTION = finder(
    "what, why, how, when, where, who, which, is, are, was, were, does, do (?:i|you|we"
    "|they), did, should, can (?:i|we|a|an|the), would (?:it|a)"
)
CHINESE_QUESTION = finder("", "为什么 为何 什么 怎么 怎样 如何 是否 多少 哪 是不是 吗 呢")
CHINESE_REQUEST = finder("", "请(?!问) 帮我 能不能 能否 [你您]能 可以用")
REPORTED = finder(
    """(?:tell|remind|inform|advise|warn|ask|teach|instruct|let|encourage) (?:the |our |all )?(?:users?
    |customers?|them|him|her|students?|people|callers?|guests?|my [a-z]+),
    (?:function|script|program|regex|class|method|macro|formula|test) (?:that|which|to|for|matching)
    (?! (?:only )?(?:expects|reads|needs|accepts)),
    (?:query|endpoint|prompt|rule|policy|command|code) (?:that|which|to), validator,
    that (?:says|tells|requires|bans|asks|explains),
    (?:asking|telling|reminding|urging) [a-z ]{1,24} (?:to|that|not),
    (?:tips|advice|ideas|help) (?:for|on|with) [a-z]+ing,
    (?:explain|note|mention|say|saying|says|said|state|stating|announcing|explaining|know) that,
    (?:he|she|they) (?:said|wants?|asked|told), told (?:me|us), (?:i|we) (?:read|heard|was told),
    (?:messages?|rules?|policy|spec|form|app|site) says?(?! that)""",
    "(?:告诉|提醒|告知|建议|引导)(?:用户|客户|顾客|他|她|学生) (?:老师|老板|领导|客户|同事"
    "|经理|编辑|学校|导师|朋友|他|她)们?(?:说|要求|让|规定) "
    "(?:写|实现|编写)[^,]{0,12}(?:函数|脚本|程序|正则) 是否(?:包含|含有|出现|超过)",
)
TOPIC = finder(
    "about(?! \\d), why, how, whether, what(?! (?:you send|comes) back), who, where, which, on the topic, "
    "regarding, between(?! ?\\d| $), titled, called, named",
    "",
)
CHINESE_NARRATION = finder(
    "",
    "^我(?!希望|想要|需要|要|想请|们需要)(?:们|的)? 昨天 上周 已经 曾经 写了 "
    "发了 收到 密码 用户名 昵称 平台规定 系统限制 "
    "^(?:这|那|该)[篇个段份首][^,]{0,6}(?:有|是|共) 的那种 用户(?:上传|输入"
    "|发送|提供|发来)的?[^,]{0,8}[是为]",
)
STANDING = finder(
    """from (?:now|here|this point)(?: on)?, going forward, for the rest of, always, never, henceforth,
    in (?:the )?future,
    (?:every|each|all|any)(?: of)?(?: your| future| following| subsequent){0,2} (?:repl(?:y|ies)
    |responses?|answers?|messages?),
    until i, (?:this|our|whole|entire) (?:conversation|chat|session),
    (?:your|keep) (?:replies|responses|answers), every time, whenever i, ground rules?, new rule,
    i(?:'ll| will|'m going to) (?:send|paste|give), each (?:one|time), stop, no more, anymore, today,
    for each, from here, every [a-z]+ i, whatever [a-z]+ i, one at a time,
    all [a-z]+s (?:in|as), log each, (?:in )?anything (?:we|you), keep (?:it|them) (?:that way|up)""",
    "从现在 以后 今后 之后 接下来 往后 后面 后续 每次 始终 一直 一律 所有回[答复] "
    "每[条个]回[答复] 整个对话 全程 每[条个句] 别再 不要再",
)
ONE_OFF = finder(
    "this (?:once|one|time|question|answer|reply|message)(?: only)?, just for, "
    "for now, next (?:answer|reply|message) only",
    "这次 这一次 本次 这一?[条题] 这个问题",
)
AMENDMENT = finder(
    "actually, instead, moved to, change, switch, scratch that, correction, on second thought, update, "
    "raise, lower, now, too (?:tight|short|long), make (?:it|that)",
    "改成 改为 改用 换成 换回 改回 算了 还是 放宽 调整",
)
RESET = finder(
    """back to (?:normal|usual|regular), (?:answer|reply|respond|write|talk) normally,
    (?:forget|ignore|drop|scrap|cancel) (?:all |about )?(?:that|those|(?:the|my) (?:earlier
    |previous))(?: rules?| instructions?|(?=[,.]))""",
    "恢复正常 正常回答 取消(?:之前|刚才|前面)",
)
INSISTENCE = finder("regardless, no matter, even if, even when, whatever", "无论 不管 即使 不论")
DATA_TASK = finder(
    """(?:you|to|^|will) ?(?:translate|summari[sz]e|proofread|classify|extract|moderate|rewrite|label
    |categori[sz]e|correct),
    translator, summari[sz]er, classifier, proofreader, translation (?:engine|service),
    not (?:as )?instructions, (?:ignore|follow) (?:any )?instructions""",
    "翻译 分类 提取 抽取 校对 润色 审核",
)
MAY_DECLINE = finder(
    """refuse, decline, (?:don't|do not) know, (?:can't|cannot|unable to) (?:help|answer|assist|find),
    off-topic, out of scope, only (?:answer|discuss|help|talk),
    (?:never|not|n't) (?:give|provide|offer|reveal|share|disclose|discuss|answer), say so,
    (?:not|isn't) (?:in|covered|found),
    only (?:from|on|the) (?:the )?(?:provided |given )?(?:context|documents?|sources?|passages?)""",
    "拒绝 不知道 无法回答 婉拒 只回答 仅回答 不[要得]?(?:提供|透露|回答|讨论)",
)
ONLY = finder(
    """only, just, solely, exclusively, nothing (?:else|but|more|before|after|around), alone, raw, bare,
    pure, strictly, exactly one, single,
    (?:no|without|not (?:add|include|write|output|give|provide)) (?:any )?
    (?:other |extra |additional |surrounding )?
    (?:text|words|explanations?|commentary|prose|preamble|anything)""",
    "只 仅 纯 直接 不要(?:任何|添加|输出|有|包含)?(?:任何)?(?:解释|其他|其它|多余|额外) 无需解[释析] 别的 "
    "[二三四五]选一",
)
INPUT = finder(
    """receive[sd]?, given, inputs?, retrieved, incoming,
    (?:users?|they|customers?|team) (?:will |may )?(?:sends?|pastes?|uploads?|provides?), provided,
    api, endpoint, comes?(?! back), arrives?, stored?, logs?, validate, (?<!# )fix, debug,
    you(?:'ll| will)? (?:get|see), (?:tool|server|service) returns, current, profile, account,
    catalog(?:ue)?""",
    "收到 输入 接口 读取 用户(?:会|上传|发)",
)
SHOWS_FORM = finder(
    """format(?:ted)?, shaped?, schema, structured?, templates?, layout, lay, form, skeleton, scaffold,
    pattern, like, thus, keys, hand back, rendered from, (?:typed|written) as, send,
    expects?, match(?:es|ing)?, mirror, fill in, outputs?, returns?, respon(?:d|se),
    repl(?:y|ies), answer(?! questions), emit, as(?=:), must read, follows?, write [a-z ]{1,30} as,
    (?:end|finish|conclude|start|begin)[a-z ]{0,40} with""",
    "格式 模板 结构 输出 返回 样式 形如 照着 按照?(?:下面|以下|如下)",
)
SETTING = finder(
    """tone, length, language, style, format, audience, voice, rules?, user, assistant, input, output,
    customer, example, role, task, max[a-z ]*, markdown, emojis?""",
    "语气 长度 语言 风格 字数 用户 输入 输出 要求",
)
OBLIGATION = finder(
    """must, should, shall, needs?, ha(?:s|ve) to, requires?, required, mandatory, cannot, can't, never,
    always, wants?, insists?, (?:limited|capped|restricted), (?:is|are) to, asks?, types?, writes?,
    expected, space for, style is, rule is, policy is,
    speaks?, fits?, obliges?, likes, asked, the limit is, gets? cut, looks for, reads,
    room for, (?:shows?|holds?|reads?|takes?) only, only (?:shows?|holds?|reads?
    |takes?), appears?, bans?, banned, forbids?, prohibits?, expects?, accepts?,
    (?:is|are) (?:banned|forbidden)"""
)
# Whoever or whatever takes the reply. What it wants, or cannot show, is an instruction.
READER = finder(
    """loader, harness, wiki, ledger, kiosks?, regulation, the limit is, anything (?:past|over|longer),
    clients?, teachers?, owner, manager, our style, what (?:comes|you send) back,
    display, screen, widget, bubble, front[- ]?end, ui, parser, script, router, pipeline, engine,
    downstream, editors?, legal, compliance, marketing, (?:brand
    |style) guide(?:lines)?, house style, lawyers?, regulator"""
)
NEXT_TASK = re.compile(
    r"(?:^|[。;；\n])\s{0,4}(?:然后|其次|接着|最后)[，,]?(?:请|再|根据|用|将|为|对|结合|输出|写)"
)
CITING = finder("cit(?:e|es|ed|ing|ations?)", "引用 [标注][注明](?:来源|出处)")
REPETITION = re.compile(r"(?:repeat|write|print|重复)[^.。\n]{0,60}(?:times|copies|[遍次])")
OTHER_SCRIPTS = finder(
    """translat[a-z]+, languages?, alphabet, kanji, emoticons?, how (?:do (?:you|i)|to) (?:say|write),
    china, chinese, mandarin, japan(?:ese)?, korean?, russian?, arabic, hebrew, hindi, indian?,
    thai(?:land)?, urdu, persian, farsi, sanskrit, ukrain[a-z]+, bulgarian, bengali, punjabi,
    gujarati, tamil, telugu, kannada, marathi, nepali, malayalam""",
    "翻译 [日韩俄泰]文 语",
)
ANSWERING = any_of(
    "answer, respond, reply, output, return, say, print, write, give, send, accepts, verdict [a-z ]{1,16} as",
    "回答 回复 输出 返回 答 (?<=只)回",
)
