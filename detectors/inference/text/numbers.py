"""Numbers in digits, English words and Chinese numerals."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen "
    "fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS.split())},
    **{"a": 1, "single": 1, "once": 1, "twice": 2, "thrice": 3},
}
CHINESE_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "dozen": 12, "hundred": 100, "thousand": 1000}
_UNDER_100 = (
    rf"(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')}"
)
NUMBER = (
    r"(?:(?<![\d.,$#第])(?:\d{1,3},\d{3}|\d{1,6})(?![\d%]|\.\d)"
    rf"|(?<![a-z])(?:(?:a|{_UNDER_100}) (?:dozen|thousand"
    rf"|hundred(?:(?: and)? (?:{_UNDER_100}))?)|{_UNDER_100}"
    r"|(?:a |one )?single|once|twice|thrice)(?![a-z])"
    r"|(?<![第这那每同唯上下哪某零一二两三四五六七八九十百千])[零一二两三四五六七八九十百千]{1,6})"
)


def value_of(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    if number.endswith("single"):
        return 1
    if not number.isascii():
        return _chinese_value(number)
    total = 0
    for word in re.split(" and |[- ]", number):
        total = total * _SCALES[word] if word in _SCALES else total + _WORDS[word]
    return total


def _chinese_value(number: str) -> int:
    total = digit = 0
    for character in number:
        if character in _SCALES:
            total, digit = total + (digit or 1) * _SCALES[character], 0
        else:
            digit = CHINESE_DIGITS[character]
    short_for = _SCALES.get(number[-2:-1], 10) // 10  # 一百五 is 150.
    return total + digit * short_for
