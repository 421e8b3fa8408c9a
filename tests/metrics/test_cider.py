import io
import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

import textgauge as tg
from tests import coco
from tests.contract import Contract
from tests.texts import HYPOTHESES, REFERENCES, repetitive, segments, unzip

CAPTIONS = [
    "a brown dog jumps over a wooden fence",
    "two children build a sandcastle on the beach",
    "a red tram waits at an empty stop",
]
CAPTION_REFERENCES = [
    ["a brown dog jumps over a wooden fence", "a dog leaps across a garden fence"],
    ["two children build a sandcastle near the sea", "kids play with sand on the beach"],
    ["a red tram stands at an empty stop", "an old tram waits on a quiet street"],
]


def cider(hypotheses, references, **options):
    return tg.evaluate(hypotheses, references, tg.CIDEr(**options))["cider"]


@pytest.fixture
def table(tmp_path):
    tg.fit_table("cider", CAPTION_REFERENCES).save_table(tmp_path / "table.npz")
    return tmp_path / "table.npz"


class TestContract(Contract):
    specs = ("cider", "cider:formula=plain,stem=true", "cider:variant=coco")


@given(segments(repetitive()), st.sampled_from([6.0, 30.0]))
def test_equals_pycocoevalcap(pairs, sigma):
    hypotheses, references = unzip([*pairs, ("a b z", ["a z"])])
    ours = cider(hypotheses, references, variant="coco", sigma=sigma)
    score, by_segment = Cider(sigma=sigma).compute_score(*coco.arguments(hypotheses, references))
    assert ours.segments == pytest.approx(by_segment, abs=1e-9)
    assert ours.score == pytest.approx(score, abs=1e-9)


@pytest.mark.shared
@pytest.mark.slow
def test_equals_pycocoevalcap_on_real_captions():
    hypotheses, references = coco.fakecap()
    _, expected = Cider().compute_score(*coco.arguments(hypotheses, references))
    assert cider(hypotheses, references, tokenizer="none").segments == pytest.approx(
        expected, abs=1e-9
    )


def plain_cider(hypothesis, references, corpus):
    """Equations 1 to 3 of the paper."""

    def counts(text, n):
        words = text.split()
        return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))

    def vector(text, n):
        own = counts(text, n)
        holding = {g: sum(any(g in counts(r, n) for r in item) for item in corpus) for g in own}
        return {g: own[g] / own.total() * math.log(len(corpus) / max(1, holding[g])) for g in own}

    def cosine(a, b):
        norms = math.hypot(*a.values()) * math.hypot(*b.values())
        return norms and sum(a[g] * b.get(g, 0) for g in a) / norms

    pairs = [(vector(hypothesis, n), vector(r, n)) for n in range(1, 5) for r in references]
    return np.mean([cosine(*pair) for pair in pairs])


@given(segments(repetitive(lengths=(1, 2, 5, 9, 20))))
def test_the_plain_formula_with_another_corpus(pairs):
    hypotheses, references = unzip(pairs)
    corpus = [["a b a b c", "c a"], ["b b a"], ["d a b"]]
    metric = tg.fit_table("cider:formula=plain", corpus)
    expected = [plain_cider(*pair, corpus) for pair in pairs]
    assert tg.Scorer(metric)(hypotheses, references) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "hypotheses",
    [
        [caption.capitalize() + "." for caption in CAPTIONS],
        [CAPTIONS[0].replace("dog ", "dog\r"), *CAPTIONS[1:]],
        [CAPTIONS[0].replace("dog ", "dog\u2028"), *CAPTIONS[1:]],
    ],
)
def test_raw_text_and_line_breaks_score_as_tokenized_text(hypotheses):
    assert cider(hypotheses, CAPTION_REFERENCES).score == pytest.approx(4.289255, abs=1e-6)


def test_one_caption_needs_a_table(table):
    one = CAPTIONS[:1], CAPTION_REFERENCES[:1]
    with pytest.raises(tg.InputError, match=r"document frequencies from a single item.*table"):
        cider(*one)
    with pytest.raises(tg.InputError, match="3 items with the same references"):
        cider(CAPTIONS, CAPTION_REFERENCES[:1] * 3)
    assert cider(*one, table=table).score == pytest.approx(5.45014, abs=1e-5)
    with pytest.warns(tg.ScoreWarning, match="single item"):
        assert cider(*one, variant="coco").score == 0


def test_chinese_is_scored_by_character_also_in_a_mixed_set():
    hypotheses = ["一只狗跳过栅栏。", "孩子们在海边玩", "개가 울타리를 넘는다."]
    references = [
        ["一只棕色的狗跳过木栅栏"],
        ["两个孩子在海边堆沙堡。"],
        ["개가 나무 울타리를 넘는다"],
    ]

    def spaced(text):
        return text.rstrip(".") if " " in text else " ".join(text.rstrip("。"))

    ready = list(map(spaced, hypotheses)), [list(map(spaced, own)) for own in references]
    _, expected = Cider().compute_score(*coco.arguments(*ready))
    assert expected.min() > 0
    assert cider(hypotheses, references).segments == pytest.approx(expected)
    mixed = [*hypotheses, *CAPTIONS], [*references, *CAPTION_REFERENCES]
    _, expected = Cider().compute_score(
        *coco.arguments(ready[0] + CAPTIONS, ready[1] + CAPTION_REFERENCES)
    )
    assert cider(*mixed).segments == pytest.approx(expected)


def test_stems_match_inflections():
    references = [["dogs jumping over fences"], ["trams"]]
    result = cider(["dog jumps over fence", "tram"], references, stem=True, formula="plain")
    assert result.segments[0] == pytest.approx(1)


def test_a_saved_table_scores_and_signs_as_the_fitted_one(table):
    fitted = cider(CAPTIONS, CAPTION_REFERENCES)
    loaded = cider(CAPTIONS[::-1], CAPTION_REFERENCES[::-1], table=table)
    assert loaded.signature == fitted.signature
    assert loaded.segments[::-1] == pytest.approx(fitted.segments)
    assert cider(CAPTIONS[:2], CAPTION_REFERENCES[:2]).signature != fitted.signature


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": "13a"}, "fitted with tokenizer=ptb"),
        ({"lowercase": False}, "fitted with lowercase=true"),
        ({"stem": True}, "fitted with stem=false"),
        ({"max_order": 5}, "stops at order 4"),
    ],
)
def test_a_table_refuses_other_settings(table, options, message):
    with pytest.raises(tg.InputError, match=message):
        cider(CAPTIONS, CAPTION_REFERENCES, table=table, **options)


def test_a_table_of_other_text_is_warned_of(table):
    with pytest.warns(tg.ScoreWarning, match="lacks 100% of the references' words"):
        cider(["一只狗跳过栅栏"], ["一只狗，跳过栅栏"], table=table)
    with pytest.warns(tg.ScoreWarning, match="lacks 80%"):
        cider(["a dog"], ["dog 개가 나무 울타리를 넘는다"], table=table)
    report = tg.evaluate(["개가 넘는다"], ["a dog in 서울"], [tg.CIDEr(table=table)])
    assert not report.warnings


def rewritten(table, **changes):
    with np.load(table) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes()) | changes.pop("header", {})
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(table, **arrays | {name: change(arrays[name]) for name, change in changes.items()})
    return table


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": {"version": 2}}, "version 2"),
        ({"header": {"segments": 0}}, "damaged"),
        ({"header": {"words": ["a"]}}, "damaged"),
        ({"header": {"tokenization": {}}}, "damaged"),
        ({"prefixes2": lambda ids: ids + 1000}, "damaged"),
        ({"words3": lambda ids: ids[1:]}, "damaged"),
        ({"counts1": lambda counts: counts[1:]}, "damaged"),
        ({"counts1": lambda counts: counts.astype(object)}, "damaged"),
    ],
)
def test_a_bad_table_is_refused(table, changes, message):
    with pytest.raises(tg.InputError, match=message):
        tg.CIDEr(table=rewritten(table, **changes))


def test_a_missing_foreign_or_cut_file_is_refused(table):
    content, array = table.read_bytes(), io.BytesIO()
    np.save(array, np.arange(3))
    cuts = random.Random(0).sample(range(len(content)), 10)
    for damaged in (b"", b"a dog\n", array.getvalue(), *(content[:cut] for cut in cuts)):
        table.write_bytes(damaged)
        with pytest.raises(tg.InputError, match="textgauge table cider"):
            tg.CIDEr(table=table)
    with pytest.raises(tg.InputError, match="Cannot read"):
        tg.CIDEr(table=table.with_name("absent"))


def test_pairwise_equals_single_pairs():
    metric = tg.fit_table("cider", REFERENCES)
    texts = [*HYPOTHESES[2:], REFERENCES[3][1]]
    expected = [tg.Scorer(metric)([text] * len(texts), texts) for text in texts]
    assert tg.pairwise(texts, texts, metric) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("formula", ["d", "plain"])
@pytest.mark.parametrize("hypothesis", ["a dog a dog leaps over a wooden fence", "zebra", ""])
def test_the_explanation_adds_up(table, formula, hypothesis):
    metric = tg.CIDEr(table=table, formula=formula)
    score = tg.Scorer(metric)([hypothesis], CAPTION_REFERENCES[:1])[0]
    facts = tg.explain(hypothesis, CAPTION_REFERENCES[0], metric).to_dict()["facts"]
    contributions = [ngram["contribution"] for ngram in facts["ngrams"]]
    assert contributions == sorted(contributions, reverse=True)
    assert sum(contributions) == pytest.approx(score)
    assert np.mean(np.mean(facts["cosines"], axis=1) * facts["factors"]) == pytest.approx(score)
