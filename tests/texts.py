"""Generators of texts that are hard on tokenizers and kernels, and the project's own samples."""

import random

from hypothesis import strategies as st

PIECES = [
    *"ab AB the cat it's 1 23 4.5 1,200 . , - ' \" ( ) ! ? $ % / ; & < > _".split(),
    *"&amp; &quot; &lt; &gt; &AMP; <skipped>".split(),
    *"é e\u0301 ß İ Σ ΑΣ \u212a ǅ ٣ ² Ⅷ € “ ” — … 。 ， 中 文".split(),
    *"あ カ 한 ก 𠀀 😀 \u200b \ufeff \0 internationalisation internationalisations".split(" "),
    *[" "] * 12,
    *["\n", "-\n", "\t", "\r", "\u00a0", "\u2003", "\u2028", "\x1f", "\x85", "\u3000"],
]

awkward = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)


@st.composite
def repetitive(draw, lengths=(0, 1, 2, 3, 5, 9, 58, 59, 60, 63, 64, 65, 118, 127, 128, 129, 200)):
    """Few distinct words, at lengths around the kernels' 64-bit blocks."""
    generator = random.Random(draw(st.integers(0, 2**32)))
    words = "abcdefghijkl"[: generator.choice((2, 3, 12))]
    return " ".join(generator.choices(words, k=generator.choice(lengths)))


def segments(texts):
    """A few (hypothesis, references) pairs."""
    return st.lists(
        st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=4
    )


def unzip(pairs):
    return [hypothesis for hypothesis, _ in pairs], [references for _, references in pairs]


def streams(references):
    """The references as sacreBLEU wants them."""
    most = max(map(len, references))
    return [[own[k] if k < len(own) else None for own in references] for k in range(most)]


HYPOTHESES = [
    "The ferry leaves the harbour at dawn. It's back by noon, if the wind allows.",
    "purple engines dislike quiet soup",
    "We planted beans behind the old barn",
    "A brown dog jumps over a wooden fence.",
    "Two children are building castles on the beach; the tide is coming in!",
    "The cafe\u0301 opened at 6.30, and the the bread sold out",
]
REFERENCES = [
    ["It is back by noon. The ferry departs from the harbour at dawn.", "The boat sails early."],
    ["the baker opens her shop at six"],
    ["we planted peas behind the old barn", "Beans were planted behind the barn last spring", ""],
    ["a dog leaps across a garden fence", "A brown dog is jumping over a fence."],
    ["Two children build a sandcastle near the sea.", "kids play with sand on the beach"],
    ["The café opened at 6.30 and the bread sold out quickly"],
]
SOURCES = [
    "The harbour office says that the ferry sails at dawn and returns around noon.",
    "Every day at six the baker unlocks her shop.",
    "Last spring we put peas and beans in the ground behind the barn.",
    "In the garden, a brown dog cleared the fence.",
    "On the beach, two children worked on a sandcastle as the tide rose.",
    "The café's bread was gone soon after it opened at 6.30.",
]
