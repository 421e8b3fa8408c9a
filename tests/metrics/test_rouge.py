import itertools
import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import snowballstemmer
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.rouge.rouge import Rouge as CocoRouge
from rouge_score.rouge_scorer import RougeScorer

import textgauge as tg
from tests import shared, summaries
from tests.contract import Contract
from tests.results import pair_result
from tests.texts import HYPOTHESES, REFERENCES, awkward, repetitive, segments, unzip

NAMES = ["rouge1", "rouge2", "rouge3", "rouge9", "rougeL", "rougeLsum"]
WORDS = "run running runs ponies pony agreed agree relational relate dying die . the".split()
inflected = st.lists(st.sampled_from([*WORDS, "\n"]), max_size=30).map(" ".join)
short = repetitive(lengths=(1, 2, 3, 5, 9, 20))
FAMILY = ["rouge1", "rouge2", "rougeL", "rougeLsum", "rougeW", "rougeS", "rougeS4", "rougeSU4"]
PERL = json.loads((Path(__file__).parents[1] / "recorded/perl_rouge.json").read_text())
several_lines = st.lists(repetitive(), max_size=3).map("\n".join)


def assert_equals_rouge_score(pairs, stem):
    specs = [f"{name}:variant=rouge-score,stem={stem}" for name in NAMES]
    report = tg.evaluate(*unzip(pairs), specs)
    oracle = RougeScorer(NAMES, use_stemmer=stem)
    theirs = [oracle.score_multi(references, hypothesis) for hypothesis, references in pairs]
    for name, ours in zip(NAMES, report.values(), strict=True):
        precisions, recalls, f_scores = zip(*(row[name] for row in theirs), strict=True)
        assert ours.segments == pytest.approx(f_scores, abs=1e-12)
        means = [sum(values) / len(pairs) for values in (precisions, recalls, f_scores)]
        assert [ours.details["precision"], ours.details["recall"], ours.score] == pytest.approx(
            means
        )


@given(segments(awkward) | segments(inflected) | segments(several_lines), st.booleans())
def test_equals_rouge_score(pairs, stem):
    assert_equals_rouge_score(pairs, stem)


@pytest.mark.shared
@pytest.mark.slow
def test_equals_rouge_score_on_real_summaries():
    assert_equals_rouge_score(
        list(zip(*shared.summaries("realsumm-scored"), strict=True))[::10], True
    )


def test_only_rouge_l_tells_the_gunman_examples_apart():
    hypotheses = ["police kill the gunman", "the gunman kill police"]
    report = tg.evaluate(hypotheses, ["police killed the gunman"] * 2, "rouge")
    assert report["rouge1"].segments.tolist() == [3 / 4, 3 / 4]
    assert report["rouge2"].segments.tolist() == pytest.approx([1 / 3, 1 / 3])
    assert report["rougeL"].segments.tolist() == [3 / 4, 2 / 4]


def test_union_lcs_of_the_paper():
    report = tg.evaluate(["w1 w2 w6 w7 w8\nw1 w3 w8 w9 w5"], ["w1 w2 w3 w4 w5"], "rougeLsum")
    assert report["rougeLsum"].details["recall"] == 4 / 5


def test_beta_weighs_recall():
    result = tg.evaluate(["a b"], ["a b c d"], tg.RougeN(beta=2))["rouge1"]
    assert result.score == pytest.approx(5 * 1 * 0.5 / (4 * 1 + 0.5))


def figures(hypothesis, references, spec, lang=None):
    """F, precision and recall."""
    result = pair_result(hypothesis, references, spec, lang)
    return [result.score, result.details["precision"], result.details["recall"]]


def with_f(precision, recall):
    return [2 * precision * recall / (precision + recall or 1), precision, recall]


@pytest.mark.parametrize("spec", PERL)
def test_equals_the_perl_script(spec):
    assert summaries.item_scores(*summaries.sample(), spec).tolist() == PERL[spec]


@given(segments(repetitive()))
def test_equals_pycocoevalcap(pairs):
    ours = tg.evaluate(*unzip(pairs), {"it": "rougeL:variant=coco"})["it"]
    theirs = [CocoRouge().calc_score([hypothesis], own) for hypothesis, own in pairs]
    assert ours.segments == pytest.approx(theirs, abs=1e-12)


def test_coco_keeps_a_mixed_fraction_whole():
    # The texts as Stanford's tokenizer hands them on.
    theirs = CocoRouge().calc_score(["1\xa01/2 hot dogs"], ["1 hot dog", "1\xa01/2 dogs"])
    ours = figures("1 1/2 hot dogs.", ["1 hot dog", "1 1/2 Dogs"], "rougeL:variant=coco")
    assert ours[0] == pytest.approx(theirs)


def weighted_lcs(reference, hypothesis, weight):
    """The procedure in section 4 of Lin (2004)."""
    value, run = Counter(), Counter()
    for (i, x), (j, y) in itertools.product(enumerate(reference), enumerate(hypothesis)):
        if x == y:
            k = run[i - 1, j - 1]
            value[i, j], run[i, j] = value[i - 1, j - 1] + (k + 1) ** weight - k**weight, k + 1
        else:
            value[i, j] = max(value[i - 1, j], value[i, j - 1])
    return value[len(reference) - 1, len(hypothesis) - 1]


@given(short, short, st.sampled_from([1, 1.2, 2]))
def test_rouge_w_follows_the_paper(hypothesis, reference, weight):
    texts = hypothesis.split(), reference.split()
    unweighted = weighted_lcs(*texts[::-1], weight) ** (1 / weight)
    expected = with_f(*(unweighted / len(text) for text in texts))
    assert figures(hypothesis, reference, tg.RougeW(weight=weight)) == pytest.approx(expected)


def test_the_weighted_example_of_the_paper():
    hypotheses = ["A B C D H I K", "A H B K C I D"]
    result = tg.evaluate(hypotheses, ["A B C D E F G"] * 2, tg.RougeW(weight=2))["rougeW"]
    assert result.segments == pytest.approx([0.571, 0.286], abs=5e-4)


def skip_grams(text, max_skip, unigrams):
    words = text.split()
    pairs = itertools.combinations(range(len(words)), 2)
    near = [(words[i], words[j]) for i, j in pairs if max_skip is None or j - i - 1 <= max_skip]
    return Counter(near + words * unigrams)


@given(segments(short), st.sampled_from([None, 0, 1, 4, 9, 10**9]), st.booleans())
def test_rouge_s_follows_the_paper(pairs, max_skip, unigrams):
    expected = []
    for hypothesis, references in pairs:
        own, *others = (skip_grams(t, max_skip, unigrams) for t in (hypothesis, *references))
        sizes = [((own & other).total(), own.total() + other.total()) for other in others]
        expected.append(max(2 * hits / max(1, size) for hits, size in sizes))
    metric = tg.RougeS(max_skip=max_skip, unigrams=unigrams)
    assert tg.evaluate(*unzip(pairs), metric)[metric.name].segments == pytest.approx(expected)


def test_the_skip_bigram_examples_of_the_paper():
    reference = "police killed the gunman"
    facts = tg.explain(reference, reference, "rougeS").to_dict()["facts"]["references"][0]
    assert facts["matched"] == [
        " ".join(two) for two in itertools.combinations(reference.split(), 2)
    ]
    assert facts["reference_total"] == 6
    hypotheses = ["police kill the gunman", "the gunman kill police", "the gunman police killed"]
    result = tg.evaluate(hypotheses, [reference] * 3, "rougeS")["rougeS"]
    assert result.segments == pytest.approx([3 / 6, 1 / 6, 2 / 6])


def test_only_rouge_su_credits_a_reversed_sentence():
    report = tg.evaluate(
        ["gunman the killed police"], ["police killed the gunman"], ["rougeS", "rougeSU"]
    )
    assert [result.score for result in report.values()] == pytest.approx([0, 4 / 10])


@pytest.mark.parametrize("name", FAMILY)
def test_identical_texts_score_1(name):
    texts = [*HYPOTHESES, "a b a b a a b", "市政府今天宣布", "시청 은 지하철 노선 을 개통 한다"]
    assert tg.evaluate(texts, texts, name)[name].segments.tolist() == [1] * len(texts)


CHINESE = "市政府今天宣布下月开通两条新的地铁线路。", "市政府今天宣布下个月将开通两条地铁线路。"
KOREAN = "시청은 다음 달 새 지하철 노선을 개통한다", "시청이 다음 달에 지하철 노선 두 개를 개통한다"
BRIDGE = (
    "The bridge reopened on Monday. Repairs cost two million.",
    "Repairs cost three million. The bridge reopened on Friday.",
)
STORM = "storm closed northern roads", "storm flooded southern roads"
FERRY = "the ferry leaves the harbour at dawn"
KITES = ["slowly circle kites red", "red kites circle slowly"]


@pytest.mark.parametrize(
    ("texts", "spec", "expected"),
    [
        (CHINESE, "rouge", [0.894737, 0.722222, 0.894737]),
        (KOREAN, "rouge", [0.4, 0, 0.4]),
        (KOREAN, "rouge:tokenizer=syllable", [0.777778, 0.588235, 0.777778]),
        (["วันนี้ฝนตกหนักที่ตลาด"] * 2, "rouge", [1, 1, 1]),
        (["시청 은 지하철 노선 을 개통 한다"] * 2, "rouge1", [1]),
        (BRIDGE, "rougeLsum", [0.777778]),
        (BRIDGE, "rougeLsum:variant=rouge-score", [0.444444]),
        (STORM, "rougeSU4", [0.3]),
        (STORM, "rougeSU4:variant=perl", [0.22222]),
        ((KITES[1], KITES), "rouge2:multi_ref=best", [1]),
        ((KITES[1], KITES[::-1]), "rouge2", [1]),
    ],
)
def test_cases_that_other_tools_get_wrong(texts, spec, expected):
    report = tg.evaluate([texts[0]], [texts[1]], spec)
    assert [result.score for result in report.values()] == pytest.approx(expected, abs=1e-6)


def test_precision_is_the_hypothesis_share():
    reference = "the bridge reopened after six months of repairs"
    assert figures("the bridge reopened", reference, "rouge1")[1:] == [1, 0.375]


def test_only_perls_rouge_w_marks_down_an_identical_text():
    assert figures(FERRY, FERRY, "rougeW") == [1, 1, 1]
    assert figures(FERRY, FERRY, "rougeW:variant=perl") == [0.80783, 1, 0.67761]


def test_the_corpus_score_is_the_plain_mean():
    pairs = [
        (FERRY, FERRY),
        ("purple engines dislike quiet soup", "the baker opens her shop at six"),
        ("we planted beans behind the old barn", "we planted peas behind the old barn"),
        ("rain closed the pass", "snow closed the mountain pass"),
        ("a dog slept", "the cat slept outside"),
        ("tickets sold out fast", "all tickets sold out"),
        ("the mill burned down", "fire destroyed the mill"),
        ("nobody saw the small boat drift past the pier", "the boat drifted away unseen"),
        ("bread is cheaper now", "the price of bread is lower now"),
        ("she fixed the gate with wire", "she mended the gate"),
        ("owls hunt at night near the farm", "owls hunt mice after dark"),
        ("the school closes early on friday", "on friday the school shuts early for repairs"),
        ("a cold wind rose", "the wind turned cold that evening"),
    ]
    assert tg.evaluate(*unzip(pairs), "rouge1")["rouge1"].score == pytest.approx(0.533716, abs=1e-6)


def test_pooling_sums_the_counts():
    pooled = figures("a b c d", ["a b", "a b c x y z"], "rouge1:multi_ref=pooled")
    assert pooled == pytest.approx(with_f(5 / 8, 5 / 8))
    pooled = figures("a b c", ["a b", "c x y z"], "rougeW:multi_ref=pooled,weight=2")
    assert pooled == pytest.approx(with_f((5 / 18) ** 0.5, (5 / 20) ** 0.5))


@given(short, st.lists(short, min_size=1, max_size=4), st.sampled_from(FAMILY))
def test_the_jackknife_leaves_out_each_reference(hypothesis, references, name):
    subsets = itertools.combinations(references, max(1, len(references) - 1))
    expected = np.mean([figures(hypothesis, list(rest), name) for rest in subsets], axis=0)
    assert figures(hypothesis, references, f"{name}:multi_ref=jackknife") == pytest.approx(expected)


@pytest.mark.parametrize("name", FAMILY)
@pytest.mark.parametrize(
    ("options", "texts", "what_is_left"),
    [
        (
            "stopwords=true",
            ("The cat isn't on a red mat.\nIt sleeps", "A red cat sleeps on the mat"),
            ("cat red mat\nsleeps", "red cat sleeps mat"),
        ),
        ("stopwords=true", ("我们的猫睡了", "猫在家睡"), ("猫睡", "猫家睡")),
        (
            "stopwords=true",
            ("시청 은 노선 을 개통", "시청 이 노선 두"),
            ("시청 노선 개통", "시청 노선 두"),
        ),
        ("stopwords=[Runs],stem=true", ("a runs b running", "a b run"), ("a b run", "a b run")),
        ("max_words=4", ("a b-c\nd e f", "a, c d b e"), ("a b c\nd", "a c d b")),
        ("max_words=5", (CHINESE[0], "今天市政府宣布"), ("市政府今天", "今天市政府")),
        ("max_words=3,stopwords=true", ("the x y z", "x y z"), ("x y", "x y z")),
        ("max_bytes=10", ("市政府今天", "a 市政 b c"), ("市政府", "a 市政 b")),
    ],
)
def test_stop_words_and_limits_cut_both_texts(name, options, texts, what_is_left):
    assert figures(*texts, f"{name}:{options}") == pytest.approx(figures(*what_is_left, name))


def test_a_text_of_stop_words_alone_scores_0():
    report = tg.evaluate(["of the"], ["to a"], [f"{name}:stopwords=true" for name in FAMILY])
    assert [result.score for result in report.values()] == [0] * len(FAMILY)


def test_a_file_of_stop_words_is_signed_by_content_and_travels(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("\ufeffLe\r\nE\u0301te\u0301\n")
    metric = tg.RougeN(stopwords=path)
    assert metric.signature() == tg.RougeN(stopwords=["été", "le"]).signature()
    assert metric.signature() != tg.RougeN(stopwords=["le"]).signature()
    path.unlink()
    assert figures("le bel été", "bel", pickle.loads(pickle.dumps(metric))) == [1, 1, 1]


@pytest.mark.parametrize(
    ("spec", "lang", "message"),
    [
        ("rouge1:stopwords=absent.txt", None, "Cannot read the stop words in absent.txt"),
        ("rouge1:stopwords=true", "de", "stopwords=FILE"),
        ("rouge1:max_words=5,max_bytes=9", None, "not both"),
        ("rouge1:stemmer=porters", None, "Did you mean 'porter'"),
        ("rougeW:weight=0.5", None, "at least 1"),
        ("rougeS:variant=coco", None, "The choices are: perl"),
    ],
)
def test_bad_options_are_refused(spec, lang, message):
    with pytest.raises(tg.InputError, match=message):
        tg.evaluate(["a"], ["a"], spec, lang=lang)


def test_perls_stemmer_can_go_without_the_irregular_forms():
    texts, spec = ("geese governments", "goose governs"), "rouge1:variant=perl,stem=true"
    assert figures("geese", "goose", spec)[0] == 0  # The base "goose" is not stemmed to "goos".
    assert figures("children went", "child go", spec)[0] == 1
    assert figures("children went", "child go", f"{spec},stemmer=perl-porter")[0] == 0
    assert figures(*texts, f"{spec},stemmer=perl-porter")[0] == 0.5


def test_another_language_gets_its_own_stemmer():
    texts = "die kindern spielten häusern", "kinder spielte im haus"
    stems = [" ".join(snowballstemmer.stemmer("german").stemWords(t.split())) for t in texts]
    assert figures(*texts, "rouge1:stem=true", lang="de") == figures(*stems, "rouge1")
    assert figures(*texts, "rouge1:stem=true", lang="de") != figures(*texts, "rouge1:stem=true")


@pytest.mark.parametrize(
    ("spec", "lang", "message"),
    [("rouge1:stem=true", "ko", "ko-mecab"), ("rouge1:variant=perl,stopwords=true", "en", "smart")],
)
def test_an_option_that_cannot_do_as_expected_warns(spec, lang, message):
    with pytest.warns(tg.ScoreWarning, match=message):
        tg.evaluate(["rain"], ["rain"], spec, lang=lang)


@pytest.mark.slow
def test_long_looping_text():
    report = tg.evaluate(["a b " * 1000], ["b a " * 1000], ["rougeW:weight=1", "rougeS"])
    # Of the 1,999,000 skip-bigrams, "a b" and "b a" each occur 1,000 times more on one side.
    expected = [1999 / 2000, 1 - 1000 / 1_999_000]
    assert [result.score for result in report.values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "limit"), [("rougeW", 10_000), ("rougeSU", 20_000), ("rougeLsum", 40_000)]
)
def test_a_text_past_the_limit_is_refused_by_name(name, limit):
    with pytest.raises(tg.InputError, match=f"segment 2 .*at most {limit:,}"):
        tg.evaluate(["a", "b"], ["a", "a " * (limit + 1)], name)


@pytest.mark.parametrize(
    "spec", ["rougeW", "rougeSU4", "rougeSU:variant=perl", "rougeL:max_words=5"]
)
def test_a_pairwise_matrix_holds_the_segment_scores(spec):
    references = [own[0] for own in REFERENCES]
    expected = [[figures(h, r, spec)[0] for r in references] for h in HYPOTHESES]
    assert tg.pairwise(HYPOTHESES, references, spec) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("name", FAMILY)
@pytest.mark.parametrize("options", ["stem=true", "variant=perl", "variant=perl,max_bytes=60"])
def test_what_is_shown_adds_up_to_the_score(name, options):
    weight = 1.2 if name == "rougeW" else 1
    for hypothesis, references in zip(*summaries.sample(), strict=True):
        shown = tg.explain(hypothesis, references, f"{name}:{options}")
        facts, counts = shown.evidence.facts, []
        for own, text in zip(facts["references"], shown.evidence.texts[1:], strict=True):
            hits = len(own["matched"])
            if name in ("rougeL", "rougeLsum", "rougeW"):
                hits = sum(len(run.split()) ** weight for run in own["matched"])
                marked = [w for w, m in zip(text.tokens, text.marks, strict=True) if m == "match"]
                assert marked == " ".join(own["matched"]).split()
            assert hits == pytest.approx(own["hits"])
            counts.append([hits, own["hypothesis_total"], own["reference_total"]])
        hits, *totals = np.sum(counts, axis=0) if "perl" in options else counts[facts["best"]]
        expected = with_f(*((hits / (total or 1)) ** (1 / weight) for total in totals))
        assert shown.score == pytest.approx(expected[0], abs=2e-5)


@pytest.mark.parametrize("name", ["rougeL", "rougeW", "rougeS4"])
def test_the_hits_are_marked_in_both_texts(name):
    texts = tg.explain("police kill the gunman", "police killed the gunman", name).evidence.texts
    assert [text.marks for text in texts] == [
        ["match", "", "match", "match"],
        ["match", "missed", "match", "match"],
    ]


def test_the_command(textgauge):
    Path("system.txt").write_text(STORM[0])
    Path("reference.txt").write_text(STORM[1])
    Path("stop.txt").write_text("storm\n")
    specs = {"rougeSU4": 0.3, "rougeW": 2 ** (1 / 1.2) / 4, "rouge1:stopwords=stop.txt": 1 / 3}
    words = [word for spec in specs for word in ("-m", spec)]
    status, output, _ = textgauge(
        "score", "system.txt", "-r", "reference.txt", *words, "--format=json"
    )
    results = json.loads(output)["systems"]["system"]
    assert status == 0
    assert {spec: result["score"] for spec, result in results.items()} == pytest.approx(specs)


class TestContract(Contract):
    specs = (
        "rouge1",
        "rouge2:stem=true",
        "rougeL:variant=rouge-score",
        "rougeL:variant=coco",
        "rougeLsum",
        "rougeW:multi_ref=jackknife,stopwords=true",
        "rougeW:variant=perl,stem=true,max_bytes=40",
        "rougeSU4:max_words=6",
    )
