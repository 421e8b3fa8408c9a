"""Lemmas by tag and WordNet.

spaCy's own lemmatizer cannot follow a repaired tag, and takes "swinging" for a form of "swinge".
"""

import functools
import re

from textgauge.text import wordnet
from textgauge.text.tokens import spelling_of

# WordNet's lists lack these, or they are in the present tense, where no list is consulted.
_VERBS = {"'ve": "have", "does": "do"} | dict.fromkeys(("'s", "'re", "'m", "am", "are"), "be")
# Without an e, a stem that ends so would have doubled its consonant: "riding", "ridding".
_SHORT_SYLLABLE = re.compile(r"(^|[^aeiou])[aeiou][^aeiouwxy]$|^.[iuy]$")


def _is_lemma(word: str) -> bool:
    spelling = spelling_of([word])
    return len(wordnet.look_up(spelling, 1, "lemma").ids) > 0


def _candidates(word: str) -> list[str]:
    """The regular bases that a form may have, the likeliest first."""
    if found := re.fullmatch(r"(.{2,})(ing|ed)", word):
        stem = found[1]
        return [stem + "e", stem] if _SHORT_SYLLABLE.search(stem) else [stem, stem + "e"]
    if word.endswith("men"):
        return [word[:-2] + "an"]
    if not word.endswith("s") or word.endswith("ss") or len(word) < 3:
        return []
    if word.endswith(("ches", "shes", "sses", "xes")):
        return [word[:-2], word[:-1]]
    return [word[:-1], re.sub("ies$", "y", word), word.removesuffix("es")]


@functools.lru_cache(maxsize=1 << 14)
def lemma_of(word: str, tag: str) -> str:
    """The base of a lower-case plural or inflected verb. Any other word is its own."""
    if tag not in ("NNS", "NNPS", "VBD", "VBG", "VBN", "VBP", "VBZ"):
        return word
    part = "noun" if tag.startswith("N") else "verb"
    # "Lay" in the present tense is no form of "lie".
    if tag == "VBP" or (part == "verb" and word in _VERBS):
        return _VERBS.get(word, word)
    if listed := wordnet.exceptions()[part].get(word):
        return listed[0]
    candidates = [] if part == "noun" and word.endswith(("ing", "ed")) else _candidates(word)
    return next(filter(_is_lemma, [*candidates, word]), candidates[0]) if candidates else word
