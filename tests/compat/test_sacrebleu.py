import pytest
import sacrebleu

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES, streams
from textgauge.compat import sacrebleu as adapter

STREAMS = streams(REFERENCES)


@pytest.mark.parametrize("resamples", [1, 200])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("BLEU", {}),
        ("BLEU", {"trg_lang": "zh", "max_ngram_order": 2, "lowercase": True}),
        ("BLEU", {"tokenize": "intl", "smooth_method": "floor", "smooth_value": 0.3}),
        ("CHRF", {"word_order": 2, "beta": 3}),
        ("TER", {}),
        ("TER", {"normalized": True, "case_sensitive": True}),
    ],
)
def test_classes_print_what_sacrebleu_prints(name, options, resamples):
    def printed(module):
        metric = getattr(module.metrics, name)(references=STREAMS, **options)
        score = metric.corpus_score(HYPOTHESES, None, n_bootstrap=resamples)
        signature = metric.get_signature()
        forms = [str(score), signature.format(short=True), score.format(3, score_only=True)]
        forms += [score.format(1, signature=str(signature), is_json=json) for json in (False, True)]
        return forms, {k: v for k, v in vars(score).items() if not k.startswith("_")}

    (ours, our_fields), (theirs, their_fields) = printed(adapter), printed(sacrebleu)
    assert ours == theirs
    assert our_fields == {name: pytest.approx(value) for name, value in their_fields.items()}


@pytest.mark.parametrize(
    ("name", "more"), [("bleu", ("add-k",)), ("chrf", (4, 1, 2, False)), ("ter", (False, True))]
)
def test_functions(name, more):
    for level, texts in (
        ("corpus", (HYPOTHESES, STREAMS)),
        ("sentence", (HYPOTHESES[0], REFERENCES[0])),
    ):
        ours, theirs = (getattr(m, f"{level}_{name}")(*texts, *more) for m in (adapter, sacrebleu))
        assert str(ours) == str(theirs)


def test_bleu_from_counts_and_from_raw_text():
    counts = [9, 7, 5, 0], [10, 8, 6, 4], 10, 12, "floor"
    assert str(adapter.BLEU.compute_bleu(*counts)) == str(sacrebleu.BLEU.compute_bleu(*counts))
    texts = HYPOTHESES, STREAMS
    assert str(adapter.raw_corpus_bleu(*texts)) == str(sacrebleu.raw_corpus_bleu(*texts))


@pytest.mark.parametrize(
    ("references", "message"),
    [
        (REFERENCES, r"pass list\(zip"),
        ([STREAMS[0][:2]], "6 hypotheses, and reference stream 0 has 2"),
        (STREAMS[0], r"references\[0\]"),
        ([], "stream 0 has 0"),
    ],
)
def test_references_of_another_shape_raise(references, message):
    with pytest.raises(tg.InputError, match=message):
        adapter.corpus_bleu(HYPOTHESES, references)


def test_chinese_under_13a_keeps_its_number_with_a_warning():
    texts = ["今天下雨了, 明天下雪, 后天晴"], [["今天下雨, 明天下雪, 后天晴"]]
    with pytest.warns(tg.ScoreWarning, match="tokenize='zh'"):
        score = adapter.corpus_bleu(*texts).score
    assert 0 < score == pytest.approx(sacrebleu.corpus_bleu(*texts).score)


def test_named_defaults_and_an_empty_list_of_held_references():
    def score(module):
        kind = module.CHRF
        metric = kind(kind.CHAR_ORDER, kind.WORD_ORDER, kind.BETA, references=[])
        return metric.corpus_score(["the ferry leaves"], [["the ferry left"]]).score

    assert score(adapter) == pytest.approx(score(sacrebleu))
