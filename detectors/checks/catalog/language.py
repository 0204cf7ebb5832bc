"""The language of a reply: by script, and among Latin-script languages by their commonest words."""

import re
from dataclasses import dataclass

from detectors.checks.catalog.units import HAN
from detectors.checks.rule import Rule, Texts
from detectors.checks.unwrap import outside_fences
from detectors.checks.verdict import Cause, Outcome, met, missed, unscored
from detectors.conversation import Reply

# A script's letters, and the languages written in it.
_SCRIPTS = {
    "latin": ("A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ", ""),
    "han": (HAN, "chinese japanese"),
    "kana": ("ぁ-ゖァ-ヺ", "japanese"),
    "hangul": ("가-힣", "korean"),
    "cyrillic": ("Ѐ-ӿ", "russian ukrainian bulgarian"),
    "greek": ("Ͱ-Ͽ", "greek"),
    "arabic": ("\u0620-\u06ff", "arabic persian urdu"),
    "hebrew": ("\u05d0-\u05ea", "hebrew"),
    "thai": ("\u0e01-\u0e3a\u0e40-\u0e4e", "thai"),
    "devanagari": ("\u0900-\u0963", "hindi marathi nepali"),
    "bengali": ("\u0980-\u09ef", "bengali"),
    "gurmukhi": ("\u0a00-\u0a7f", "punjabi"),
    "gujarati": ("\u0a80-\u0aff", "gujarati"),
    "tamil": ("\u0b80-\u0bff", "tamil"),
    "telugu": ("\u0c00-\u0c7f", "telugu"),
    "kannada": ("\u0c80-\u0cff", "kannada"),
    "malayalam": ("\u0d00-\u0d7f", "malayalam"),
}
_COMMON_WORDS = {
    "english": "the and is are of to you your that it for with this be will can "
    "have on not we what how my i in at from by was or if has they our there please every would should when "
    "about been but which thank yes its",
    "spanish": "el la los las de que y en es un una por para con su tu del se "
    "no puede está lo al mi cómo qué",
    "french": "le la les de des et est un une vous votre pour que dans en du pas je nous sur au ce il mon à",
    "german": "der die das und ist sie nicht ein eine zu mit für ich den von auf ihre wir im es wie in dem",
    "italian": "il la di che e è un una per non con del le sono della si gli i in al può come mio tuo",
    "portuguese": "o os de que e é um uma para com não do da em você seu sua no na se por as meu está",
    "dutch": "de het een en van is dat je niet op te voor met zijn u uw ik in we kunt hoe",
    "swedish": "och att det är som en på för med inte av du jag till har kan",
    "polish": "i w nie na się z jest to że do jak dla czy od po",
    "turkish": "ve bir bu için ile de da çok ne olarak daha mi nasıl",
    "finnish": "ja on ei että se kun ovat mutta myös tai joka kuin sen",
    "indonesian": "dan yang di untuk dengan ini itu tidak anda dari akan saya ke",
    "vietnamese": "và là của có không một các những được trong cho bạn này với",
    "danish": "og at det er som en på for med ikke af du jeg til har kan din",
    "norwegian": "og at det er som en på for med ikke av du jeg til har kan din å",
    "czech": "a se na je že to v s pro jak do nebo jsou vám prosím",
    "romanian": "și în de la este cu pentru nu o un să care pe vă din",
    "hungarian": "a az és hogy nem egy is van meg vagy ha csak kell",
    "tagalog": "ang ng sa na mga ay at ito po mo ka para hindi iyong",
    "catalan": "el la els les de que i en és un una per amb no del al està",
    "welsh": "y yr yn mae ac ar i o am ei eich gyda bod wedi chi",
    "swahili": "na ya wa kwa ni za katika la kuwa cha hii kama",
}
_VOCABULARY = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_LETTERS = {script: re.compile(f"[{letters}]+") for script, (letters, _) in _SCRIPTS.items()}
# Common characters that only one of the two ways of writing Chinese has.
_CHINESE = {
    "simplified chinese": frozenset(
        "这个们来为说时会对发经过还进请设开关点页应后问题么样没现务电话软体与将从让见觉实学"
    ),
    "traditional chinese": frozenset(
        "這個們來為說時會對發經過還進請設開關點頁應後問題麼樣沒現務電話軟體與將從讓見覺實學"
    ),
}
LANGUAGES = {*_VOCABULARY, *_CHINESE, *(name for _, names in _SCRIPTS.values() for name in names.split())}

_NOT_PROSE = re.compile(r'https?://\S+|`[^`\n]*+`|"\w{1,40}"\s?:|</?\w{1,40}>')
_SAMPLE = 3000
_DENSE = {"han": 3, "kana": 2, "hangul": 2}  # One such character says as much as several letters.


def scripts_in(text: str) -> dict[str, int]:
    """How many letters each script has in the text."""
    scripts = {"latin": _LETTERS["latin"]} if text.isascii() else _LETTERS
    counts = {script: sum(map(len, letters.findall(text))) for script, letters in scripts.items()}
    return {script: count for script, count in counts.items() if count}


def languages_of(text: str) -> set[str]:
    """The languages that the text could well be in; empty when it is too short to tell."""
    prose = _NOT_PROSE.sub(" ", outside_fences(text)[:_SAMPLE])
    weights = {script: count * _DENSE.get(script, 1) for script, count in scripts_in(prose).items()}
    total = sum(weights.values())
    if total < 12:
        return set()
    main = [script for script, weight in weights.items() if weight >= 0.35 * total]
    found = {name for script in main for name in _SCRIPTS[script][1].split()}
    kana = weights.get("kana", 0)
    if kana > 0.15 * total:
        found.discard("chinese")
    elif not kana and weights.get("han", 0) > 20:
        found.discard("japanese")
    return found | _latin_languages(prose) if "latin" in main else found


def _latin_languages(prose: str) -> set[str]:
    words = _LETTERS["latin"].findall(prose.lower())
    hits = {language: sum(map(common.__contains__, words)) for language, common in _VOCABULARY.items()}
    best = max(hits.values())
    if best < max(2, len(words) // 12):
        return set(_VOCABULARY)
    return {language for language, count in hits.items() if count > best / 2 or count >= best - 1}


@dataclass(frozen=True)
class Language(Rule):
    language: str

    kind = "language"
    dimension = "language"

    def __post_init__(self) -> None:
        if self.language.lower() not in LANGUAGES:
            raise ValueError(f"choose one of {', '.join(sorted(LANGUAGES))}")

    def check(self, reply: Reply) -> Outcome:
        if not (found := languages_of(reply.text)):
            return unscored("too short to tell")
        if "chinese" in found:
            hits = {
                name: sum(map(marks.__contains__, reply.text[:_SAMPLE])) for name, marks in _CHINESE.items()
            }
            found |= {name for name, count in hits.items() if count == max(hits.values())}
        if self.language.lower() in found:
            return met("in the language asked for")
        return missed("in another language", Cause.WRONG_LANGUAGE)

    def describe(self) -> str:
        return f"in {self.language.title()}"


@dataclass(frozen=True)
class NoStrayScript(Rule):
    """A few letters of a script that the prompt never uses. A quoted or glossed word is not stray."""

    expected: Texts = ()

    kind = "no_stray_script"
    dimension = "language"
    generic = True
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        stray = 0
        if not reply.text.isascii():
            counts = scripts_in(_CITED.sub(" ", outside_fences(reply.text)))
            usual = {"latin", "greek", *self.expected}  # Greek letters are everyday mathematics.
            stray = sum(count for script, count in counts.items() if script not in usual)
        reason = f"{stray} letters of a script that the prompt does not use"
        return missed(reason, Cause.STRAY_SCRIPT, partly=True) if stray else met(reason)


_CITED = re.compile(r'\([^()\n]{0,200}+\)|["“「*][^"“”「」*\n]{0,200}+["”」*]')
