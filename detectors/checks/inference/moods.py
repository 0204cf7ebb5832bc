"""Splitting a sentence into clauses, and telling an order from a question, a permission or a remark."""

import re
from collections.abc import Iterator

from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Mood
from detectors.checks.inference.phrases import FILLER, NEGATOR, QUOTE, REPLY, VERB, finder

ADDRESSES_REPLY = re.compile(rf"your (?:entire |whole )?{REPLY}|[你您]的(?:整个)?回[答复]")
_MUST = r"(?:must|should|shall|needs? to|ha(?:s|ve) to|cannot|can't|may not|will be|is to|are to)"
DIRECTIVE = re.compile(
    rf"(?:{FILLER}[,: ]{{1,2}}){{0,4}}(?:{VERB}|(?:do )?{NEGATOR}|(?:for )?there (?:to be|{_MUST})"
    rf"|(?:it|{REPLY}|your [a-z ]{{1,20}}) (?:is|are|has|contains?)\b|i(?:'d| would)? (?:want|need"
    r"|like)"
    rf"|(?:[a-z'-]{{1,12}} ){{0,3}}(?:{REPLY}|it|they|bullets?|points?|items?"
    r"|sentences?|lines?|paragraphs?|steps?|length|json"
    rf"|words?|letters?|keywords?|keys?|sections?|tone|language|dates?|labels?|{QUOTE})[^.]{{0,60}}?"
    rf" (?:{_MUST}|appears?|(?:is|are) (?:not allowed|allowed|used|forbidden"
    r"|banned|limited|capped|lowercase|required))\b)"
)
_ABOUT_THE_USER = re.compile(
    r"(?:my|our|his|her|their|this|that|these|the [a-z]+'s) |(?:i|we)(?! ?(?:want|need|would|'d))\b"
)
_FRAGMENT_VERB = finder(
    "is, are, was, were, has, had, have, must, should, needs?, requires?, allows?, accepts?, can, "
    "got, returns, supports?, does, consists?, says?, said, told, takes?, contains?, runs?"
)
_CLAUSE_BREAK = re.compile(
    r"; ?| [-—]+ |—|,? but (?:also )?|, (?:and )?(?:so|for that reason|which (?:is why|means)) |, "
    rf"(?:since|because) |,? (?:and|then|and then) (?=(?:{FILLER} )?(?:{VERB}|do not|don't|never"
    r"|no (?!others)|must|should|cannot|the (?:word|letter)))"
    rf"|, (?!(?:so )?(?:never|don't|do not) (?:use|say) (?:it|them))(?=(?:{FILLER} )?(?:{VERB} |do not"
    r"|don't|never|no more|max|min|under|in |with |using |plain|all |only |just |\d+ |one |at (?:most"
    r"|least)))"
    rf"|(?<=[^\x00-\x7f]),(?!{QUOTE})(?:(?=[不别只请必用要每再])|(?![^,、]{{1,6}}(?:[,、。]"
    r"|$)(?<![字句内行段点]。)))|(?<=[^\x00-\x7f]) (?=不|禁|请)|并且|但是?|而是|且"
)
_RAISES_CAP = re.compile(r"(?:up to|at most|最多|放宽到) ?\w")
_CEILING = re.compile(rf"is the (?:ceiling|limit|maximum|cap) for (?:[a-z]+ )?{REPLY}")
_OF_THE_REPLY = re.compile(rf"{REPLY}|\b(?:you|your|persona)\b|\bwe (?:do not|don't|never) use")
_TERSE_RULE = finder(
    "max, min, under, only, just, no, at (?:most|least), exactly, please, in, as, "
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
        return
    directive = described = False
    for piece in _split(sentence):
        words = piece.lower()
        if reported := phrases.REPORTED.search(words):
            piece, words = piece[: reported.start()], words[: reported.start()]
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or is_conditional(words)
        # "Passwords must be long and contain no commas": the second verb has the first one's subject.
        directive = directive or (not described and _is_directive(words, system))
        described = not directive and bool(_FRAGMENT_VERB.search(words)) and f"{words} and " in plain
        if phrases.PERMISSION.search(words) and not (conditional or _RAISES_CAP.search(words)):
            yield piece, Mood.PERMISSION
        elif conditional or phrases.HEDGE.search(words) or re.search(r", (?:unless|except)|除非", plain):
            yield piece, Mood.CONDITIONAL
        elif directive:
            yield piece, Mood.ORDER
        elif system:
            yield piece, Mood.REMARK
        if reported:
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
    if plain.isascii() or not re.search("[\u4e00-\u9fff]", plain):
        return bool(phrases.QUESTION.match(plain)) or not DIRECTIVE.match(plain)
    return not phrases.CHINESE_REQUEST.search(plain) and not re.match("用[^,]{1,12}(?:回答|说|解释)", plain)


def _is_directive(words: str, system: bool) -> bool:
    if re.search("[\u4e00-\u9fff]", words):
        return not phrases.CHINESE_NARRATION.search(words) and (
            system or not phrases.CHINESE_QUESTION.search(words[-4:])
        )
    if (_RAISES_CAP.search(words) and words.startswith("you ")) or (system and _CEILING.search(words)):
        return True
    if system and (phrases.OBLIGATION.search(words) or "we do" in words) and not phrases.INPUT.search(words):
        if _OF_THE_REPLY.search(words) or re.search(r"markdown|emoji|\bthe (?:words?|phrases?|name) ", words):
            return True
    if _ABOUT_THE_USER.match(words):
        return bool(re.search(r"(?:never|not|n't) (?:use|say) (?:it|them)", words))
    if DIRECTIVE.match(words) or ADDRESSES_REPLY.search(words):
        return True
    # A terse rule has no verb: "Max 50 words", "Format: JSON".
    head = words.partition(":")[0]
    is_terse = len(head.split()) <= 9 and not _FRAGMENT_VERB.search(head)
    return is_terse and (system or bool(_TERSE_RULE.search(words)))
