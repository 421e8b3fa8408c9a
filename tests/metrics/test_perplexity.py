import json
import math
from functools import partial

import numpy as np
import pytest
import torch

import textgauge as tg
from tests.contract import Contract
from tests.models import seeded, tiny
from tests.results import result
from tests.texts import HYPOTHESES, SOURCES

pytestmark = pytest.mark.model
TEXTS = [
    "Quince jam",
    "The ferry leaves the harbour at dawn and returns to the island late in the evening.",
    "We planted beans behind the barn.",
]
close = partial(pytest.approx, rel=2e-5)


def ids_of(folder, text):
    return tiny.stock("AutoModelForCausalLM", folder)[1].encode(text, add_special_tokens=False)


def direct(folder, ids):
    network, tokenizer = tiny.stock("AutoModelForCausalLM", folder)
    logits = network(torch.tensor([[tokenizer.bos_token_id, *ids[:-1]]])).logits[0]
    return tiny.log_probabilities(logits, ids)


def direct_perplexities(folder, texts):
    return [math.exp(-direct(folder, ids_of(folder, text)).mean()) for text in texts]


class TestContract(Contract):
    specs = (False, True)
    tolerance = 1e-5

    @pytest.fixture
    def metric(self, spec):
        return tg.Perplexity(model=tiny.model("gpt2"), conditional=spec, window=32, stride=8)


@pytest.mark.parametrize("batch_tokens", [1, 100, 10_000])
@pytest.mark.parametrize("kind", ["gpt2", "granite"])
def test_equals_a_direct_log_softmax(kind, batch_tokens, monkeypatch):
    monkeypatch.setattr("textgauge.models.likelihood._CPU_LOGITS", 1)
    folder, texts = tiny.model(kind), [*HYPOTHESES[:-1], "猫 é"]
    values = [direct(folder, ids_of(folder, text)) for text in texts]
    found = result(tg.Perplexity(model=folder, batch_tokens=batch_tokens), texts)
    assert found.segments == close([math.exp(-own.mean()) for own in values])
    pooled = np.concatenate(values)
    assert found.score == close(math.exp(-pooled.mean()))
    size = len("".join(texts).encode())
    assert found.details["bits_per_byte"] == close(-pooled.sum() / math.log(2) / size)


@pytest.mark.parametrize("side", ["right", "left"])
def test_tokens_are_pooled_whatever_the_padding_side(side, monkeypatch):
    metric = tg.Perplexity(model=tiny.hub("distilbert/distilgpt2"))
    monkeypatch.setattr(metric.vocabulary().tokenizer, "padding_side", side)
    found = result(metric, TEXTS)
    assert found.segments == pytest.approx([6189.554757, 45.173298, 626.547721], rel=1e-3)
    assert found.score == pytest.approx(154.310104, rel=1e-3)
    assert found.segments == close(direct_perplexities(metric.model, TEXTS))


@pytest.mark.parametrize(("kind", "padding"), [("granite", -1), ("gpt2", 5000), ("gpt2", None)])
def test_a_padding_id_outside_the_vocabulary_does_no_harm(kind, padding, tmp_path):
    folder = tiny.copy(tiny.model(kind), tmp_path / kind)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"pad_token_id": padding}))
    found = result(tg.Perplexity(model=folder), TEXTS)
    assert found.segments == close(direct_perplexities(tiny.model(kind), TEXTS))


def test_a_text_past_a_real_model_s_window():
    text = "The council met again and talked about the harbour budget. " * 100
    name = tiny.hub("distilbert/distilgpt2")
    found = result(tg.Perplexity(model=name), [text])
    assert (found.details["tokens"], found.details["windowed"]) == (1101, 1)
    with pytest.raises(tg.InputError, match=r"at most 1,024 tokens.* has 1,101"):
        result(tg.Perplexity(model=name, long="error"), [text])


@pytest.mark.parametrize("stride", [1, 5, 16])
def test_the_window_slides(stride):
    folder = tiny.model("gpt2")
    ids = ids_of(folder, TEXTS[1])
    values = list(direct(folder, ids[:16]))
    while len(values) < len(ids):
        end = min(len(values) + stride, len(ids))
        values += list(direct(folder, ids[end - 16 : end])[len(values) - end :])
    found = result(tg.Perplexity(model=folder, window=16, stride=stride), TEXTS[1:2])
    assert found.score == close(math.exp(-np.mean(values)))


def test_truncation_scores_the_first_window():
    folder = tiny.model("gpt2")
    found = result(tg.Perplexity(model=folder, long="truncate"), [seeded.LONG])
    assert found.score == close(math.exp(-direct(folder, ids_of(folder, seeded.LONG)[:128]).mean()))
    assert found.details["truncated"] == 1
    assert found.details["bytes"] < len(seeded.LONG) * 0.8


@pytest.mark.parametrize(("separator", "text"), [("\n", "We planted"), (" ", " We planted")])
def test_the_source_is_read_and_not_scored(separator, text):
    name = tiny.hub("distilbert/distilgpt2")
    context, own = ids_of(name, SOURCES[2] + separator.strip(" ")), ids_of(name, text)
    metric = tg.Perplexity(model=name, conditional=True, separator=separator)
    found = result(metric, ["We planted", ""], sources=SOURCES[2:4])
    assert found.score == close(math.exp(-direct(name, context + own)[len(context) :].mean()))
    assert math.isnan(found.segments[1])
    assert "\n" not in found.signature


@pytest.mark.parametrize(
    ("ending", "separator"), [("\n", "\n"), ("", "\n\n"), ("", r"\n\n"), ("\n\n", "")]
)
def test_a_blank_line_before_the_hypothesis_is_not_scored(ending, separator):
    name = tiny.hub("distilbert/distilgpt2")
    whole, own = ids_of(name, "And then?\n\n" + TEXTS[1]), ids_of(name, TEXTS[1])
    spec = f'perplexity:model={name},conditional=true,separator="{separator}"'
    found = tg.evaluate([TEXTS[1]], None, spec, sources=["And then?" + ending])[spec]
    assert found.details["tokens"] == len(own)
    assert found.score == close(math.exp(-direct(name, whole)[-len(own) :].mean()))


def test_a_separator_is_never_ignored():
    with pytest.raises(tg.InputError, match="needs conditional=true"):
        tg.Perplexity(separator=" ")


def test_a_start_token_in_the_text_is_not_doubled():
    name, start = tiny.hub("distilbert/distilgpt2"), "<|endoftext|>"
    found = result(tg.Perplexity(model=name), [start + TEXTS[0]])
    assert found.segments == close(direct_perplexities(name, TEXTS[:1]))
    assert found.details["bytes"] == len(TEXTS[0])
    metric = tg.Perplexity(model=name, conditional=True, separator="")
    found = result(metric, [TEXTS[1]], sources=[start + "And then?\n"])
    whole, own = ids_of(name, "And then?\n" + TEXTS[1]), ids_of(name, TEXTS[1])
    assert found.score == close(math.exp(-direct(name, whole)[-len(own) :].mean()))


def test_truncation_does_not_drop_a_whole_hypothesis():
    metric = tg.Perplexity(model=tiny.model("gpt2"), conditional=True, long="truncate")
    with pytest.raises(tg.InputError, match=r"source of segment 2.* fills the window"):
        result(metric, ["the cats"] * 2, sources=["at dawn", seeded.LONG])


@pytest.mark.filterwarnings("ignore:.*lacks the script")
def test_the_bytes_of_a_character_are_shown_as_its_parts():
    metric = tg.Perplexity(model=tiny.hub("distilbert/distilgpt2"))
    facts = tg.explain("rain 비 \ufffd", None, metric).to_dict()["facts"]
    assert facts["tokens"][:4] == ["rain", "비(1/3)", "비(2/3)", "비(3/3)"]
    assert len(facts["tokens"]) == len(facts["log_probabilities"])


def test_a_masked_model_is_refused():
    with pytest.raises(tg.InputError, match="does not predict text from left to right"):
        result(tg.Perplexity(model=tiny.model("bert")), TEXTS)


def test_the_explanation_adds_up():
    metric = tg.Perplexity(model=tiny.model("gpt2"))
    facts = tg.explain(TEXTS[0], None, metric).to_dict()["facts"]
    assert math.exp(-np.mean(facts["log_probabilities"])) == close(result(metric, TEXTS[:1]).score)


def test_from_given_log_probabilities():
    found = tg.perplexity_of([[None, -1, -1, -1], np.array([-5.0]), []], ["abc", "猫", ""], base=2)
    assert found.score == close(2 ** (8 / 4))
    assert found.segments == pytest.approx([2, 32, math.nan], nan_ok=True)
    assert found.bits_per_byte == close(8 / 6)
    assert tg.perplexity_of(torch.full((2, 3), -1.0)).score == close(math.e)


@pytest.mark.parametrize("given", [[[0.5]], [[math.nan]], [["-1"]], [-1.0, -2.0], [[-1, None]], []])
def test_what_is_no_log_probability_is_refused(given):
    with pytest.raises(tg.InputError, match=r"logprobs\[0\]|0 lists"):
        tg.perplexity_of(given)


def test_the_command_takes_log_probabilities_from_a_file(textgauge, tmp_path):
    def score(*records):
        (tmp_path / "given.jsonl").write_text("\n".join(map(json.dumps, records)))
        return textgauge("score", "out.txt", "-m", "perplexity:logprobs=given.jsonl", "-f", "json")

    (tmp_path / "out.txt").write_text("one two\nthree\n")
    first, second = {"text": "three", "logprobs": [-4]}, {"text": "one two", "logprobs": [-1, -1]}
    [found] = json.loads(score(first, second)[1])["systems"]["out"].values()
    assert found["score"] == close(math.exp(2))
    assert "model" not in found["signature"]
    assert "no line for segment 1" in score(first)[2]
    assert "Line 3 of given.jsonl repeats" in score(first, second, first | {"logprobs": [-1]})[2]
    assert "Line 1 of given.jsonl is not like" in score([1])[2]


def test_log_probabilities_may_be_numpy_scalars():
    values = [np.float32(-1), np.float16(-3)]
    assert tg.perplexity_of([values], base=np.float32(2)).score == pytest.approx(4)
    with pytest.raises(tg.InputError, match="such as 2 or 10"):
        tg.perplexity_of([values], base="2")


def test_a_log_probability_too_large_for_a_float():
    assert tg.perplexity_of([[-(10**400)]]).score == math.inf
