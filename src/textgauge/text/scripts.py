"""Which texts are written without spaces, and which tokenizer they then get."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from textgauge.arrays import Indices, expand_runs, offsets_of
from textgauge.errors import InputError
from textgauge.kernels import scan
from textgauge.text import characters, roles
from textgauge.text.pool import Pool
from textgauge.text.tokenizers import BY_SCRIPT
from textgauge.text.tokens import Scanner

SPACED, CHINESE, OTHER_UNSPACED = range(3)

_KINDS = {"not a letter": 0, None: 1, "han": 2, "kana": 3, "southeast": 4, "tibetan": 4}
_KIND_TABLE = characters.CharacterTable(
    lambda character: _KINDS[
        characters.unspaced_script(character)
        if unicodedata.category(character)[0] in "LM"
        else "not a letter"
    ]
)
# Hangul goes by syllables, so that a few Chinese characters do not outvote a Korean clause.
_SPACED_WORDS = Scanner(
    lambda character: (
        "gap"
        if characters.unspaced_script(character) or character.isdigit()
        else roles.syllables(character)
    )
)

_SCRIPT_OF_LANGUAGE = {"zh": CHINESE} | dict.fromkeys(
    ("ja", "th", "lo", "km", "my", "bo", "dz"), OTHER_UNSPACED
)
_OTHER_CODES = {
    "zh": "zho chi cmn yue lzh cn chinese", "ja": "jpn jp japanese", "ko": "kor korean",
    "th": "tha thai", "lo": "lao", "km": "khm khmer", "my": "mya bur burmese",
    "en": "eng english", "de": "deu ger german", "fr": "fra fre french", "es": "spa spanish",
    "it": "ita italian", "pt": "por portuguese", "nl": "nld dut dutch", "ru": "rus russian",
    "bo": "bod tib tibetan", "dz": "dzo dzongkha", "ar": "ara arb arabic", "ca": "cat catalan",
    "da": "dan danish", "el": "ell gre greek", "eu": "eus baq basque", "fi": "fin finnish",
    "ga": "gle irish", "hi": "hin hindi", "hu": "hun hungarian", "hy": "hye arm armenian",
    "id": "ind indonesian", "lt": "lit lithuanian", "nb": "nob", "ne": "nep npi nepali",
    "no": "nor norwegian", "ro": "ron rum romanian", "sr": "srp serbian", "sv": "swe swedish",
    "ta": "tam tamil", "tr": "tur turkish", "yi": "yid ydd yiddish", "am": "amh amharic",
    "ti": "tir tigrinya", "or": "ori ory odia oriya", "si": "sin sinhala",
    "az": "aze azj azerbaijani",
}  # fmt: skip
_LANGUAGES = {other: code for code, others in _OTHER_CODES.items() for other in others.split()}


def language_code(lang: object) -> str | None:
    """'zh' for 'zh-CN', 'ZH_Hans' or 'zho'."""
    if lang is None:
        return None
    primary, *subtags = re.split(r"[-_.]", str(lang).strip())
    code = _LANGUAGES.get(primary.lower(), primary.lower())
    if not isinstance(lang, str) or not re.fullmatch(r"[a-z]{2,3}", code) or code == "kr":
        raise InputError(f"lang must be a language code such as en, zh-CN or ko_KR, not {lang!r}.")
    target = _LANGUAGES.get(subtags[0].lower(), subtags[0].lower()) if subtags else code
    # In capitals, the last four are countries: ca-ES is Catalan.
    is_pair = target in ("en", "zh", "ja", "ko", "cs") or (
        target in ("de", "fr", "es", "ru") and subtags[:1] == [target]
    )
    if target != code and is_pair and subtags[0].lower() not in ("cn", "jp"):
        raise InputError(f"lang is the language of the hypotheses, not a pair: use {target!r}.")
    return code


def scripts_of(pool: Pool, texts: Indices, group_offsets: Indices) -> Indices:
    """The script that most of each group of texts is in, by its letters or else by its words."""
    counts = np.zeros((len(pool), 5), np.int64)
    scan.count_kinds(pool.code_points, pool.offsets, _KIND_TABLE.entries(), counts)
    spaced, han, kana, southeast = (_sums(counts[texts, k], group_offsets) for k in range(1, 5))
    # An ideograph says at least as much as two letters, so a brand name does not outvote a clause.
    is_unspaced = 2 * (han + kana) + southeast > spaced
    # Long names still would, as in 使用TensorFlow训练Transformer模型, so each has a word's vote.
    words = han + kana / 2 + southeast / 4
    doubtful = np.flatnonzero(~is_unspaced & (words > 1))
    if len(doubtful):
        sizes = np.diff(group_offsets)[doubtful]
        chosen = texts[expand_runs(group_offsets[doubtful], sizes)]
        lengths = _SPACED_WORDS.split(Pool.of([pool.texts[i] for i in chosen.tolist()])).lengths
        is_unspaced[doubtful] = words[doubtful] > _sums(lengths, offsets_of(sizes))
    is_chinese = 10 * (kana + southeast) <= han
    return np.where(is_unspaced, np.where(is_chinese, CHINESE, OTHER_UNSPACED), SPACED)


def _sums(values: Indices, group_offsets: Indices) -> Indices:
    return np.diff(offsets_of(values)[group_offsets])


@dataclass(frozen=True)
class Language:
    """What is known of a run's language: its declared code and its segments in each script.

    `segments` is None where the whole set is never seen.
    """

    code: str | None = None
    segments: tuple[int, ...] | None = None

    @property
    def main_script(self) -> int | None:
        """The script for the whole run, or None if each segment takes its own."""
        if self.code in _SCRIPT_OF_LANGUAGE:
            return _SCRIPT_OF_LANGUAGE[self.code]
        if self.segments is None:
            return None
        for script in (CHINESE, OTHER_UNSPACED):
            if 2 * self.segments[script] > sum(self.segments):
                return script
        return SPACED if self.segments[SPACED] == sum(self.segments) else None

    @property
    def casing(self) -> str | None:
        """The tokenizer that a metric needs in order to ignore case, if the others will not do."""
        return "turkish" if self.code in ("tr", "az") else None

    def declared(self) -> "Language":
        """Without what was detected in the text."""
        return Language(self.code, (0, 0, 0))

    def tokenizer(self, spaced: str, chinese: str = "zh", other: str = "char") -> str:
        """The run's tokenizer, given the one for each script."""
        by_script = (spaced, chinese, other)
        script = self.main_script
        return BY_SCRIPT.join(by_script) if script is None else by_script[script]
