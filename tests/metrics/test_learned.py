import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import jensenshannon

import textgauge as tg
from tests.contract import Contract
from tests.results import result
from tests.texts import HYPOTHESES, REFERENCES, repetitive, segments, unzip
from textgauge.metrics.learned.text_features import JensenShannon, NgramOverlap

LINEAR = {
    "format": "textgauge-learned-metric",
    "version": 1,
    "features": ["bleu", "rouge1@recall", "js2", "char-ngrams@f3", "length-ratio", "cider"],
    "means": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
    "scales": [1, 2, 1, 2, 1, 4],
    "weights": [1, 2, -1, 0.5, 0.25, 3],
    "intercept": 0.5,
}
KERNEL = LINEAR | {"support": [[0] * 6, [0.5] * 6], "weights": [-1, 2], "gamma": 0.3}


@pytest.fixture
def spec_of(tmp_path):
    def written(document):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document))
        return f"learned:model={path}"

    return written


def scores(spec, hypotheses=HYPOTHESES, references=REFERENCES):
    return result(spec, hypotheses, references)


class TestLearned(Contract):
    @pytest.fixture(params=[LINEAR, KERNEL], ids=["linear", "kernel"])
    def metric(self, request, spec_of):
        return tg.Learned(model=spec_of(request.param).partition("=")[2])


def test_a_score_is_the_formula_of_its_features_scores(spec_of):
    specs = ["bleu", "ter", "cider", "ngram-perplexity", "meteor", "chrf++"]
    values = np.transpose([scores(spec).segments for spec in specs])
    expected = (values - LINEAR["means"]) / LINEAR["scales"] @ LINEAR["weights"] + 0.5
    found = scores(spec_of(LINEAR | {"features": specs}))
    assert found.segments == pytest.approx(expected)
    assert found.score == pytest.approx(expected.mean())


def ngrams(text, order):
    return Counter(zip(*(text.split()[start:] for start in range(order)), strict=False))


@given(segments(repetitive((0, 1, 2, 3, 9, 20)).map(lambda text: text or "z")))
def test_jensen_shannon_against_scipy(pairs):
    def divergence(*texts):
        order = min(2, max(len(text.split()) for text in texts))
        counts = [ngrams(text, order) for text in texts]
        grams = list(counts[0] | counts[1])
        vectors = ([own[gram] for gram in grams] for own in counts)
        return jensenshannon(*vectors, base=2) ** 2 if all(counts) else 1

    expected = [np.mean([divergence(text, other) for other in own]) for text, own in pairs]
    assert scores(JensenShannon(order=2), *unzip(pairs)).segments == pytest.approx(
        expected, abs=1e-9
    )


def test_ngram_features():
    found = scores(
        NgramOverlap(unit="char", max_order=2), ["我们去了"], [["你好", "我们了"]]
    ).details
    expected = {"precision1": 3 / 4, "recall1": 1, "f1": 6 / 7}
    assert found == pytest.approx(expected | {"precision2": 1 / 3, "recall2": 1 / 2, "f2": 2 / 5})


def test_a_short_text_matches_itself_at_every_order():
    assert set(scores(NgramOverlap(), ["Thank you"], ["Thank you"]).details.values()) == {1}
    pairs = ["Yes.", "No.", "Thank you", "Yes"], ["yes", "Yes.", "thank you", "Yes it is"]
    assert scores(JensenShannon(order=3), *pairs).segments == pytest.approx([0, 1, 0, 1])


def test_the_signature_follows_the_content_and_the_features_settings(spec_of):
    document = LINEAR | {"features": [*LINEAR["features"][:5], "chrf"]}
    usual = scores(spec_of(document)).signature
    assert scores(spec_of(document | {"training": {"rows": 9}})).signature == usual
    assert scores(spec_of(document | {"intercept": 1})).signature != usual
    english, chinese = (scores(spec_of(document), [t], [t]) for t in ("a cat", "我们去了公园"))
    assert english.signature != chinese.signature
    assert english.details["feature_signatures"][0].startswith("bleu|")


@pytest.mark.parametrize("document", [LINEAR, KERNEL], ids=["linear", "kernel"])
def test_the_explanation_adds_up(document, spec_of):
    spec = spec_of(document | {"features": [*LINEAR["features"][:5], "chrf"]})
    facts = tg.explain(HYPOTHESES[0], REFERENCES[0], spec).to_dict()["facts"]
    total = facts["base"] + sum(facts["contributions"].values())
    assert total == pytest.approx(scores(spec).segments[0])


def test_scoring_needs_no_extra(spec_of):
    code = (
        "import sys, textgauge as tg; tg.evaluate(['a b', 'c'], ['a b', 'c d'], sys.argv[1]);"
        "tg.compare({1: ['a', 'b'], 2: ['a', 'c']}, ['a', 'b']);"
        "tg.correlate([1, 2, 3], [1, 3, 2]);"
        "assert not {'sklearn', 'scipy', 'torch', 'pandas'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, spec_of(KERNEL)], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("\x80 not JSON", "not a learned metric"),
        ("[" * 100_000, "not a learned metric"),
        (LINEAR | {"version": 2}, "version 2"),
        (LINEAR | {"weights": [1]}, "weights must be"),
        (LINEAR | {"intercept": float("nan")}, "intercept must be"),
        (LINEAR | {"scales": [0] * 6}, "must be positive"),
        (KERNEL | {"support": 3}, "damaged"),
        (LINEAR | {"language": 3}, "damaged"),
        (LINEAR | {"features": ["bleu"] * 6}, "one feature"),
        (LINEAR | {"features": ["os.system"] * 6}, "Unknown metric"),
        (LINEAR | {"features": ["learned:model=0.json"] * 6}, "feature of another"),
    ],
    ids=range(11),
)
def test_a_bad_file(document, message, spec_of):
    with pytest.raises(tg.InputError, match=message):
        scores(spec_of(document))


@pytest.mark.parametrize("spec", ["learned", "learned:model=absent.json"])
def test_no_model(spec):
    with pytest.raises(tg.InputError, match="textgauge fit"):
        scores(spec)
