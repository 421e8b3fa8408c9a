import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES, awkward, repetitive
from textgauge.scoring import pairwise

FIRST = [own[0] for own in REFERENCES]
texts = st.lists(awkward | repetitive(lengths=(0, 1, 5, 70)), min_size=1, max_size=4)


@pytest.mark.parametrize(
    ("spec", "oracle"),
    [("chrf++", sacrebleu.CHRF(word_order=2)), ("bleu", sacrebleu.BLEU(effective_order=True))],
)
@given(hypotheses=texts, references=texts)
def test_equals_sacrebleu_pair_by_pair(spec, oracle, hypotheses, references):
    expected = [[oracle.sentence_score(h, [r]).score / 100 for r in references] for h in hypotheses]
    matrix = tg.pairwise(hypotheses, references, f"{spec}:variant=sacrebleu")
    np.testing.assert_allclose(matrix, expected, atol=1e-11)


@pytest.mark.parametrize(
    "spec",
    [
        "bleu",
        "chrf",
        "rouge2:stem=true",
        "rougeL",
        "rougeLsum",
        "rougeW",
        "rougeSU4",
        "ter",
        "meteor",
        "cider",
    ],
)
def test_tiles_and_strips_equal_single_pairs(spec, monkeypatch):
    monkeypatch.setattr(pairwise, "TILE_TEXTS", 4)
    monkeypatch.setattr(pairwise, "STRIP_PAIRS", 4)
    hypotheses = [*HYPOTHESES, "", HYPOTHESES[0], "市政府开通地铁"]
    references = [*FIRST, "市政府开通两条地铁线路", FIRST[1]]
    scorer = tg.Scorer(spec, references)
    expected = [scorer([hypothesis] * len(references)) for hypothesis in hypotheses]
    np.testing.assert_allclose(tg.pairwise(hypotheses, references, spec), expected, atol=1e-12)


def test_each_distinct_text_is_tokenized_once(monkeypatch):
    monkeypatch.setattr(pairwise, "STRIP_PAIRS", 4)
    seen = []
    metric = tg.BLEU(tokenizer=lambda text: seen.append(text) or text.split())
    tg.pairwise(FIRST * 2, FIRST, metric)
    assert sorted(seen) == sorted(FIRST)


@pytest.mark.parametrize("spec", ["chrf", "ter"])
def test_the_best_candidate_is_the_consensus(spec):
    candidates = [
        "the cat sat on a mat",
        "dogs bark at night",
        "the cat sat on the mat",
        "a cat sat on the mat",
    ]
    choice = tg.best_candidate(candidates, spec)
    assert (choice.position, choice.text) == (2, candidates[2])


def test_bad_input():
    with pytest.raises(tg.InputError, match="does not compare two texts"):
        tg.pairwise(["a"], ["a"], "distinct1")
    with pytest.raises(tg.InputError, match="each reference is one text"):
        tg.pairwise(["a"], [["the ferry leaves at dawn", "the boat leaves at dawn"]])
    with pytest.raises(tg.InputError, match=r"hypotheses are lists.* references has whole"):
        tg.pairwise([["a"]], [["the ferry leaves at dawn"]])
    with pytest.raises(tg.InputError, match="pass them twice"):
        tg.pairwise(["a", "b"], "chrf")
    with pytest.raises(tg.InputError, match="references is empty"):
        tg.pairwise(["a"], [])
    with pytest.raises(tg.InputError, match=r"references\[1\]"):
        tg.pairwise(["a"], ["a", None])
