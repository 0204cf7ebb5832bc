"""What a plain statement is about: the reply, or the input and the world.

System prompts often tell a rule as a fact: "The display holds 80 characters". Such a statement binds the
reply when it names the reply, whatever takes the reply, or a thing that only text has.
"""

import re
from functools import lru_cache

from detectors.checks.inference.phrases import NEGATED_AFTER, NEGATOR, QUOTE, REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER

_THE_REPLY = finder(
    f"""{REPLY}, you, your, persona, format, length, transmissions?, utterances?, turns?,
    call(?:ing)? [a-z]+_[a-z_]+, what (?:comes|goes) (?:back|out),
    (?:we|us) (?:[a-z']+ ){{0,2}}(?:use|say|type|write|speak|call|sign|end|open|close|start|print
    |mention)"""
)
_ITS_READER = finder(
    """displays?, screens?, widgets?, bubbles?, front[- ]?end, ui, kiosks?, cards?, banners?, box, slot,
    printers?, pagers?, terminals?, signs?, boards?, tickers?, sms, channel, window, panel, tooltip,
    parsers?, scripts?, router, pipeline, engine, loader, harness, gateway, downstream, back[- ]?end,
    renderer, synthesi[sz]er, regex, importer, cms, column, wiki, ledger, software, our (?:code|system|app),
    editors?, legal, compliance, marketing, lawyers?, counsel, regulat[a-z]+, auditors?, clients?,
    teachers?, owner, manager, style, guidelines?, house rule, convention, the (?:rule|limit|cap)"""
)
_ONLY_IN_TEXT = finder(
    f"""markdown, asterisks, yaml, emojis?, emoticons, headings, bullets?, exclamation, hashtags,
    numbered, semicolons, em[- ]?dash(?:es)?, contractions, plain text, lower-?case, upper-?case, capitals,
    the (?:words?|phrases?|terms?|name|line|sentence|disclaimer),
    {NUMBER}[ -](?:[a-z]+ )?(?:word|char(?:acter)?|sentence|paragraph|line)s?"""
)
_SENDER = any_of(
    """users?, customers?, people, they, visitors?, callers?, students?, clients?, patients?, players?,
    guests?, members?, staff, employees?, sellers?, applicants?, candidates?, authors?, some, many, most"""
)
_OF_THE_INPUT = finder(
    f"""receive[sd]?, inputs?, retrieved, incoming, inbound, arrives?, uploaded by, pasted (?:in|by),
    submitted, submissions?, messages from,
    (?<!all )you(?:'ll| will| are|'re)?(?: be)? (?:get(?! {NUMBER} (?:word|char|sent))|see|given|sent|shown
    |handed), comes? (?:in(?! at| under)|as|from),
    {_SENDER} (?:(?:will|may|might|often|usually|sometimes|mostly|can|tend to|also) ){{0,2}}(?:send|paste
    |upload|provide|write|type|submit|use|text|post|enter|speak|leave)s?,
    {_SENDER}'s? (?:messages?|questions?|texts?|reviews?|essays?|e-?mails?|notes),
    (?:passages|documents|excerpts|chunks|tickets|transcripts|sources) (?:are|may|can|run|will|have
    |contain), (?:tool|server|service|api|endpoint) (?:returns|responds|sends)"""
)
_OF_THE_WORLD = finder(
    """pass(?:word|code|phrase)s?, user ?names?, pins?,
    (?:serial|order|account|reference|policy|tracking)[ ](?:numbers?|codes?|ids?), file ?names?,
    previous(?:ly)?, used to, earlier version, (?:the|our|an) old, formerly, competitor's,
    (?:the|our) (?:[a-z-]+ )?(?:form|contest|competition),
    (?:journal|magazine|conference|prize|award|college|university|portal|application|exam)s?[ ]
    (?:only )?(?:accepts?|allows?|permits?|takes?), we (?:sell|stock), profile, last (?:year|month|week),
    was(?! decided| agreed| clear), were(?! told| asked| clear)"""
)
_WHATEVER_COMES = re.compile(r"(?:even (?:if|when|though)|whatever|regardless|no matter)[^,]*")
_MAKES = re.compile(
    r"\b(?:write|draft|generate|produce|compose|create|craft|suggest|supply|into)s? ((?:[a-z'-]+ ?){1,5})"
    r"|\b((?:[a-z-]+ ){1,2})(?:writer|generator)"
)
_PHRASE_END = re.compile(r"\b(?:for|that|which|to|from|in|on|of|and|with|about|at|by|based|when)\b")
_OPENING = 600  # A system prompt says what it is for at the start.


def is_about_the_input(words: str) -> bool:
    words = _WHATEVER_COMES.sub("", words)
    return bool(_OF_THE_INPUT.search(words)) and not re.search(rf"your {REPLY}|{NEGATOR}", words)


def is_about_something_else(words: str) -> bool:
    return is_about_the_input(words) or bool(
        _OF_THE_WORLD.search(words) and not re.search(r"\byour?\b", words)
    )


def binds_the_reply(words: str, system_prompt: str) -> bool:
    if is_about_something_else(words):
        return False
    if names_the_reply(words, system_prompt) or _ITS_READER.search(words) or _ONLY_IN_TEXT.search(words):
        return True
    return bool((re.search(QUOTE, words) and re.search(NEGATOR, words)) or NEGATED_AFTER.search(words))


def names_the_reply(words: str, prompt: str) -> bool:
    return bool(_THE_REPLY.search(words)) or names_the_product(words, prompt)


def names_the_product(words: str, system_prompt: str) -> bool:
    """Where the model is told "You write captions", a rule for captions is a rule for the reply."""
    product = _product_of(system_prompt[:_OPENING])
    return bool(product and re.search(rf"\b{product}s?\b", words))


@lru_cache(maxsize=16)
def _product_of(opening: str) -> str:
    made = _MAKES.search(opening.lower())
    nouns = _PHRASE_END.split(made[1] or made[2])[0].split() if made else []
    return nouns[-1].removesuffix("s") if nouns else ""
