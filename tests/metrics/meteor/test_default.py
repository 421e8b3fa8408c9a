import functools
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

import textgauge as tg
from tests.contract import Contract
from tests.results import pair_result
from tests.texts import HYPOTHESES, REFERENCES
from textgauge.metrics.meteor import alignment, fewest_chunks
from textgauge.text.wordnet import synsets

# Synonymy here is not transitive: get ~ take ~ have ~ make, but not every one with every other.
WORDS = "the a dog dogs get take have make big large great , is was".split()
stem = functools.cache(PorterStemmer().stem)


def meteor(hypothesis, reference, spec="meteor", lang=None):
    return pair_result(hypothesis, reference, spec, lang)


def formula(matches, chunks, hypothesis_length, reference_length, alpha=0.9, beta=3, gamma=0.5):
    precision, recall = matches / hypothesis_length, matches / reference_length
    mean = precision * recall / (alpha * precision + (1 - alpha) * recall)
    return mean * (1 - gamma * (chunks / matches) ** beta)


def best_of_all_alignments(hypothesis, reference):
    """The most matches, and then the fewest chunks."""

    @functools.cache
    def best(i, used, last):
        if i == len(hypothesis):
            return 0, 0
        choices = [best(i + 1, used, None)]
        for j, word in enumerate(reference):
            related = stem(word) == stem(hypothesis[i]) or synsets(word) & synsets(hypothesis[i])
            if related and not used >> j & 1:
                matches, negated_chunks = best(i + 1, used | 1 << j, j)
                choices.append((matches + 1, negated_chunks - (last != j - 1)))
        return max(choices)

    matches, negated_chunks = best(0, 0, None)
    return matches, -negated_chunks


def assert_best(hypotheses, references):
    result = tg.evaluate(hypotheses, references, "meteor")["meteor"]
    assert result.details["unproven"] == 0
    for score, *texts in zip(result.segments, hypotheses, references, strict=True):
        matches, chunks = best_of_all_alignments(*texts)
        assert score == pytest.approx(matches and formula(matches, chunks, *map(len, texts)))


class TestContract(Contract):
    specs = ("meteor", "meteor:variant=nltk", "meteor:pooled=true,search=beam")


def test_the_president_has_six_matches_in_two_chunks():
    result = meteor(
        "the president spoke to the audience", "the president then spoke to the audience"
    )
    assert (result.details["matches"]["exact"], result.details["chunks"]) == (6, 2)
    assert result.score == pytest.approx(formula(6, 2, 6, 7))


def test_synonyms_are_looked_up_on_words_and_not_stems():
    texts = "they purchase a large automobile", "they buy a big car"
    assert meteor(*texts).score == pytest.approx(0.996)
    assert meteor(*texts, "meteor:variant=nltk").score == pytest.approx(0.2)
    assert meteor(*texts, "meteor:synonyms=none").score == pytest.approx(0.2)


def test_parameters_and_weights():
    texts = "the dogs bark at a big van", "at a large van the dog sleeps soundly"
    result = meteor(*texts, "meteor:alpha=0.6,beta=1.5,gamma=0.3")
    assert result.details["matches"] == {"exact": 4, "stem": 1, "synonym": 1, "paraphrase": 0}
    assert result.score == pytest.approx(formula(6, 2, 7, 8, 0.6, 1.5, 0.3))
    weighted = meteor(*texts, "meteor:weights=[1,0.5,0.25,1]")
    assert weighted.details["precision"] == pytest.approx(4.75 / 7)
    assert meteor(*texts, "meteor:stemmer=none,synonyms=none").details["recall"] == 0.5


def test_an_exact_partner_is_preferred_when_chunks_tie():
    result = meteor("dogs or dog", "cat dog")
    assert result.details["matches"] == {"exact": 1, "stem": 0, "synonym": 0, "paraphrase": 0}
    assert meteor("the dogs or the dog", "the dog").details["matches"]["exact"] == 2


@given(st.integers(0, 2**32))
def test_no_alignment_has_more_matches_or_fewer_chunks(seed):
    generator = random.Random(seed)
    words = generator.sample(WORDS, generator.choice((2, 3, 5, 8)))
    hypotheses, references = (
        [generator.choices(words, k=generator.randint(1, 9)) for _ in range(4)] for _ in range(2)
    )
    assert_best(hypotheses, references)


@given(st.integers(0, 2**32))
def test_texts_made_of_the_same_pieces(seed):
    """Runs that overlap and compete, among rarer words, as in real text."""
    generator = random.Random(seed)
    words = generator.sample(WORDS + list("bcdefghj"), 9)
    source = generator.choices(words, k=9)

    def text():
        starts = generator.choices(range(8), k=4)
        return [word for i in starts for word in source[i : i + generator.randint(1, 4)]][:12]

    assert_best([text(), text()], [text(), text()])


def test_links_that_cost_a_match_only_together():
    """Either "x get" or "y get" can be a chunk, but "fetch" needs the other "get"."""
    details = meteor("x get y get have", "x get z y get z fetch").details
    assert (sum(details["matches"].values()), details["chunks"], details["unproven"]) == (5, 4, 0)


def test_a_full_list_of_links_is_emptied_and_filled_again(monkeypatch):
    generator = random.Random(2)
    texts = [[generator.choices("xy", k=9) for _ in range(30)] for _ in range(2)]
    monkeypatch.setattr(fewest_chunks, "MAX_LINKS", 64)
    assert_best(*texts)


def test_with_too_many_links_the_longest_runs_are_taken(monkeypatch):
    monkeypatch.setattr(fewest_chunks, "MAX_LINKS", 1)
    details = meteor("b c x b c d e y b", "b c d e z b c").details
    assert (details["matches"]["exact"], details["chunks"], details["unproven"]) == (6, 2, 1)
    assert meteor("b c d e", "b c d e").details["unproven"] == 0


def test_the_best_reference_counts_and_the_set_takes_the_mean():
    result = tg.evaluate(["a b c", "", "x"], [["c a", "a b c d"], "a", "y"], "meteor")["meteor"]
    assert result.segments == pytest.approx([formula(3, 1, 3, 4), 0, 0])
    assert result.score == pytest.approx(formula(3, 1, 3, 4) / 3)


def test_blocks_of_pairs_do_not_change_scores(monkeypatch):
    whole = tg.evaluate(HYPOTHESES, REFERENCES, "meteor")["meteor"].segments
    monkeypatch.setattr(alignment, "_CELLS_A_BLOCK", 10)
    assert list(tg.evaluate(HYPOTHESES, REFERENCES, "meteor")["meteor"].segments) == list(whole)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "lang", "counts"),
    [
        ("猫坐在垫子上", "猫躺在垫子上", None, (5, 2, 6, 6)),
        ("猫が座っている", "猫が寝ている", None, (5, 2, 7, 6)),
        ("고양이가 매트 위에 앉았다", "고양이가 매트 위에 누웠다", "ko", (3, 1, 4, 4)),
        ("die Katzen schlafen", "die Katze schlafen", "de", (3, 1, 3, 3)),
        ("красная машина", "красные машины", "ru", (2, 1, 2, 2)),
        # In English "gift" and "talent" are synonyms.
        ("das Gift", "das Talent", "de", (1, 1, 2, 2)),
    ],
)
def test_other_languages(hypothesis, reference, lang, counts):
    assert meteor(hypothesis, reference, lang=lang).score == pytest.approx(formula(*counts))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hypothesis", "reference", "matches", "chunks"),
    [
        ("a " * 2000, "a " * 2000, 2000, 1),
        ("x y z " * 666, "z " + "x y z " * 600, 1801, 1),
        ("x y p " * 666, "q x y " * 666, 1332, 666),
        ("dogs " * 2000, "dog " * 1000 + "x " + "dog " * 999, 1999, 2),
    ],
    ids=range(4),
)
def test_looping_text(hypothesis, reference, matches, chunks):
    details = meteor(hypothesis, reference).details
    assert (sum(details["matches"].values()), details["chunks"]) == (matches, chunks)


@pytest.mark.parametrize("limit", ["MAX_STEPS", "MAX_LINKS"])
def test_a_search_that_is_cut_short_is_counted_and_loses_no_match(monkeypatch, limit):
    generator = random.Random(1)
    hypothesis, reference = (generator.choices("xy", k=40) for _ in range(2))
    monkeypatch.setattr(fewest_chunks, limit, 100)
    details = meteor(hypothesis, reference).details
    assert details["unproven"] == 1
    most = sum(min(hypothesis.count(word), reference.count(word)) for word in "xy")
    assert details["matches"]["exact"] == most


@pytest.mark.parametrize(("spec", "limit"), [("meteor", 10_000), ("meteor:search=beam", 5_000)])
def test_longer_text_is_refused(spec, limit):
    with pytest.raises(tg.InputError, match=f"segment 2 .*has {limit + 1:,} tokens.*{limit:,}"):
        tg.evaluate(["a", "a " * (limit + 1)], ["a", "a"], spec)


@pytest.mark.parametrize("options", ["weights=[1,1]", "stemmer=klingon", "alpha=2", "beam=0"])
def test_bad_options(options):
    with pytest.raises(tg.InputError, match=options.partition("=")[0]):
        meteor("a", "a", f"meteor:{options}")


@pytest.mark.parametrize("spec", ["meteor", "meteor:variant=nltk"])
def test_the_explanation_adds_up_to_the_score(spec):
    scores = tg.evaluate(HYPOTHESES, REFERENCES, spec)[spec].segments
    for hypothesis, references, score in zip(HYPOTHESES, REFERENCES, scores, strict=True):
        facts = tg.explain(hypothesis, references, spec).to_dict()["facts"]
        pairs = [(ours[0], theirs[0]) for _, ours, theirs in facts["alignment"]]
        chunks = sum((i - 1, j - 1) not in pairs for i, j in pairs)
        lengths = facts["hypothesis_length"], facts["reference_length"]
        assert score == pytest.approx(len(pairs) and formula(len(pairs), chunks, *lengths))


def test_the_explanation_marks_each_word():
    shown = tg.explain("the dogs are big today", ["no", "the dog seems large"], "meteor").to_dict()
    hypothesis, reference = (text["marks"] for text in shown["texts"])
    assert hypothesis == ["match", "stem", "", "synonym", ""]
    assert reference == ["match", "stem", "missed", "synonym"]
    assert shown["facts"]["reference"] == 1


def test_the_command_and_pairwise(textgauge, tmp_path):
    (tmp_path / "out.txt").write_text("they purchase a large automobile\n")
    (tmp_path / "ref.txt").write_text("they buy a big car\n")
    status, output, _ = textgauge("score", "out.txt", "-r", "ref.txt", "-m", "meteor", "-fjson")
    assert (status, json.loads(output)["systems"]["out"]["meteor"]["score"]) == (0, 0.996)
    expected = [[meteor(a, b).score for b in HYPOTHESES[2:]] for a in HYPOTHESES]
    assert tg.pairwise(HYPOTHESES, HYPOTHESES[2:], "meteor") == pytest.approx(np.array(expected))
