"""BARTScore and PRISM, against transformers' own forward pass on one unpadded pair."""

import math
from functools import partial

import numpy as np
import pytest
import torch
import transformers

import textgauge as tg
from tests.contract import Contract
from tests.models import seeded, tiny
from tests.results import result
from tests.texts import HYPOTHESES, SOURCES

pytestmark = pytest.mark.model
REFERENCES = [text.lower() for text in SOURCES[::-1]]
close = partial(pytest.approx, abs=2e-5)


def token_scores(folder, given, scored, **truncation):
    network, tokenizer = tiny.stock("AutoModelForSeq2SeqLM", folder)
    ids = tokenizer(given, return_tensors="pt", **truncation).input_ids
    labels = tokenizer(text_target=scored, return_tensors="pt", **truncation).input_ids
    return tiny.log_probabilities(network(ids, labels=labels).logits[0], labels[0]), labels[0]


def direct(given, scored, kind="bart", **truncation):
    folder = tiny.model(kind) if "/" not in kind else kind
    pairs = zip(given, scored, strict=True)
    return np.array([token_scores(folder, *pair, **truncation)[0].mean() for pair in pairs])


def bartscore(kind="bart", **options):
    return tg.BARTScore(model=tiny.model(kind), **options)


class TestContract(Contract):
    specs = ("f", "faithfulness", "prism")
    tolerance = 1e-5

    @pytest.fixture
    def metric(self, spec):
        if spec == "prism":
            return tg.PRISM(model=tiny.model("m2m_100"), language="en", source_language="de")
        return bartscore(direction=spec, idf=spec == "f", prompt="So")


@pytest.mark.parametrize("kind", ["bart", "t5", "marian", "pegasus"])
def test_the_four_directions(kind):
    hypotheses = [*HYPOTHESES[:-2], "", "a"]
    precision, recall = direct(REFERENCES, hypotheses, kind), direct(hypotheses, REFERENCES, kind)
    both = result(bartscore(kind), hypotheses, REFERENCES, SOURCES)
    assert both.segments == close((precision + recall) / 2)
    assert [both.details["precision"], both.details["recall"]] == close(
        [precision.mean(), recall.mean()]
    )
    for direction, expected in (("precision", precision), ("recall", recall)):
        metric = bartscore(kind, direction=direction)
        assert result(metric, hypotheses, REFERENCES).segments == close(expected)
    alone = result(bartscore(kind), hypotheses, sources=SOURCES)
    assert alone.segments == close(direct(SOURCES, hypotheses, kind))
    assert "direction:faithfulness" in alone.signature


def test_a_real_model():
    name = tiny.hub("google-t5/t5-small")
    scores = result(tg.BARTScore(model=name), HYPOTHESES[:3], sources=SOURCES[:3]).segments
    assert scores == close(direct(SOURCES[:3], HYPOTHESES[:3], name))


def test_white_space_around_a_text_is_not_scored(tmp_path):
    # BART's own kind of tokenizer, which keeps white space.
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny.hub("FacebookAI/roberta-base"))
    config = transformers.BartConfig(vocab_size=len(tokenizer), **tiny.SEQ2SEQ)
    network = transformers.AutoModelForSeq2SeqLM.from_config(config)
    shapes = {name: tensor.shape for name, tensor in network.named_parameters()}
    network.load_state_dict(seeded.weights(shapes), strict=False)
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    metric = tg.BARTScore(model=tmp_path, direction="precision")
    found = result(metric, [" We planted", "We planted\n"], ["Beans\r\n", " Beans"])
    assert found.segments == close(direct(["Beans"] * 2, ["We planted"] * 2, str(tmp_path)))


def test_references_are_combined_after_f_is_formed():
    own = [HYPOTHESES[0]] * 6
    each = (direct(own, REFERENCES) + direct(REFERENCES, own)) / 2
    assert result(bartscore(), own[:1], [REFERENCES]).score == close(each.mean())
    assert result(bartscore(aggregate="max"), own[:1], [REFERENCES]).score == close(each.max())


def test_prompts_on_either_side_and_their_ensemble():
    def scores(**options):
        return result(bartscore(**options), HYPOTHESES, sources=SOURCES).segments

    before = [direct(SOURCES, [f"{p}, {text}" for text in HYPOTHESES]) for p in ("In short", "So")]
    assert scores(prompt="In short") == close(before[0])
    assert scores(prompt=["In short,", "So"]) == close(np.mean(before, axis=0))
    after = direct([f"{text} In short," for text in SOURCES], HYPOTHESES)
    assert scores(prompt="In short", prompt_side="source") == close(after)


def test_a_context_is_encoded_and_projected_once_for_all_systems_and_prompts(monkeypatch):
    from textgauge.models import likelihood
    from textgauge.models.layers import Projection

    metric = bartscore(prompt=["So", "Then"], batch_tokens=200)
    network = likelihood.load_seq2seq(metric.checkpoint, metric.placement(), None, None).model.model
    rows = {network.encoder.layers[0].fc1: 0, network.decoder.layers[0].encoder_attn.k_proj: 0}
    multiply = Projection.multiply

    def counting(layer, inputs):
        if layer in rows:
            rows[layer] += len(inputs)
        return multiply(layer, inputs)

    monkeypatch.setattr(Projection, "multiply", counting)
    tg.evaluate_systems({"a": HYPOTHESES, "b": REFERENCES}, None, metric, SOURCES)
    assert list(rows.values()) == [len(SOURCES)] * 2


def test_idf_weights():
    folder = tiny.model("bart")
    documents = [set(token_scores(folder, "", text)[1].tolist()) for text in REFERENCES]
    values, ids = token_scores(folder, REFERENCES[0], HYPOTHESES[0])
    weights = [math.log(7 / (1 + sum(token in own for own in documents))) for token in ids.tolist()]
    found = result(bartscore(idf=True, direction="precision"), HYPOTHESES, REFERENCES)
    assert found.segments[0] == close(np.average(values, weights=weights))


def test_truncation_is_the_original_tool_s_and_is_counted():
    metric = bartscore(long="truncate")
    with pytest.warns(tg.ScoreWarning, match="truncated 3 segments"):
        found = result(metric, seeded.HYPOTHESES[-4:], sources=seeded.SOURCES[-4:])
    cut = {"truncation": True, "max_length": tiny.WINDOW}
    assert found.segments == close(direct(seeded.SOURCES[-4:], seeded.HYPOTHESES[-4:], **cut))
    assert found.details["truncated"] == 3


def test_a_long_source_is_attended_to_whole():
    network, tokenizer = tiny.stock("AutoModelForSeq2SeqLM", tiny.model("bart"))
    halves = "the cats read " * 30, "at dawn it " * 30
    states = [network.get_encoder()(torch.tensor([tokenizer.encode(half)]))[0] for half in halves]
    labels = torch.tensor([tokenizer.encode("the harbour")])
    logits = network(encoder_outputs=(torch.cat(states, 1),), labels=labels).logits[0]
    found = result(bartscore(), ["the harbour", "it"], sources=["".join(halves), "cats"])
    assert found.segments[0] == close(tiny.log_probabilities(logits, labels[0]).mean())
    assert found.details["windowed"] == 1


def test_every_token_of_a_long_target_is_scored_once():
    metric = bartscore(direction="precision")
    [target] = tg.explain(seeded.LONG, ["cats"], metric).to_dict()["facts"]["targets"]
    tokenizer = tiny.stock("AutoModelForSeq2SeqLM", tiny.model("bart"))[1]
    assert len(target["log_probabilities"]) == len(tokenizer.encode(seeded.LONG)) > tiny.WINDOW
    head = token_scores(metric.model, "cats", seeded.LONG, truncation=True, max_length=128)[0]
    assert target["log_probabilities"][:127] == close(head[:127])


def test_a_weights_file_replaces_the_model_s_own(tmp_path):
    network = type(tiny.stock("AutoModelForSeq2SeqLM", tiny.model("bart"))[0])
    tuned = network.from_pretrained(tiny.model("bart")).requires_grad_(False)
    tuned.model.decoder.layers[0].fc1.weight.mul_(2)
    folder = tiny.copy(tiny.model("bart"), tmp_path / "tuned")
    tuned.save_pretrained(folder)
    torch.save(tuned.state_dict(), tmp_path / "bart.pth")
    usual = result(bartscore(), HYPOTHESES, sources=SOURCES)
    found = result(bartscore(weights=tmp_path / "bart.pth"), HYPOTHESES, sources=SOURCES)
    assert found.segments == close(direct(SOURCES, HYPOTHESES, str(folder)))
    assert found.score != close(usual.score)
    assert found.signature != usual.signature
    torch.save({"other": torch.zeros(1)}, tmp_path / "bart.pth")
    with pytest.raises(tg.InputError, match=r"bart.pth lacks \d+ of the tensors"):
        result(bartscore(weights=tmp_path / "bart.pth"), HYPOTHESES, sources=SOURCES)


def test_a_missing_source_is_named():
    with pytest.raises(tg.InputError, match=r"source of segment 2 \(index 1\)"):
        result(bartscore(), ["a", "b"], sources=["c", None])
    with pytest.raises(tg.InputError, match="needs the source texts"):
        result(bartscore(direction="faithfulness"), ["a"], ["b"])


def test_the_explanation_adds_up():
    metric = tg.fit_table(bartscore(idf=True, prompt=["So", "Then"]), REFERENCES)
    targets = tg.explain(HYPOTHESES[0], REFERENCES[:2], metric).to_dict()["facts"]["targets"]
    each = [np.dot(target["log_probabilities"], target["weights"]) for target in targets]
    assert len(each) == 8
    assert np.mean(each) == close(result(metric, HYPOTHESES[:1], [REFERENCES[:2]]).score)


def forced(folder, given, scored, tags):
    """The decoder is given its start and the language tag, and is scored on the rest."""
    network, tokenizer = tiny.stock("AutoModelForSeq2SeqLM", folder)
    tokenizer.src_lang, tokenizer.tgt_lang = tags
    scores = []
    for pair in zip(given, scored, strict=True):
        values = token_scores(folder, *pair)[0]
        # mBART's tag ends the labels, from where it is moved to the decoder's start.
        scores.append((values[:-1] if network.config.model_type == "mbart" else values[1:]).mean())
    return np.array(scores)


def check_prism(folder, english, german):
    metric, hypotheses = tg.PRISM(model=folder, source_language="de"), HYPOTHESES[:-1]
    sides = hypotheses, REFERENCES[:-1]
    both = [forced(folder, *pair, (english, english)) for pair in (sides, sides[::-1])]
    assert result(metric, *sides, lang="en").segments == close(np.mean(both, axis=0))
    expected = forced(folder, SOURCES[:-1], hypotheses, (german, english))
    assert result(metric, hypotheses, None, SOURCES[:-1], "en").segments == close(expected)


@pytest.mark.parametrize(
    ("kind", "tags"),
    [("m2m_100", ("en", "de")), ("mbart", ("en_XX", "de_DE")), ("nllb", ("eng_Latn", "deu_Latn"))],
)
def test_prism(kind, tags):
    check_prism(tiny.model(kind), *tags)


@tiny.if_downloaded("facebook/m2m100_418M")
def test_prism_with_its_default_model():
    check_prism("facebook/m2m100_418M", "en", "de")


def test_prism_is_named_for_its_model():
    report = tg.evaluate(["a"], ["b"], tg.PRISM(model=tiny.model("nllb")), lang="ko")
    assert report["prism-nllb"].signature.startswith("prism-nllb|")


@pytest.mark.parametrize(
    ("kind", "lang", "references", "message"),
    [
        ("m2m_100", None, ["b"], "language of the hypotheses: pass lang"),
        ("m2m_100", "en", None, "source_language"),
        ("nllb", "zh", ["b"], "several tags for zh: .*zho_Hans, zho_Hant"),
        ("mbart", "sw", ["b"], "Unknown language of this model 'sw'"),
        ("bart", "en", ["b"], "no language tags"),
    ],
)
def test_prism_must_know_its_languages(kind, lang, references, message):
    with pytest.raises(tg.InputError, match=message):
        result(tg.PRISM(model=tiny.model(kind)), ["a"], references, ["c"], lang)
