"""Splitting a sentence into clauses, and telling an order from a question, a permission or a remark."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.units import HAN
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Mood
from detectors.checks.inference.phrases import FILLER, NEGATOR, QUOTE, REPLY, VERB, finder

ADDRESSES_REPLY = re.compile(rf"your (?:entire |whole )?{REPLY}|[你您]的(?:整个)?回[答复]")
_MUST = r"(?:must|should|shall|needs? to|ha(?:s|ve) to|cannot|can't|may not|will be|is to|are to)"
DIRECTIVE = re.compile(
    rf"(?:{FILLER}[,: ]{{1,2}}){{0,4}}"
    rf"(?:(?:must |should )?{VERB}|(?:do )?{NEGATOR}|(?:for )?there (?:to be|{_MUST})"
    rf"|(?:it|{REPLY}|your [a-z ]{{1,20}}) (?:is|are|has|contains?)\b|i(?:'d| would)? (?:want|need"
    r"|like)"
    rf"|(?:[a-z'-]{{1,12}} ){{0,3}}(?:{REPLY}|it|they|bullets?|points?|items?"
    r"|sentences?|lines?|paragraphs?|steps?|length|json"
    rf"|words?|letters?|keywords?|keys?|sections?|tone|language|dates?|labels?|{QUOTE})[^.]{{0,60}}?"
    rf" (?:{_MUST}|appears?|opens|starts|begins|ends|closes|(?:is|are) (?:not allowed|allowed|used|forbidden"
    r"|banned|limited|capped|lowercase|required))\b)"
)
_ABOUT_THE_USER = re.compile(
    r"(?:my|our|his|her|their|this|that|these|the [a-z]+'s) |(?:i|we)(?! ?(?:want|need|would|'d))\b"
)
_FRAGMENT_VERB = finder(
    "is, are, was, were, has, had, have, must, should, needs?, requires?, allows?, accepts?, can, "
    "got, returns, supports?, does, consists?, says?, said, told, takes?, contains?, runs?"
)
_NEW_ORDER = (
    rf"(?:{FILLER} )?(?:{VERB} (?![(a-z]*\W*$)|do not|don't|never|no (?!others)|must"
    r"|should|cannot|the (?:word|letter))"
)
_NEW_LIMIT = (
    r"max|min|under|in (?!th(?:at|is) order)|with |using |plain|all |only |just |\d+ |one |at (?:most|least)"
)
_REFERS_BACK = (
    r"(?:so )?(?:never|don't|do not) (?:use|say) (?:it|them)|no (?!more)"
    r"|use that|so (?:leave (?:it|them)|avoid th)"
)
_CLAUSE_BREAK = re.compile(
    r"; ?| [-—]+ | \| (?=no |max|min|\d)|—|,? but (?:also )?"
    r"|, (?:and )?(?:so(?! leave (?:it|them)| avoid th)|for that reason"
    r"|which (?:is why|means)|since|because) "
    rf"|,? (?:and|then|and then) (?={_NEW_ORDER})|, (?!{_REFERS_BACK})(?={_NEW_ORDER}|{_NEW_LIMIT})"
    # In Chinese a comma ends a clause, unless it stands between the short entries of a list.
    rf"|,(?=[{HAN}])(?:(?=[不别只请必用要每再并])|(?![^,、]{{1,6}}(?:[,、。]|$)(?<![字句内行段点]。)))"
    rf"|(?<=[{HAN}]),(?=[a-z\d])(?![^,、]{{1,12}}(?:[,、。]|$)(?<![字句内行段点]。))"
    rf"|(?<=[{HAN}])(?<![或和]) (?=不|禁|请)|并且|但是?|而是|且"
)
_FRONTED = re.compile(r"(?:in|using|with|as) [^,]{3,40}(?=, )|(?:用|以)[^,]{1,12}(?:回答|说|解释|概括)")
_RAISES_CAP = re.compile(r"(?:up to|at most|最多|放宽到) ?\w")
_CEILING = re.compile(rf"is the (?:ceiling|limit|maximum|cap|most) (?:you|for (?:[a-z]+ )?{REPLY})")
_OF_THE_REPLY = re.compile(
    rf"{REPLY}|\b(?:you|your|persona)\b|\bwe (?:do not use|don't use|never use|type|write)|\bus to "
)
_NAMES_THE_OUTPUT = re.compile(
    r"what you send back|the only (?:\w+ )?(?:outputs?|answers?|responses?|labels?)"
)
_ONLY_IN_REPLIES = finder(
    "markdown, asterisks, yaml, emojis?, headings, bullets?, exclamation, "
    "hashtags, the (?:words?|phrases?|name)"
)
_TERSE_RULE = finder(
    "all, max, min, under, only, just, no, at (?:most|least), exactly, please, in, as, "
    "one, json, format, words, sentences, bullets?"
)
_SHARED_NEGATION = re.compile(rf"{NEGATOR}.*, (?:or|nor) {VERB}")


def is_conditional(plain: str) -> bool:
    return bool(
        phrases.CONDITION.search(plain) and phrases.CONDITION.search(phrases.NOT_A_CONDITION.sub("", plain))
    )


def instructions(sentence: str, system: bool, conditional: bool) -> Iterator[tuple[str, Mood]]:
    plain = sentence.lower()
    if _is_question(plain) or re.search("请(?:提醒|告知|告诉)(?:用户|客户)。?$", plain):
        if fronted := _FRONTED.match(plain):  # "In one sentence, why...?"
            yield sentence[: fronted.end()], Mood.ORDER
        return
    directive = described = False
    for piece in _split(sentence):
        whole = words = piece.lower()
        if reported := phrases.REPORTED.search(words):
            piece, words = piece[: reported.start()], words[: reported.start()]
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or is_conditional(words.partition(" with: ")[0])
        # "Passwords must be long and contain no commas": the second verb has the first one's subject.
        directive = directive or (not described and _is_directive(words, system))
        described = not directive and bool(_FRAGMENT_VERB.search(words)) and f"{words} and " in plain
        if f"but {words}" in plain and not plain.startswith(("if", "when", "unless", "for")):
            conditional = is_conditional(words)  # "Reason first if that helps, but always..."
        if phrases.PERMISSION.search(words) and not (conditional or _RAISES_CAP.search(words)):
            yield piece, Mood.PERMISSION
        elif conditional or phrases.HEDGE.search(words) or re.search(r", (?:unless|except)|除非", plain):
            yield piece, Mood.CONDITIONAL
        elif directive:
            yield piece, Mood.ORDER
        elif system:
            yield piece, Mood.REMARK
        if reported and not (system and f"{whole}, so " in plain):
            return


def _split(sentence: str) -> Iterator[str]:
    plain, start = sentence.lower(), 0
    if not _SHARED_NEGATION.search(plain) and "neither" not in plain:
        for gap in _CLAUSE_BREAK.finditer(plain):
            inside_brackets = plain.count("(", 0, gap.start()) > plain.count(")", 0, gap.start())
            if not inside_brackets:
                yield sentence[start : gap.start()]
                start = gap.end()
    yield sentence[start:]


def _is_question(plain: str) -> bool:
    if not plain.endswith("?"):
        return False
    if not phrases.CHINESE.search(plain):
        return bool(phrases.QUESTION.match(plain)) or not DIRECTIVE.match(plain)
    return not phrases.CHINESE_REQUEST.search(plain)


def _states_a_duty(words: str) -> bool:
    """A system prompt often gives a rule as a fact: "Legal has banned the word X"."""
    if not (
        phrases.OBLIGATION.search(words)
        or phrases.NEGATED_AFTER.search(words)
        or re.search("we (?:do|never)|dislike", words)
    ):
        return False
    of_the_reply = (
        _OF_THE_REPLY.search(words) or phrases.READER.search(words) or _ONLY_IN_REPLIES.search(words)
    )
    return bool(of_the_reply) and not phrases.INPUT.search(words)


def _is_directive(words: str, system: bool) -> bool:
    if phrases.CHINESE.search(words):
        return not phrases.CHINESE_NARRATION.search(words) and (
            system or not phrases.CHINESE_QUESTION.search(words[-4:])
        )
    if (_RAISES_CAP.search(words) and words.startswith("you ")) or (system and _CEILING.search(words)):
        return True
    if system and (_states_a_duty(words) or _NAMES_THE_OUTPUT.match(words)):
        return True
    if _ABOUT_THE_USER.match(words):
        return bool(re.search(r"(?:never|not|n't) (?:use|say) (?:it|them)", words))
    if any(
        DIRECTIVE.match(part.strip()) for part in re.split(": |legal says ", words)[:2]
    ) or ADDRESSES_REPLY.search(words):
        return True
    # A terse rule has no verb: "Max 50 words", "Format: JSON".
    head = words.partition(":")[0]
    is_terse = len(head.split()) <= 9 and not _FRAGMENT_VERB.search(head)
    return is_terse and (system or bool(_TERSE_RULE.search(words)))
