import gc
import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES, awkward

FIRST = [own[0] for own in REFERENCES]
CHRF = [
    sacrebleu.sentence_chrf(h, [r]).score / 100 for h, r in zip(HYPOTHESES[:5], FIRST, strict=False)
]


def test_returns_the_segment_scores():
    scores = tg.Scorer("chrf")(HYPOTHESES[:5], FIRST[:5])
    assert type(scores) is np.ndarray
    assert scores == pytest.approx(CHRF)


@pytest.mark.parametrize("spec", ["bleu", "chrf++", "rougeL", "rouge2:variant=rouge-score"])
@given(pairs=st.lists(st.tuples(awkward, awkward), min_size=1, max_size=4))
def test_lists_score_as_other_containers_do(spec, pairs):
    scorer = tg.Scorer(spec, missing="skip")
    hypotheses, references = zip(*pairs, strict=True)
    expected = scorer(hypotheses, references)
    np.testing.assert_array_equal(scorer(list(hypotheses), list(references)), expected)


def test_each_segment_takes_its_own_script():
    chinese = "市政府今天宣布下月开通两条新的地铁线路。", "市政府今天宣布下个月将开通两条地铁线路。"
    english = "it's a long-term plan &amp; more.", "it's a short-term plan & more."
    scores = tg.Scorer("bleu")(*map(list, zip(chinese, chinese, english, strict=True)))
    expected = [
        sacrebleu.sentence_bleu(hypothesis, [reference], tokenize=name).score / 100
        for (hypothesis, reference), name in ((chinese, "zh"), (chinese, "zh"), (english, "13a"))
    ]
    assert scores == pytest.approx(expected)


def test_held_references():
    scorer = tg.Scorer("chrf", references=FIRST[:5])
    assert scorer(HYPOTHESES[:5]) == pytest.approx(CHRF)
    chosen = [3, 3, 0]
    assert scorer([HYPOTHESES[i] for i in chosen], indices=chosen) == pytest.approx(
        [CHRF[i] for i in chosen]
    )
    with pytest.raises(tg.InputError, match="2 hypotheses for the references of 5"):
        scorer(HYPOTHESES[:2])
    with pytest.raises(tg.InputError, match="from 0 to 4"):
        scorer(["a"], indices=[-1])


def test_slips_with_indices():
    scorer = tg.Scorer("chrf", references=["a cat", "a dog", ""])
    with pytest.raises(tg.InputError, match="4 hypotheses and 2 indices"):
        scorer(["a"] * 4, indices=[0, 1])
    with pytest.raises(tg.InputError, match="none in the call"):
        scorer(["a"], ["a cat"], indices=[0])
    with pytest.raises(tg.InputError, match="no reference for the segment with id '2'"):
        scorer(["a"], indices=[2])


def test_held_token_lists_are_not_taken_for_references_of_one_word():
    scorer = tg.Scorer("rougeL", references=[["the", "ferry", "leaves", "at", "dawn"]])
    with pytest.raises(tg.InputError, match="looks like one text's tokens"):
        scorer(["the ferry leaves late"])
    with pytest.warns(tg.ScoreWarning, match="Each reference is one word"):
        scorer(["the the the"])


def test_a_sample_that_lists_the_short_answers_does_not_stop_training():
    answers = ["red", "green", "blue"]
    scorer = tg.Scorer("chrf", [answers, ["dark red"]])
    expected = sacrebleu.sentence_chrf("red green blue", answers).score / 100
    assert scorer(["red green blue"], indices=[0]) == pytest.approx([expected])


@pytest.mark.parametrize("container", [list, tuple])
def test_warns_of_a_list_that_was_read_as_a_string(container):
    with pytest.warns(tg.ScoreWarning, match="spells a list") as caught:
        tg.Scorer("chrf")(container(["a cat"]), container(["['a cat', 'one cat']"]))
    assert caught[0].filename == __file__


def test_a_batch_with_no_rows_has_no_scores():
    assert tg.Scorer("chrf")([], []).shape == (0,)
    assert tg.Scorer("cider", REFERENCES)([], indices=np.array([], int)).shape == (0,)


def test_with_a_language_chinese_scores_as_in_the_whole_set():
    hypotheses = ["市政府开通地铁线路", "今天下雨了", "iPhone Pro Max 发布了"]
    references = ["市政府开通两条地铁线路", "今天下大雨", "iPhone Pro Max 已发布"]
    oracle = sacrebleu.BLEU(tokenize="zh", effective_order=True)
    expected = [
        oracle.sentence_score(h, [r]).score / 100
        for h, r in zip(hypotheses, references, strict=True)
    ]
    assert tg.Scorer("bleu", lang="zh")(hypotheses, references) == pytest.approx(expected)


def test_a_table_comes_from_the_held_references_and_stays_frozen():
    whole = tg.evaluate(HYPOTHESES, REFERENCES, "cider")["cider"].segments
    for scorer in (tg.Scorer("cider", REFERENCES), tg.Scorer(tg.fit_table("cider", REFERENCES))):
        assert pickle.loads(pickle.dumps(scorer))(
            HYPOTHESES[3:4], REFERENCES[3:4]
        ) == pytest.approx(whole[3:4])
    with pytest.raises(tg.InputError, match="references=all_references"):
        tg.Scorer("cider")


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a", "b"], ["a"], "2 hypotheses and 1 reference"),
        ("a", "a", "one string"),
        ("", "", "one string"),
        (np.array("a"), ["a"], "one string"),
        ([], ["a"], "hypotheses is empty"),
        (["a", None], ["a", "b"], r"hypotheses\[1\]"),
        (["a", "b"], ["a", " "], "index 1"),
        (["a"], None, "needs references"),
    ],
)
def test_bad_input(hypotheses, references, message):
    with pytest.raises(tg.InputError, match=message):
        tg.Scorer("bleu")(hypotheses, references)


def test_held_references_train_a_language_model_for_any_hypotheses():
    whole = tg.evaluate(HYPOTHESES, REFERENCES, "ngram-perplexity")["ngram-perplexity"].segments
    assert tg.Scorer("ngram-perplexity", REFERENCES)(HYPOTHESES[:2]) == pytest.approx(whole[:2])


def test_a_whole_set_metric_is_refused():
    with pytest.raises(tg.InputError, match=r"whole set.*distinct1:average=segment"):
        tg.Scorer("distinct1")


def test_threads_that_meet_new_characters_together():
    scorer = tg.Scorer("chrf")
    texts = ["".join(map(chr, range(start, start + 12))) for start in range(0x13000, 0x13300, 4)]
    with ThreadPoolExecutor(8) as pool:
        scores = list(pool.map(lambda h, r: scorer([h], [r])[0], texts, texts[1:]))
    assert scores == pytest.approx(
        [sacrebleu.sentence_chrf(texts[0], texts[1:2]).score / 100] * len(scores)
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_survives_fork_after_using_threads():
    scorer, many = tg.Scorer("chrf"), (HYPOTHESES[:5] * 1000, FIRST[:5] * 1000)
    scorer(*many)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(scorer, many).get(60) == pytest.approx(CHRF * 1000)


@pytest.mark.slow
def test_keeps_nothing_between_calls():
    scorer = tg.Scorer("bleu")

    def held_after(calls):
        for number in calls:
            scorer([f"word{number} a b"], [f"a b other{number}"])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = held_after(range(200))
        # Even one pointer a call would come to 24 kB.
        assert held_after(range(200, 3200)) - before < 10_000
    finally:
        tracemalloc.stop()
