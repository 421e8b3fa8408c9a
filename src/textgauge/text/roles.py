"""What each of the built-in tokenizers does with a character."""

import string
import unicodedata

from textgauge.text import characters
from textgauge.text.pool import Pool

# sacreBLEU's table as it works, not as it was meant: two mistyped astral ranges take in
# U+2001 to U+2A6D instead.
_ZH_RANGES = (
    "\u4e00\u9fbb", "\u2001\u2a6d", "\u2e80\u2fdf", "\u2ff0\u303f", "\u3100\u312f",
    "\u31a0\u31ef", "\u3200\u4db5", "\uf900\ufa2d", "\ufa30\ufa6a", "\ufa70\ufad9",
    "\ufe10\ufe1f", "\ufe30\ufe4f", "\uff00\uffef",
)  # fmt: skip
_VARIATION_SELECTORS = ("\ufe00\ufe0f", "\U000e0100\U000e01ef")
_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))


def whitespace(character: str) -> str:
    return "gap" if character.isspace() else "word"


def anything(character: str) -> str:
    return "alone"


def mteval(character: str) -> str:
    if character in ".,":
        return "mark"
    if character == "-":
        return "dash"
    if character in string.digits:
        return "digit"
    if character in string.punctuation and character != "'":
        return "alone"
    return whitespace(character)


def chinese(character: str) -> str:
    if characters.within(character, _ZH_RANGES) and not character.isspace():
        return "alone"
    return mteval(character)


def international(character: str) -> str:
    # Its Unicode tables are newer than Python's, and sacreBLEU uses them.
    import regex

    found = regex.match(r"(?P<digit>\p{N})|(?P<mark>\p{P})|(?P<alone>\p{S})", character)
    return str(found.lastgroup) if found else whitespace(character)


def chrf_words(character: str) -> str:
    return "rim" if character in string.punctuation else whitespace(character)


def any_script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN":
        return "gap"
    if character >= "\ufe00" and characters.within(character, _VARIATION_SELECTORS):
        return "gap"
    # Tibetan marks the end of each syllable with a dot, which is a gap here.
    return "word" if characters.unspaced_script(character) in (None, "tibetan") else "alone"


def syllables(character: str) -> str:
    return "alone" if "\uac00" <= character <= "\ud7a3" else any_script(character)


def syllables_and_punctuation(character: str) -> str:
    role = syllables(character)
    return "alone" if role == "gap" and not character.isspace() else role


def ascii_alphanumeric(character: str) -> str:
    return "word" if character.isascii() and character.isalnum() else "gap"


def lower_plainly(text: str) -> str:
    """Unicode lowers İ to i and a second dot, which no lower-case text has."""
    return text.replace("İ", "i").lower()


def lower_turkish(text: str) -> str:
    return lower_plainly(text.replace("I", "ı"))


def decode_entities(text: str) -> str:
    """The four entities that mteval and tercom know, decoded in their order."""
    for entity, character in _ENTITIES:
        text = text.replace(entity, character)
    return text


def without_markup(pool: Pool, lowercase: bool) -> Pool:
    def clean(text: str) -> str:
        plain = text.lower() if lowercase else text
        if ";" not in plain and "<skipped>" not in plain and "-\n" not in plain:
            return text
        return decode_entities(plain.rstrip().replace("<skipped>", "").replace("-\n", ""))

    return pool.rewritten(clean, characters.MARKUP)


def stripped(pool: Pool, strip_left: bool) -> Pool:
    """A mark at the very end of a text stays attached, so white space there matters."""
    texts = list(map(str.strip if strip_left else str.rstrip, pool.texts))
    return pool if texts == pool.texts else Pool.of(texts)
