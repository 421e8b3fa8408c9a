"""A model's tokenizer: texts to ids, and the special tokens that frame them."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from textgauge.errors import InputError, unknown
from textgauge.text.scripts import language_code

Ids: TypeAlias = tuple[int, ...]

# Such as deu_Latn. The tokenizers of M2M-100 and mBART list their tags, and NLLB's does not.
_NLLB_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")
_SURROGATE = re.compile("[\ud800-\udfff]")
# A tokenizer's records of a text are far larger than its ids.
_TEXTS_A_CALL = 2048
# Of tokens that are whole characters only together. One token can hold parts of two.
_LONGEST_RUN = 12


class Frame(NamedTuple):
    """The special tokens before and after a text."""

    prefix: Ids = ()
    suffix: Ids = ()

    @property
    def size(self) -> int:
        return len(self.prefix) + len(self.suffix)

    def around(self, ids: Ids) -> Ids:
        return self.prefix + ids + self.suffix

    def windows(self, ids: Ids, window: int) -> list[Ids]:
        """The text in the fewest framed pieces that fit, of equal length so that none is a stub."""
        room = window - self.size
        if len(ids) <= room:
            return [self.around(ids)]
        count = -(-len(ids) // room)
        cuts = [len(ids) * piece // count for piece in range(count + 1)]
        return [self.around(ids[cuts[piece] : cuts[piece + 1]]) for piece in range(count)]


def encodable(text: str) -> str:
    """Tokenizers read UTF-8, which has no lone surrogates."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Vocabulary:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.unknown: int | None = tokenizer.unk_token_id
        # Choosing a side or a language changes the tokenizer's state.
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str], target: bool = False) -> list[Ids]:
        """Without special tokens. Some translation models tokenize their `target` side apart."""
        distinct = list(dict.fromkeys(texts))
        found: list[Ids] = []
        for start in range(0, len(distinct), _TEXTS_A_CALL):
            some = list(map(encodable, distinct[start : start + _TEXTS_A_CALL]))
            with self._lock:
                found += self._ids(some, target, special=False)
        return list(map(dict(zip(distinct, found, strict=True)).__getitem__, texts))

    def _ids(self, texts: list[str], target: bool, special: bool) -> list[Ids]:
        side = {"text_target" if target else "text": texts}
        only_ids = {"return_attention_mask": False, "return_token_type_ids": False}
        encoded = self.tokenizer(**side, **only_ids, add_special_tokens=special, verbose=False)
        return list(map(tuple, encoded["input_ids"]))

    def frame(self, target: bool = False, language: str | None = None) -> Frame:
        with self._lock:
            if self.tags:
                self.tokenizer.src_lang = self.tokenizer.tgt_lang = self._tag(language or "")
            [bare], [framed] = (self._ids(["a"], target, special) for special in (False, True))
        start = next(i for i in range(len(framed)) if framed[i : i + len(bare)] == bare)
        return Frame(framed[:start], framed[start + len(bare) :])

    @cached_property
    def tags(self) -> dict[str, int]:
        """The tokens that tell a multilingual translation model the language, if it has any."""
        if hasattr(self.tokenizer, "lang_code_to_id"):
            return dict(self.tokenizer.lang_code_to_id)
        entries = self.tokenizer.get_vocab() if hasattr(self.tokenizer, "src_lang") else {}
        return {token: number for token, number in entries.items() if _NLLB_TAG.fullmatch(token)}

    def _tag(self, language: str) -> str:
        if language in self.tags:
            return language
        code = language_code(language)
        fitting = sorted(tag for tag in self.tags if language_code(tag.partition("_")[0]) == code)
        if len(fitting) > 1:
            raise InputError(
                f"The model has several tags for {language}: {', '.join(fitting)}. "
                "Choose one with the option language or source_language."
            )
        if not fitting:
            raise unknown("language of this model", language, sorted(self.tags))
        return fitting[0]

    def pieces(self, ids: Ids) -> list[str]:
        """The tokens as people read them. Those that share a character read 雨(1/2), 雨(2/2)."""
        pieces: list[str] = []
        while (start := len(pieces)) < len(ids):
            runs = (ids[start : start + size] for size in range(1, _LONGEST_RUN + 1))
            decoded = ((len(run), self.tokenizer.decode(list(run)).strip()) for run in runs)
            size, text = next((own for own in decoded if "\ufffd" not in own[1]), (1, ""))
            text = text or self.tokenizer.convert_ids_to_tokens(ids[start])
            pieces += [text + f"({part + 1}/{size})" * (size > 1) for part in range(size)]
        return pieces

    @cached_property
    def digest(self) -> str:
        entries = json.dumps(self.tokenizer.get_vocab(), sort_keys=True)
        return hashlib.sha256(entries.encode()).hexdigest()[:12]


def is_foreign(text: str, ids: Ids, unknown_token: int | None) -> bool:
    """Whether the vocabulary lacks the text's script: it finds unknown tokens, or only bytes."""
    if text.isascii():
        return False
    return len(ids) > len(text) - text.count(" ") + 2 or 4 * ids.count(unknown_token) > len(ids)
