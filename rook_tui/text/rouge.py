"""ROUGE-1, as ADK's evaluator works it out.

Its stems are Porter's with NLTK's amendments. Snowball's Porter stemmer lacks those, and so parts `day` from `days`.
"""

import re
import unicodedata
from collections import Counter

# Spaces do not set words apart in these scripts. Chinese, Japanese and Korean are compared sign by sign, and Thai, Lao,
# Burmese and Khmer letter by letter, each with its marks.
_SIGNS = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_OF_A_WORD = r"[\p{L}\p{N}\p{M}]"
_WORD = rf"(?={_OF_A_WORD})(?:[{_SIGNS}]|[{_LETTERS}]\p{{M}}*)|(?:\p{{M}}|(?![{_SIGNS}{_LETTERS}]){_OF_A_WORD})+"

_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    **{word + plural: word for word in ("inning", "outing", "canning") for plural in ("", "s")},
    **{word: word for word in ("news", "howe", "proceed", "exceed", "succeed")},
}


def _endings(pairs: str) -> dict[str, str]:
    return {old: new for old, _, new in (pair.partition(">") for pair in pairs.split())}


_STEP_2 = _endings(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous ization>ize "
    "ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble fulli>ful"
)
_STEP_3 = _endings("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_STEP_4 = _endings("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


def rouge_1(reference: str, reply: str) -> float:
    """The F-measure: 1 for the same words in any order, and 0 for none in common."""
    wanted, said = _stems(reference), _stems(reply)
    if not (shared := (wanted & said).total()):
        return 0
    precision, recall = shared / said.total(), shared / wanted.total()
    return 2 * precision * recall / (precision + recall)


def _stems(text: str) -> Counter[str]:
    import regex

    stems = Counter[str]()
    for word, count in Counter(regex.findall(_WORD, unicodedata.normalize("NFKC", text).lower())).items():
        stems[_IRREGULAR.get(word) or _stem(word) if len(word) > 3 and word.isascii() else word] += count
    return stems


def _sounds(word: str) -> str:
    """`v` for each vowel and `c` for each consonant. A `y` after a consonant is a vowel."""
    sounds = ""
    for letter in word:
        sounds += "v" if letter in "aeiou" or (letter == "y" and sounds.endswith("c")) else "c"
    return sounds


def _measure(stem: str) -> int:
    return _sounds(stem).count("vc")


def _is_one_short_syllable(stem: str) -> bool:
    sounds = _sounds(stem)
    return sounds == "vc" or (_measure(stem) == 1 and sounds.endswith("cvc") and stem[-1] not in "wxy")


def _replaced(word: str, endings: dict[str, str], least_measure: int) -> str:
    ending = max(filter(word.endswith, endings), key=len, default="")
    stem = word.removesuffix(ending)
    return stem + endings[ending] if ending and _measure(stem) >= least_measure else word


def _uninflected(word: str) -> str:
    word = word[:-1] if re.fullmatch(".ies", word) else _replaced(word, _endings("sses>ss ies>i ss>ss s"), 0)
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return _replaced(word, {"eed": "ee"}, 1)
    if (stem := re.sub("(?:ed|ing)$", "", word)) == word or "v" not in _sounds(stem):
        return word
    if stem[-2:] == stem[-1] * 2 and _sounds(stem).endswith("c"):
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if stem.endswith(("at", "bl", "iz")) or _is_one_short_syllable(stem) else stem


def _stem(word: str) -> str:
    word = _uninflected(word)
    if len(word) > 2 and word.endswith("y") and _sounds(word).endswith("cv"):
        word = word[:-1] + "i"
    word = _replaced(word, {"alli": "al"}, 1)
    word = _replaced(word, {"ogi": "og"} if word.endswith("logi") else _STEP_2, 1)
    word = _replaced(word, _STEP_3, 1)
    word = _replaced(word, {"ion": ""} if word.endswith(("sion", "tion")) else _STEP_4, 2)
    if not _is_one_short_syllable(word[:-1]):
        word = _replaced(word, {"e": ""}, 1)
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
