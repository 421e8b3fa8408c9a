import json
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import TER

import textgauge as tg
from tests import shared
from tests.contract import Contract
from tests.texts import HYPOTHESES, PIECES, REFERENCES, repetitive, segments, streams, unzip
from textgauge.metrics.ter import MAX_TOKENS

CHINESE = "市政府今天宣布下月开通两条新的地铁线路。", "市政府今天宣布下个月将开通两条地铁线路。"
pieces = st.sampled_from([*PIECES, "'s", "\n-", *"、〈〟･・！（㈠⺀豈"])
punctuated = st.lists(pieces, max_size=14).map("".join)
flags = st.fixed_dictionaries(
    dict.fromkeys(("normalized", "no_punct", "asian_support", "lowercase"), st.booleans())
)


def assert_equals_sacrebleu(pairs, lowercase=True, **options):
    hypotheses, references = unzip(pairs)
    metric = tg.TER(variant="sacrebleu", lowercase=lowercase, **options)
    ours = tg.evaluate(hypotheses, references, metric)["ter"]
    oracle = TER(case_sensitive=not lowercase, **options)
    rows = oracle._extract_corpus_statistics(hypotheses, streams(references))
    theirs = oracle._aggregate_and_compute(rows)
    by_segment = [oracle._compute_score_from_stats(row).score / 100 for row in rows]
    assert ours.segments == pytest.approx(by_segment, abs=1e-12)
    assert ours.score == pytest.approx(theirs.score / 100, abs=1e-12)
    assert ours.details["edits"] == theirs.num_edits
    assert ours.details["reference_length"] == pytest.approx(theirs.ref_length)
    assert ours.details["sacrebleu_signature"] == oracle.get_signature().format()


def reordered(seed, length, vocabulary=500, moves=3):
    """A reference, and a hypothesis made from it by moving phrases and changing words."""
    generator = random.Random(seed)
    reference = [f"w{generator.randrange(vocabulary)}" for _ in range(length)]
    words = reference.copy()
    for _ in range(moves):
        start = generator.randrange(len(words))
        end = start + generator.randint(1, 4)
        phrase, words[start:end] = words[start:end], ["x"] * generator.randrange(2)
        target = max(0, start + generator.randint(-55, 55))
        words[target:target] = phrase
    return " ".join(words), [" ".join(reference)]


@given(segments(punctuated), flags)
@example([("it is john's.", ["it is john's."])], {"normalized": True})
def test_every_option_equals_sacrebleu(pairs, options):
    assert_equals_sacrebleu(pairs, **options)


@settings(max_examples=40)
@given(segments(repetitive(lengths=(0, 1, 2, 3, 5, 8, 12, 17))))
def test_ties_among_shifts_break_as_in_sacrebleu(pairs):
    assert_equals_sacrebleu(pairs)


@pytest.mark.slow
def test_the_band_and_the_budget_are_sacrebleus():
    generator = random.Random(0)
    lengths = [(1, 160), (2, 101), (3, 150), (3, 200), (130, 2), (30, 90), (90, 30), (35, 35)]
    pairs = [
        (" ".join(generator.choices(words, k=n)), [" ".join(generator.choices(words, k=m))])
        for n, m in lengths
        for words in (["a", "b", "c"], [f"w{i}" for i in range(60)])
    ]
    pairs += [reordered(seed, 80) for seed in range(6)]
    # The best alignment of these lies outside the band.
    halves = " ".join(f"a{i}" for i in range(60)), " ".join(f"b{i}" for i in range(30))
    pairs.append((" ".join(halves), [" ".join(halves[::-1])]))
    assert_equals_sacrebleu(pairs)


@pytest.mark.shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "step", "options"),
    [("wmt22-zh-en", 25, {}), ("wmt22-en-zh", 120, {"normalized": True, "asian_support": True})],
)
def test_equals_sacrebleu_on_real_translations(name, step, options):
    references = zip(*(shared.lines(f"{name}/ref-{letter}.txt") for letter in "AB"), strict=True)
    hypotheses = next(iter(shared.systems(name).values()))
    assert_equals_sacrebleu(list(zip(hypotheses, references, strict=True))[::step], **options)


def test_the_example_of_the_paper():
    reference = "SAUDI ARABIA denied THIS WEEK information published in the AMERICAN new york times"
    hypothesis = "THIS WEEK THE SAUDIS denied information published in the new york times"
    assert tg.evaluate([hypothesis], [reference], "ter")["ter"].score == 4 / 13


def test_references_go_with_their_own_hypothesis():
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
    assert tg.evaluate(hypotheses, references, "ter")["ter"].score == (0 + 7 + 1) / 21


@pytest.mark.parametrize(
    "spec", ["ter", "ter:asian_support=true", "ter:asian_support=true,normalized=true"]
)
def test_chinese_is_split(spec):
    assert tg.evaluate([CHINESE[0]], [CHINESE[1]], spec)[spec].score == 4 / 20


def test_the_variant_leaves_chinese_whole():
    metric = tg.TER(variant="sacrebleu", asian_support=True)
    assert tg.evaluate([CHINESE[0]], [CHINESE[1]], metric, lang="zh")["ter"].score == 1


def test_each_segment_of_a_mixed_set_is_split_for_its_script():
    pairs = [CHINESE, ("rain, again", "rain again"), ("ฝนตก", "ฝนมา"), ("비가 온다", "비가 왔다")]
    result = tg.evaluate(*unzip(pairs), "ter")["ter"]
    assert result.segments.tolist() == [4 / 20, 1 / 2, 2 / 4, 1 / 2]
    assert "sacrebleu_signature" not in result.details


def test_a_normalized_text_needs_no_edit_to_equal_itself():
    texts = ["it is john's."]
    assert tg.evaluate(texts, texts, tg.TER(normalized=True))["ter"].score == 0


def test_punctuation_leaves_token_lists_too():
    result = tg.evaluate([["yes", ",", "sir"]], [["yes", "sir"]], ["ter", "ter:no_punct=true"])
    assert [each.score for each in result.values()] == [1 / 2, 0]


@pytest.mark.slow
def test_long_looping_text():
    # 1,000 candidates come up in the first round, so nothing is shifted.
    pairs = [("a b " * 1000, "b a " * 1000), ("a " * 2000, "a b " * 1000)]
    assert tg.evaluate(*unzip(pairs), "ter")["ter"].segments.tolist() == [2 / 2000, 1 / 2]


def test_a_text_past_the_limit_is_refused_by_name():
    with pytest.raises(tg.InputError, match=r"segment 2 .*has 20,001 tokens"):
        tg.evaluate(["a", "a " * (MAX_TOKENS + 1)], ["a", "b"], "ter")


@given(segments(repetitive(lengths=(1, 2, 5, 12))), st.integers(0, 99))
@settings(max_examples=20)
def test_the_edits_shown_lead_to_the_reference_and_add_up(pairs, seed):
    for hypothesis, references in (pairs[0], reordered(seed, 15, 12)):
        facts = tg.explain(hypothesis, references, "ter").evidence.facts
        words = hypothesis.split()
        for kind, old, new, places in facts["edits"]:
            assert words[places[0] : places[0] + len(old)] == old
            words[places[0] : places[0] + len(old)] = new
            if kind == "shift":
                words[places[1] : places[1]] = old
        assert words == references[facts["reference"]].split()
        score = tg.evaluate([hypothesis], [references], "ter")["ter"].score
        assert len(facts["edits"]) / facts["reference_length"] == pytest.approx(score)


def test_a_pairwise_matrix_holds_sacrebleus_scores():
    references, oracle = [own[0] for own in REFERENCES], TER(normalized=True)
    matrix = tg.pairwise(HYPOTHESES, references, "ter:variant=sacrebleu,normalized=true")
    expected = [oracle.sentence_score(h, [r]).score for h in HYPOTHESES for r in references]
    assert 100 * matrix.ravel() == pytest.approx(expected)


def test_the_command(textgauge, tmp_path):
    references = [own[0] for own in REFERENCES]
    (tmp_path / "system.txt").write_text("\n".join(HYPOTHESES[:5]))
    (tmp_path / "reference.txt").write_text("\n".join(references[:5]))
    status, output, _ = textgauge(
        "score", "system.txt", "-r", "reference.txt", "-m", "ter", "--format", "json"
    )
    expected = TER().corpus_score(HYPOTHESES[:5], [references[:5]]).score / 100
    assert status == 0
    assert json.loads(output)["systems"]["system"]["ter"]["score"] == pytest.approx(expected)


class TestContract(Contract):
    specs = ("ter", "ter:variant=sacrebleu,normalized=true,no_punct=true")
