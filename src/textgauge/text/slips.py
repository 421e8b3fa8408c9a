"""Input that has the right types, and yet is not what its caller meant.

Each check reads a few texts, so that it costs little in a reward loop.
"""

from collections.abc import Sequence

from textgauge.errors import InputError
from textgauge.text.characters import unspaced_script
from textgauge.text.tokens import SEPARATOR

_SAMPLE = 8
# No word is longer, and few sentences are as short.
LONGEST_WORD = 30


def refuse_sentences_as_tokens(joined: Sequence[str], name: str) -> None:
    """[["a whole sentence"]] would be one token, which matches all or nothing."""
    sample = joined[:_SAMPLE]
    text = SEPARATOR.join(sample)
    tokens = text.count(SEPARATOR) + 1
    # Vietnamese words have a space or two, and an unspaced script's sentences have none.
    unspaced = len(sample) > 1 and len(text) > 12 * tokens and any(map(unspaced_script, set(text)))
    if unspaced or (" " in text and len(text.split()) >= 3 * tokens):
        longest = max(text.split(SEPARATOR), key=len)
        raise InputError(
            f"The hypotheses are lists, so every text is read as a list of tokens, but {name} has "
            f"whole sentences as tokens, such as {longest!r:.60}. Give each hypothesis as one "
            "string, or split every text into tokens."
        )


def tokens_as_references(
    hypotheses: Sequence[str], references: Sequence[str], offsets: Sequence[int]
) -> tuple[str, ...]:
    """Beside strings, a token list would be many references of one word each.

    Short answers are like that too. So this is a warning, unless the words run on in the order
    that a hypothesis has them.
    """
    sample = hypotheses[:_SAMPLE]
    if any(" " in text for text in references[: offsets[len(sample)]]):
        return ()
    fix = "If they are tokens, join them into a string, or give the hypotheses as token lists too."
    several_words = False
    for index, hypothesis in enumerate(sample):
        own = references[offsets[index] : offsets[index + 1]]
        several_words |= len(hypothesis.split()) > 2
        for run in zip(own, own[1:], own[2:], strict=False):
            unspaced = not hypothesis.isascii() and "".join(run) in hypothesis
            runs_on = unspaced or f" {' '.join(run)} ".lower() in f" {hypothesis} ".lower()
            if runs_on and all(run) and len(set(run)) == 3:
                raise InputError(
                    f"references[{index}] looks like one text's tokens ({', '.join(run)}), but the "
                    f"hypotheses are strings, so each would be a reference of its own. {fix}"
                )
    return (f"Each reference is one word. {fix}",) if several_words else ()


def misread_file(hypothesis: str, reference: str) -> tuple[str, ...]:
    """Warnings of what a careless reader of files leaves in the first segment."""
    if hypothesis.startswith("\ufeff") != reference.startswith("\ufeff"):
        return (
            "The first text starts with a byte-order mark, which counts as part of its first word. "
            'Open its file with encoding="utf-8-sig".',
        )
    if abs(hypothesis.count("\u200b") - reference.count("\u200b")) > 2:
        return (
            "The first hypothesis and reference differ in their zero-width spaces (U+200B), which "
            "BLEU, chrF, TER and METEOR count as characters. Remove them from both sides.",
        )
    if reference.startswith(("['", '["')) and reference.endswith("]") and "[" not in hypothesis:
        return (
            "The first reference is a string that spells a list, and is scored as it stands. "
            "If a CSV file held lists, convert each with ast.literal_eval.",
        )
    return ()
