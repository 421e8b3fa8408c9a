"""BERTScore against bert-score under transformers 4, as scripts/record_models.py recorded it."""

import json
import re
from functools import partial

import numpy as np
import pytest

import textgauge as tg
from tests import texts
from tests.contract import Contract
from tests.models import tiny
from tests.models.seeded import HYPOTHESES, REFERENCES
from tests.results import result
from textgauge.corpus import Corpus
from textgauge.metrics.bertscore import defaults
from textgauge.models.embed import Embedder
from textgauge.scoring.prepare import prepare, survey

pytestmark = pytest.mark.model
close = partial(pytest.approx, abs=1e-5)


def bertscore(**options):
    return tg.BERTScore(model=tiny.model("bert"), layer=1, **options)


def roberta(**options):
    return tg.BERTScore(model=tiny.hub("FacebookAI/roberta-base"), **options)


class TestContract(Contract):
    specs = (False, True)
    tolerance = 1e-5

    @pytest.fixture
    def metric(self, spec):
        return bertscore(idf=spec, window=32)


@pytest.mark.parametrize("spec", tiny.RECORDED["bertscore"])
def test_equals_bert_score(spec):
    recorded = tiny.RECORDED["bertscore"][spec]
    options = dict(item.split("=") for item in spec.split(","))
    several = [[own, REFERENCES[row - 1]] for row, own in enumerate(REFERENCES)]
    references = several if recorded["several"] else REFERENCES
    tiny.hub(options["model"])
    found = result(tg.BERTScore(**options), HYPOTHESES, references)
    precision, recall, f = values = np.array(recorded["values"])
    if "t5" in spec:
        # bert-score knows an empty text by its two special tokens, and T5 has one.
        values[:, HYPOTHESES.index("")] = 0
    assert found.segments == close(f)
    assert found.details["precision"] == close(np.mean(precision))
    assert found.details["recall"] == close(np.mean(recall))


def test_roberta_keeps_its_leading_space_and_an_empty_text_scores_0():
    pair = ["Ferries leave at dawn", ""], ["At dawn the ferries depart"] * 2
    assert result(roberta(), *pair).segments == close([0.895827, 0])
    assert result(roberta(prefix_space=False), *pair).segments == close([0.946556, 0])


def test_pairs_stay_aligned_when_lengths_differ():
    hypotheses, references = texts.unzip(
        [
            ("the night ferry finally left the busy harbour after a long delay", "the ferry left"),
            ("cats purr", "cats purr"),
            ("we planted beans behind the barn", "we planted peas behind the old barn last spring"),
        ]
    )
    found = result(roberta(prefix_space=False), hypotheses, references)
    assert found.segments == close([0.89687, 1.0, 0.956649])


def test_texts_that_differ_only_past_the_window():
    start = "The council met again and talked about the harbour budget. " * 50
    pair = [start + "The plan was approved by everyone."], [start + "Wolves ate eleven bicycles."]
    assert 0.9 < result(roberta(), *pair).score < 0.9999
    with pytest.warns(tg.ScoreWarning, match="truncated 1 segment"):
        cut = result(roberta(long="truncate"), *pair)
    assert (cut.score, cut.details["truncated"]) == (close(1), 1)


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(tg.InputError, match=r"segment 2 .* 16,385 tokens.* at most 16,384"):
        result(bertscore(), ["a", "the " * 16_385], ["a", "b"])


def test_idf_needs_more_than_one_text():
    with pytest.raises(tg.InputError, match=r"idf weights that are all zero.*table="):
        result(roberta(idf=True), ["Ferries leave at dawn"], ["Ferries leave at dawn"])


def test_an_english_model_on_chinese_is_pointed_out():
    with pytest.warns(
        tg.ScoreWarning, match="English model on Chinese text.*no baseline rescaling"
    ):
        result(roberta(), ["今天股市大幅下跌"], ["小猫在沙发上睡觉"])
    assert not tg.evaluate(["The café’s “open”"], ["naïve 😀 cafés"], roberta()).warnings


@pytest.mark.parametrize(
    ("text", "lang", "model", "layer"),
    [
        (texts.SOURCES[0], None, "roberta-large", 17),
        ("Les ferries", "en-GB", "roberta-large", 17),
        ("cats purr", None, "roberta-large", 17),
        ("It’s “fine” — cats purr 😀", None, "roberta-large", 17),
        ("Der Hund bellt", None, "bert-base-multilingual-cased", 9),
        ("小猫在沙发上睡觉", None, "bert-base-chinese", 8),
        ("오늘 주가가 크게 떨어졌다", None, "bert-base-multilingual-cased", 9),
        ("ខ្ញុំចូលចិត្តអានសៀវភៅ", None, "xlm-roberta-base", 9),
        ("መጽሐፍ ማንበብ እወዳለሁ", None, "xlm-roberta-base", 9),
        ("2027", "sin_Sinh", "xlm-roberta-base", 9),
        ("猫はソファで寝ています", None, "bert-base-multilingual-cased", 9),
        ("Die Fähre legt in der Frühe an der Insel an", None, "bert-base-multilingual-cased", 9),
        ("Kedi uyuyor", "tr", "bert-base-turkish-cased", 10),
    ],
)
def test_the_default_model_suits_the_language(text, lang, model, layer):
    parts = [Corpus.of({"system": [text]}, [text])]
    chosen = prepare({"": tg.BERTScore()}, parts, survey(parts, lang))[""]
    assert (defaults.short_name(chosen.model), chosen.layer) == (model, layer)


def test_layers_and_baselines_are_never_guessed():
    for options, message in [
        ({}, "no standard layer"),
        ({"layer": 3}, "has 2 layers"),
        ({"layer": 1, "rescale": True}, "No baseline is published"),
    ]:
        with pytest.raises(tg.InputError, match=message):
            result(tg.BERTScore(model=tiny.model("bert"), **options), ["a"], ["b"])


def test_a_given_baseline_and_another_measure():
    recall = result(bertscore(), HYPOTHESES, REFERENCES).details["recall"]
    metric = bertscore(measure="recall", baseline=[0.1, 0.5, 0.2])
    assert result(metric, HYPOTHESES, REFERENCES).score == close(2 * recall - 1)


@pytest.mark.parametrize("block_size", [1, 2**27])
def test_pairwise_embeds_each_text_once(block_size, monkeypatch):
    candidates = [*texts.SOURCES, "", texts.SOURCES[0]]
    expected = [
        result(bertscore(keep_blank=True), [text] * 8, candidates).segments for text in candidates
    ]
    monkeypatch.setattr("textgauge.models.embed.BLOCK_SIZE", block_size)
    embedded, encode = [], Embedder._encode
    monkeypatch.setattr(Embedder, "_encode", lambda s, w: embedded.extend(w) or encode(s, w))
    assert tg.pairwise(candidates, candidates, bertscore()) == close(np.nan_to_num(expected))
    assert len(embedded) == len(texts.SOURCES)


def test_a_table_is_saved_by_the_command_and_given_back(textgauge, tmp_path):
    (tmp_path / "ref.txt").write_text("\n".join(texts.SOURCES) + "\n")
    spec = f"bertscore:model={tiny.model('bert')},layer=1,idf=true"
    assert textgauge("table", spec, "-r", "ref.txt", "-o", "idf.json")[0] == 0
    whole = result(bertscore(idf=True), texts.HYPOTHESES, texts.SOURCES)
    one = result(bertscore(table="idf.json"), texts.HYPOTHESES[:1], texts.SOURCES[:1])
    assert (one.score, one.signature) == (close(whole.segments[0]), whole.signature)
    with pytest.raises(tg.InputError, match="another vocabulary"):
        result(roberta(table="idf.json"), ["a"], ["b"])
    saved = json.loads((tmp_path / "idf.json").read_text())
    for damaged in (saved | {"version": 2}, saved | {"documents": 1}, [1]):
        (tmp_path / "idf.json").write_text(json.dumps(damaged))
        with pytest.raises(tg.InputError, match="not version 1 of a table"):
            bertscore(table="idf.json")


def test_the_explanation_adds_up():
    metric = tg.fit_table(bertscore(idf=True), texts.SOURCES)
    facts = tg.explain(HYPOTHESES[0], REFERENCES[:3], metric).to_dict()["facts"]
    precision, recall = (
        sum(match["cosine"] * match["weight"] for match in facts[side])
        for side in ("precision_matches", "recall_matches")
    )
    score = result(metric, HYPOTHESES[:1], [REFERENCES[:3]]).score
    assert 2 * precision * recall / (precision + recall) == close(score)


def test_a_file_that_is_absent_is_not_scored_as_text(textgauge):
    status, _, message = textgauge("score", "outputs/hyp.txt", "-r", "ref.txt", "-m", "bertscore")
    assert status == 2
    assert re.search(r"Cannot read (outputs/hyp|ref)\.txt", message)


def test_int8_stays_close_and_is_signed():
    exact, rough = (
        tg.evaluate(texts.HYPOTHESES, texts.REFERENCES, roberta(dtype=dtype))["bertscore"]
        for dtype in ("float32", "int8")
    )
    assert rough.segments == pytest.approx(exact.segments, abs=0.02)
    assert rough.score != exact.score
    assert "dtype:int8" in rough.signature
