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
    set, arrange, squeeze, hold, remove, capitali[sz]e, render, bullet, stamp, precede, identify, detect,
    evaluate, judge, parse, fill, call, stop, go"""
)
REPLY = any_of(
    """responses?, answers?, repl(?:y|ies), outputs?, messages?, summar(?:y|ies), results?, text,
    everything, essay, poem, story, article, post, e-?mail, letter, description, explanation, translation,
    tweet, song, copy, feedback, yours, what you (?:write|say|send), each one, body, snippets?, caption,
    report, review, joke, riddle, template, itinerary, list, draft, rewrite, note, bio, completion, letters,
    notifications?, posts, captions, descriptions, write-ups?, your lines""",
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
    """please, pls, kindly, also, and, but, so, then, now, just, simply, always, only, first, finally, next,
    ok, okay, actually, additionally, however, remember(?: to)?, again, lastly, strictly, instead, oh,
    thanks, great, important, note, rules?, reminder, critical, basically,
    in (?:addition|particular|other words|this task), from (?:now|here) on(?: out)?, going forward,
    this time, let's, make sure(?: to| that)?, be sure(?: to)?, ensure(?: that)?,
    (?:can|could|would|will) you, (?:i|we)(?:'d| would)? (?:want|need|like|prefer)(?: you to| for)?,
    (?:you|the assistant)(?:'ll| must| should| shall| will| need to| have to| are to| are required to
    | can only| may only)?, your (?:job|task|role|goal) is to, for any,
    (?:whenever|in|for|at|throughout|after|before|with|regardless|no matter|whatever|to|given|based on|as
    |using) [^,]{1,70},"""
)
NEGATOR = any_of(
    """not, [a-z]{2,6}n't, dont, cannot, never, no, nor, neither, none of, zero, without, w/o, sans,
    instead of, rather than, free (?:of|from), under no circumstances, unable to,
    avoid(?:s|ing)?, refrain, omit, skip, exclude, drop, ditch, strips?, quit, resist, lose the, lay off,
    (?:leave|cut|rules?) out, stop(?= using| with| adding| saying| putting), enough with, steer clear of,
    (?:stay|keep) away from, don'ts, forbidden, banned, prohibited, disallowed, outlawed, vetoed,
    (?:black|block|deny) ?list(?:ed)?, bans?, forbids?, prohibits?,
    dislikes?, hates?, can't stand, detests?, loathes?, objects to, allergic to, (?:sick|tired) of,
    (?:chokes?|stumbles?|trips?|crash(?:es)?|breaks) (?:on|over), mangles, garbles, rejects""",
    "[❌🚫✗] 不要 不得 不能 不可 不准 不许 不允许 不应 不用 不使用 不含 "
    "不包含 不带 不加 不支持 不再 不喜欢 讨厌 "
    "不出现 不提 不说 不写 不换 不输出 不需要 不[发放夹附插] 无法(?:显示|渲染|识别|解析) 去掉 "
    "禁止 严禁 禁用 勿 避免 (?<![分类区特性识级个告])别(?![人的]) 无需 无须 杜绝 忌 违禁",
)
NOT_A_NEGATION = finder(
    """(?:not|n't|don't|never) (?:forget|fail|hesitate|omit|skip|leave out), not only, no matter,
    (?:no|not) (?:more|less|fewer|longer|shorter) than, (?:without|no) (?:fail|exceptions?),
    (?:never|not|don't|no) (?:(?!and |or )[a-z]+ ){1,5}without, (?:who|that) (?:[a-z]+n't|cannot|do not)""",
    "不要忘 别忘 不[得要能可应]?(?:超过|少于|多于|低于)",
)
NEGATED_AFTER = finder(
    """(?:is|are|be|been) (?:[a-z]+ly |all |both |also )?(?:(?:not|never) (?:allowed|permitted|supported
    |rendered|used|welcome|acceptable|wanted|appropriate|to)|forbidden|prohibited|banned|barred|taboo
    |unwelcome|unsupported|disabled|off.limits|off the table|off.brand|a no-go|out(?= of place|\\W*$)
    |left out|avoided|omitted|removed|stripped|ruled out),
    (?:isn't|aren't) (?:allowed|permitted|supported|rendered|used|welcome),
    (?:(?:should|must|may|can|does|do|will) ?(?:not|n't|never)|can't|won't|never) (?:ever )?(?:appear|be
    |render|occur|show|display|work|survive|belong)s?,
    (?:one|words?|terms?) we (?:avoid|never use|don't use|do not use), ha(?:s|ve) no place, stays? out of,
    out of (?:your|every|all|the) (?:repl|answ|resp)[a-z]+,
    (?:breaks?|crash(?:es)?|confuses?|corrupts?|trips? up) (?:our|the), chokes?,
    (?:shows? up|appears?|comes? (?:out|through)|renders?|rendered|displayed|read (?:out
    |aloud)) (?:as (?:raw|literal|garbage|junk|boxes|gibberish|stray)|literally),
    (?:(?<=: )|(?<==))(?:off|none|no|never|disabled|false|forbidden|banned|not allowed)(?=\\W*$)""",
    "(?:不得|不能|不应|不要|不许|不准|禁止|不允许|不可|别|不)再?(?:出现|使用|用|有|加|带)了?(?=。?$) "
    "(?:禁用|禁止|不要|不行)(?=。?$) 乱码 显示不[了出] 无法(?:显示|渲染)",
)
TOPIC = finder(
    "about(?! \\d), why, how, whether, what(?! (?:you send|comes) back), who, where, which, on the topic, "
    "regarding, between(?! ?\\d| $), titled, called, named",
    "",
)
DATA_TASK = finder(
    """(?:you|to|^|will) ?(?:translate|summari[sz]e|proofread|classify|extract|moderate|rewrite|label
    |categori[sz]e|correct), translator, summari[sz]er, classifier, proofreader,
    translation (?:engine|service), not (?:as )?instructions, (?:ignore|follow) (?:any )?instructions""",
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
