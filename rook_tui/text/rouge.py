"""ROUGE-1, as ADK's evaluator works it out.

It needs NLTK's stems, and not the ones that Rook uses elsewhere, for an imported threshold to mean what it did.
"""

import unicodedata
from collections import Counter

# Spaces do not set words apart in these scripts. Chinese, Japanese and Korean are compared sign by sign, and Thai, Lao,
# Burmese and Khmer letter by letter, each with its marks.
_SIGNS = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_OF_A_WORD = r"[\p{L}\p{N}\p{M}]"
_WORD = rf"(?={_OF_A_WORD})(?:[{_SIGNS}]|[{_LETTERS}]\p{{M}}*)|(?:\p{{M}}|(?![{_SIGNS}{_LETTERS}]){_OF_A_WORD})+"


def rouge_1(reference: str, reply: str) -> float:
    """The F-measure: 1 for the same words in any order, and 0 for none in common."""
    wanted, said = _stems(reference), _stems(reply)
    if not (shared := (wanted & said).total()):
        return 0
    precision, recall = shared / said.total(), shared / wanted.total()
    return 2 * precision * recall / (precision + recall)


def _stems(text: str) -> Counter[str]:
    import regex
    from nltk.stem.porter import PorterStemmer  # type: ignore[import-untyped]

    stems, stem = Counter[str](), PorterStemmer().stem
    for word, count in Counter(regex.findall(_WORD, unicodedata.normalize("NFKC", text).lower())).items():
        stems[stem(word) if len(word) > 3 and word.isascii() else word] += count
    return stems
