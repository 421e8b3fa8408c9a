"""Tokenizers by name."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from textgauge.errors import InputError, unknown
from textgauge.text import roles
from textgauge.text.pool import Pool
from textgauge.text.tokens import (
    GIVEN,
    LetterScanner,
    Scanner,
    Tokenizer,
    Tokens,
    by_spaces,
    given_role,
    join_tokens,
)

TokenizerOption: TypeAlias = str | Callable[[str], Sequence[str] | str]

SCANNED = {
    "13a": "mteval-v13a, the WMT standard",
    "intl": "mteval-v14's international rules: all Unicode punctuation and symbols split off",
    "zh": "13a's rules, and each Chinese character on its own",
    "char": "every character but white space",
    "none": "white space only",
    "words": "runs of letters, marks and digits; each character of an unspaced script on its own",
    "syllable": "as words, and each Hangul syllable on its own",
    "turkish": "as 13a, or as words for ROUGE and CIDEr, but the lower case of I is ı",
    "ascii": "runs of ASCII letters and digits, as in rouge-score",
    "ptb": "the Penn Treebank tokenizer as the COCO caption benchmark uses it",
    "treebank": "NLTK's word_tokenize, with sentence ends found by rule",
}
SEGMENTED = {
    "jieba": "Chinese words",
    "ja-mecab": "Japanese morphemes, by MeCab and the IPA dictionary",
    "ko-mecab": "Korean morphemes, by MeCab and mecab-ko-dic",
    "spm:FILE": "the pieces of a SentencePiece model",
}

# Chinese characters and those of the other unspaced scripts get their own tokenizers in a name
# of the form "13a/zh/char".
BY_SCRIPT = "/"


def parts_by_script(option: TokenizerOption) -> list[str] | None:
    if isinstance(option, str) and option.count(BY_SCRIPT) == 2 and not option.startswith("spm:"):
        return option.split(BY_SCRIPT)
    return None


def is_segmenter(option: TokenizerOption) -> bool:
    return isinstance(option, str) and (option in SEGMENTED or option.startswith("spm:"))


def check_tokenizer(option: TokenizerOption) -> None:
    if isinstance(option, str) and option != "auto":
        for name in parts_by_script(option) or [option]:
            if name not in SCANNED and not is_segmenter(name):
                raise unknown("tokenizer", name, ["auto", *SCANNED, *SEGMENTED])


def describe_tokenizer(option: TokenizerOption) -> TokenizerOption:
    """The option as a signature shows it: a segmenter with its version."""
    if isinstance(option, str) and is_segmenter(option):
        from textgauge.text.segmenters import load_segmenter

        return load_segmenter(option).signature
    return option


class TextByText:
    """A tokenizer that calls a function on each text."""

    def __init__(self, function: Callable[[str], Sequence[str] | str], lowercase: bool) -> None:
        self._function = function
        self._lowercase = lowercase

    def _joined(self, text: str) -> str:
        tokens = self._function(text.lower() if self._lowercase else text)
        try:
            return join_tokens(tokens.split() if isinstance(tokens, str) else list(tokens))
        except TypeError:
            raise InputError(
                f"The tokenizer returned {tokens!r:.60} for {text!r:.60}. It must return a list "
                "of strings, or one string with spaces between the tokens."
            ) from None

    def split(self, pool: Pool) -> Tokens:
        joined = {text: self._joined(text) for text in dict.fromkeys(pool.texts)}
        return GIVEN.split(Pool.of([joined[text] for text in pool.texts]))


def get_tokenizer(
    option: TokenizerOption, lowercase: bool = False, punctuation: bool = True
) -> Tokenizer:
    """Without `punctuation`, the segmenters and "syllable" leave out tokens that are not words."""
    if not isinstance(option, str):
        return TextByText(option, lowercase)
    if is_segmenter(option):
        from textgauge.text.segmenters import SegmenterTokenizer, load_segmenter

        return SegmenterTokenizer(load_segmenter(option), lowercase, punctuation)
    return _built_in(option, lowercase, punctuation)


@functools.cache
def _built_in(name: str, lowercase: bool, punctuation: bool) -> Tokenizer:
    match name:
        case "13a":
            return Scanner(roles.mteval, lowercase, lambda p: roles.without_markup(p, lowercase))
        case "intl":
            return Scanner(
                roles.international, lowercase, lambda p: roles.stripped(p, False), False
            )
        case "zh":
            return Scanner(roles.chinese, lowercase, lambda p: roles.stripped(p, True), False)
        case "ptb":
            from textgauge.text.ptb import PTBTokenizer

            return PTBTokenizer(lowercase)
        case "treebank":
            from textgauge.text.treebank import TreebankTokenizer

            return TreebankTokenizer(lowercase)
        case "words":
            return Scanner(roles.any_script, lowercase, lower=roles.lower_plainly)
        case "turkish":
            role = roles.mteval if punctuation else roles.any_script
            return Scanner(role, lowercase, lower=roles.lower_turkish)
        case "none":
            return by_spaces(lowercase)
        case "char":
            return LetterScanner(roles.whitespace, lowercase)
        case "char+space":
            return LetterScanner(roles.anything, lowercase)
    role = {
        "syllable": roles.syllables_and_punctuation if punctuation else roles.syllables,
        "ascii": roles.ascii_alphanumeric,
        "chrf-words": roles.chrf_words,
        "given": given_role,
    }[name]
    return Scanner(role, lowercase)
