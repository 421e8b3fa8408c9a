"""MoverScore against its authors' code, as scripts/record_models.py recorded it."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import textgauge as tg
from tests.contract import Contract
from tests.models import seeded, tiny
from tests.results import result

pytestmark = pytest.mark.model
PAIRS = [triple[1:] for triple in seeded.TRIPLES if triple[1]]
HYPOTHESES, REFERENCES = map(list, zip(*PAIRS, strict=True))
# The original's single precision makes identical texts 1.6e-4 apart.
close = partial(pytest.approx, abs=1e-3)


def moverscore(**options):
    return tg.MoverScore(model=tiny.hub("distilbert/distilbert-base-uncased"), **options)


class TestContract(Contract):
    tolerance = 1e-5

    @pytest.fixture
    def metric(self):
        return tg.MoverScore(model=tiny.model("bert"), window=32)


def test_equals_the_authors_repository_and_a_direct_computation():
    metric, texts = moverscore(idf=False), ["the cat sat on the mat", "a cat was sitting on a rug"]
    network, tokenizer = tiny.stock("AutoModel", metric.model)
    states = (network(**tokenizer(text, return_tensors="pt"))[0][0].numpy() for text in texts)
    left, right = (own / np.linalg.norm(own, axis=1, keepdims=True) for own in states)
    # With each token split into equal parts, moving equal masses is an assignment.
    distances = cdist(left.repeat(len(right), 0), right.repeat(len(left), 0))
    cost = distances[linear_sum_assignment(distances)].mean()
    found = result(metric, texts, [texts[1]] * 2)
    assert found.segments == pytest.approx([1 / (1 + cost), 1], abs=1e-5)
    assert found.segments[0] == close(0.66396)


def test_the_release_with_stop_words():
    metric = moverscore(idf=False, stop_words=["the", "at"], transform="linear")
    expected = tiny.RECORDED["moverscore"]["uniform"]
    assert result(metric, HYPOTHESES, REFERENCES).segments == close(expected)


def test_the_release_with_a_table_for_each_side():
    own = tg.fit_table(moverscore(), HYPOTHESES).table
    metric = moverscore(hypothesis_table=own, transform="linear")
    expected = tiny.RECORDED["moverscore"]["idf"]
    assert result(metric, HYPOTHESES, REFERENCES).segments == close(expected)


def test_a_text_without_mass_is_not_perfect():
    metric = tg.fit_table(moverscore(), REFERENCES)
    empty, punctuation, words = result(
        metric, ["", "!?", "kittens purr"], ["cats purr"] * 3
    ).segments
    assert empty == pytest.approx(1 / 3)
    assert empty < punctuation < words < 1


def test_the_explanation_adds_up():
    metric = tg.fit_table(moverscore(), REFERENCES)
    moves = tg.explain(HYPOTHESES[0], REFERENCES[:2], metric).to_dict()["facts"]["moves"]
    each = [1 / (1 + sum(move["mass"] * move["distance"] for move in own)) for own in moves]
    assert sum(each) / 2 == pytest.approx(result(metric, HYPOTHESES[:1], [REFERENCES[:2]]).score)


@pytest.mark.parametrize(
    ("text", "model"),
    [("cats purr", "distilbert-base-uncased"), ("주가가 급락했다", "bert-base-multilingual-cased")],
)
def test_the_default_model_suits_the_language(text, model):
    assert tg.fit_table("moverscore:idf=false", [text]).model.endswith("/" + model)


def test_an_english_model_on_korean_is_pointed_out():
    with pytest.warns(tg.ScoreWarning, match="lacks the script of 1 segment"):
        result(moverscore(idf=False), ["오늘 주가가 크게 떨어졌다"], ["주가가 오늘 급락했다"])


def test_one_segment_is_explained_with_the_default_model():
    tiny.hub("distilbert/distilbert-base-uncased")
    hypothesis, reference = "the cat sat on the mat", "a cat was sitting on a rug"
    expected = result(tg.MoverScore(idf=False), [hypothesis], [reference]).score
    assert tg.explain(hypothesis, reference, "moverscore:idf=false").score == expected
    with pytest.raises(tg.InputError, match="needs a table"):
        tg.explain(hypothesis, reference, "moverscore")
