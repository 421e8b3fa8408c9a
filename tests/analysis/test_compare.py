import itertools
import json
import pickle
import random
import tracemalloc

import numpy as np
import pytest
import sacrebleu
from scipy import stats

import textgauge as tg
from scripts.significance_simulation import TESTS, coverage, rejections
from textgauge.analysis.resampling import Resampling, holm

COUNTING = "bleu chrf chrf++ ter rouge1 rouge2 rougeL rougeLsum rougeW rougeS4 rougeSU4".split()
COUNTING += ["meteor", "cider", "ngram-perplexity"]


def translations(count, errors=(0.3, 0.25), seed=0):
    """A system for each error rate, and then the references."""
    generator = random.Random(seed)
    words = [f"{a}{b}" for a in "bdfgkl" for b in ("an", "er", "ix", "oul", "um")]
    references = [generator.choices(words, k=generator.randint(5, 14)) for _ in range(count)]

    def garbled(text, rate):
        kept = [word for word in text if generator.random() > rate / 3]
        return " ".join(generator.choice(words) if generator.random() < rate else w for w in kept)

    systems = [[garbled(text, rate) for text in references] for rate in errors]
    return *systems, [" ".join(text) for text in references]


def compared(first, second, references, metrics, **options):
    return tg.compare({"a": first, "b": second}, references, metrics, **options)


@pytest.mark.parametrize("test", TESTS)
def test_a_system_against_its_copy_has_p_one(test):
    # sacreBLEU gives 0.001 and 0.0001 here.
    hypotheses = [
        "the ferry leaves the harbour at dawn",
        "purple engines dislike quiet soup",
        "we planted beans behind the old barn",
    ]
    references = [
        ["the ferry leaves the harbour at dawn"],
        ["the baker opens her shop at six"],
        ["we planted peas behind the old barn"],
    ]
    found = compared(hypotheses, hypotheses, references, ["bleu"], test=test)
    same = found["b"]["bleu"]
    assert (same.delta, same.interval, same.p_value, same.better) == (0, (0, 0), 1, None)


@pytest.mark.parametrize("test", TESTS)
def test_identical_systems_have_p_one_on_every_counting_metric(test):
    first, _, references = translations(25)
    found = compared(first, list(first), references, COUNTING, test=test, resamples=50)
    assert {name: d.p_value for name, d in found["b"].items()} == dict.fromkeys(COUNTING, 1)


@pytest.mark.parametrize("test", TESTS)
def test_equal_scores_from_different_segments_have_p_one(test):
    first, second = ["a b c", "a x y"] * 10, ["a x y", "a b c"] * 10
    found = compared(first, second, ["a b c"] * 20, "rouge1", test=test)
    assert found["b"]["rouge1"].p_value == 1


def test_randomization_approaches_the_exact_test_of_corpus_bleu():
    first, second, references = translations(8, (0.4, 0.25))

    def gap(swaps):
        pairs = [p[::-1] if s else p for *p, s in zip(first, second, swaps, strict=True)]
        one, other = (sacrebleu.corpus_bleu(s, [references]) for s in zip(*pairs, strict=True))
        return abs(one.score - other.score)

    gaps = np.array([gap((0, *swaps)) for swaps in itertools.product((0, 1), repeat=7)])
    exact = np.mean(gaps >= gaps[0] - 1e-9)
    found = compared(first, second, references, "bleu", test="randomization")
    assert 0.02 < exact < 0.9
    assert found["b"]["bleu"].p_value == pytest.approx(exact, abs=0.02)
    assert abs(found["b"]["bleu"].delta) == pytest.approx(gaps[0] / 100)


@pytest.mark.parametrize("count", [12, 200])
def test_the_bootstrap_of_a_mean_agrees_with_student(count):
    first, second, references = translations(count, (0.3, 0.27))
    found = compared(first, second, references, "rouge1", resamples=20_000)
    a, b = (report["rouge1"] for report in found.reports.values())
    paired, alone = stats.ttest_rel(b.segments, a.segments), stats.ttest_1samp(a.segments, 0)
    difference = found["b"]["rouge1"]
    assert difference.p_value == pytest.approx(paired.pvalue, abs=0.02)
    for ours, theirs in ((difference, paired), (a, alone)):
        low, high = theirs.confidence_interval()
        assert ours.interval == pytest.approx((low, high), abs=0.04 * (high - low))


@pytest.mark.slow
def test_a_true_null_is_rejected_one_time_in_twenty():
    # 400 trials leave a standard error of 0.011.
    assert rejections(translations(500), "bleu", 40, 400) == pytest.approx(0.05, abs=0.03)


@pytest.mark.slow
def test_intervals_cover_nineteen_times_in_twenty():
    assert coverage(translations(500), "bleu", 40, 400) == pytest.approx(0.95, abs=0.03)


@pytest.mark.slow
def test_dependent_segments_need_their_documents():
    population = translations(500, (0.4, 0.2))
    assert rejections(population, "rouge1", 120, 100, document=10).max() < 0.11
    assert rejections(population, "rouge1", 120, 40, document=10, declared=False).min() > 0.15


def test_a_document_is_resampled_as_one_segment_would_be():
    columns = translations(30)
    found = compared(*columns, "chrf")
    first, second, references = ([text for text in own for _ in range(3)] for own in columns)
    documents = [f"d{number // 3}" for number in range(90)]
    tripled = compared(first, second, references, "chrf", documents=documents)
    assert tripled.unit == "document"
    assert tripled["b"]["chrf"].p_value == found["b"]["chrf"].p_value
    assert tripled["b"]["chrf"].interval == pytest.approx(found["b"]["chrf"].interval)


def test_few_differing_segments_cannot_be_significant():
    references = translations(100)[2]
    worse = ["", "", "", *references[3:]]
    found = compared(references, worse, references, "chrf")
    assert found["b"]["chrf"].p_value == 2 / 2**3


def test_better_follows_the_metric_s_direction():
    bad, good, references = translations(40, (0.5, 0.1))
    found = tg.compare({"bad": bad, "good": good}, references, ["bleu", "ter"])
    assert found["good"]["bleu"].delta > 0 > found["good"]["ter"].delta
    assert [(d.better, d.significant) for d in found.differences] == [("good", True)] * 2
    assert str(found).count("good *") == 2


def test_all_pairs_are_adjusted_within_each_metric():
    *systems, references = translations(30, (0.4, 0.3, 0.28, 0.2))
    named = dict(zip("abcd", systems, strict=True))
    found = tg.compare(named, references, ["bleu", "chrf"], all_pairs=True)
    own = [d for d in found.differences if d.metric == "chrf"]
    assert [d.baseline + d.system for d in own] == ["ab", "ac", "ad", "bc", "bd", "cd"]
    assert [d.p_adjusted for d in own] == holm([d.p_value for d in own])
    alone = tg.compare({"c": named["c"], "d": named["d"]}, references, "chrf")["d"]["chrf"]
    assert alone.p_value == own[-1].p_value


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.7, 0.6]) == [1, 1]


def test_a_seed_fixes_the_result():
    first, _, references = translations(30)
    intervals = [
        tg.confidence(first, references, "bleu", seed=s)["bleu"].interval for s in (1, 1, 2)
    ]
    assert intervals[0] == intervals[1] != intervals[2]


def test_each_group_has_the_interval_that_it_has_alone():
    first, _, references = translations(41)
    report = tg.confidence(first, references, "bleu", groups=["x", "y"] * 20 + ["lone"])
    alone = tg.confidence(first[1::2], references[1::2], "bleu")["bleu"]
    assert report.groups["y"]["bleu"].interval == pytest.approx(alone.interval)
    assert report.groups["lone"]["bleu"].interval is None


def test_skipped_segments_are_not_resampled():
    first, _, references = translations(30)
    padded = tg.confidence(["x", "", *first], ["", "", *references], "rouge1", missing="skip")
    plain = tg.confidence(first, references, "rouge1")
    assert padded["rouge1"].interval == pytest.approx(plain["rouge1"].interval)


def test_a_whole_set_metric_gets_a_difference_and_no_test():
    def distinct(texts):
        bigrams = [bigram for text in texts for bigram in itertools.pairwise(text.split())]
        return len(set(bigrams)) / len(bigrams)

    first, second, references = translations(30)
    with pytest.warns(tg.ScoreWarning, match="distinct2 has no interval"):
        found = compared(first, second, references, ["distinct2", "bleu"])
    untested = found["b"]["distinct2"]
    assert (untested.interval, untested.p_value) == (None, None)
    assert untested.delta == pytest.approx(distinct(second) - distinct(first))
    assert "(untested)" in str(found)


def test_a_system_with_no_score_ties_with_nobody():
    first, _, references = translations(20)
    perplexity = tg.fit_table("ngram-perplexity", references)
    (found,) = tg.compare({"blank": [""] * 20, "b": first}, None, perplexity).differences
    assert (found.verdict, found.p_value, found.significant) == ("n/a", None, False)


def test_memory_does_not_grow_with_resamples_times_segments():
    rows = np.ones((20_000, 1))
    tracemalloc.start()
    Resampling(1000).bootstrap(rows, lambda totals: totals)
    assert sum(len(block) for block in Resampling(1000).flips(len(rows))) == 1000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) * 1000 * 8 / 10


def test_a_comparison_exports():
    first, second, references = translations(20)
    found = tg.compare({"<a>": first, "b": second}, references, "bleu", seed=np.int64(3))
    assert json.loads(json.dumps(found.to_dict()))["comparisons"][0]["baseline"] == "<a>"
    assert pickle.loads(pickle.dumps(found))["b"] == found["b"]
    assert found.to_pandas()["p_value"].tolist() == [found["b"]["bleu"].p_value]
    assert "<a>" not in found._repr_html_()
    assert found["<a>"]["bleu"].p_value == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": {"only": ["a", "b"]}}, "at least 2 systems"),
        ({"systems": {"a": ["a"], "b": ["b"]}, "references": ["a"]}, "at least 2 segments"),
        ({"documents": ["d", "d"]}, "at least 2 documents"),
        ({"documents": ["d"]}, "documents has 1 item"),
        ({"test": "t"}, "Unknown test"),
        ({"resamples": 0}, "resamples must be"),
        ({"resamples": 10**9}, "resamples must be"),
        ({"level": 95}, "such as 0.95"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_input(options, message):
    usual = {"systems": {"a": ["a", "b"], "b": ["a", "c"]}, "references": ["a", "b"]}
    with pytest.raises(tg.InputError, match=message):
        tg.compare(**usual | options)


def test_a_warning_points_at_the_caller():
    first, second, references = translations(5)
    with pytest.warns(tg.ScoreWarning, match="only 5 segments") as caught:
        compared(first, second, references, "bleu")
    assert caught[0].filename == __file__
