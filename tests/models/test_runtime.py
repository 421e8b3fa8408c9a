"""Loading and batching."""

import json
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import huggingface_hub
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import textgauge as tg
from tests.models import tiny
from tests.results import result
from tests.texts import HYPOTHESES, SOURCES
from textgauge.metrics.bertscore import defaults
from textgauge.metrics.matching import MULTILINGUAL
from textgauge.models.batching import Batcher
from textgauge.models.likelihood import load_causal
from textgauge.models.loading import Network

pytestmark = pytest.mark.model
CPU = torch.device("cpu")


def perplexity(folder=None, **options):
    return result(tg.Perplexity(model=folder or tiny.model("gpt2"), **options), HYPOTHESES)


def python(code, **environment):
    line = [sys.executable, "-c", code]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)


def test_batches_are_distinct_sorted_and_within_the_budget():
    items, batches = [(0,) * (n * 7 % 23) for n in range(60)], []
    found = Batcher(CPU, 40).map(lambda batch: batches.append(batch) or map(len, batch), items)
    assert found == list(map(len, items))
    assert [len(item) for batch in batches for item in batch] == list(range(22, -1, -1))
    assert all(len(batch) * len(batch[0]) <= 40 for batch in batches)


@pytest.mark.parametrize(
    "exhaust",
    [
        lambda: torch.empty(2**60, dtype=torch.uint8),
        Mock(side_effect=torch.OutOfMemoryError),
        Mock(side_effect=RuntimeError("MPS backend out of memory")),
    ],
    ids=["cpu", "cuda", "mps"],
)
def test_a_batch_is_halved_when_memory_runs_out(exhaust):
    metric, room, refused = tg.Perplexity(model=tiny.model("gpt2")), 70, []
    expected = perplexity().segments

    def limit(module, inputs):
        if inputs[0].numel() > room:
            refused.append(inputs[0].numel())
            exhaust()

    model = load_causal(metric.checkpoint, metric.placement()).model
    with model.get_input_embeddings().register_forward_pre_hook(limit):
        assert perplexity().segments == pytest.approx(expected, rel=1e-5)
        assert refused
        room = 10
        with pytest.raises(tg.InputError, match=r"ran out of memory on a single text of \d+"):
            perplexity()


def test_fewer_vectors_are_held_when_memory_runs_out(monkeypatch):
    metric = tg.BERTScore(model=tiny.model("bert"), layer=2)
    expected, join, refused = result(metric, HYPOTHESES, SOURCES).segments, torch.cat, []

    def limited(tensors, *others, **options):
        if len(tensors) > most:
            refused.append(len(tensors))
            raise torch.OutOfMemoryError("CUDA")
        return join(tensors, *others, **options)

    most = 4
    monkeypatch.setattr(torch, "cat", limited)
    assert result(metric, HYPOTHESES, SOURCES).segments == pytest.approx(expected, abs=1e-6)
    assert refused
    most = 0
    with pytest.raises(tg.InputError, match="ran out of memory"):
        result(metric, HYPOTHESES, SOURCES)


def test_earlier_models_make_way_for_one_that_does_not_fit(tmp_path, monkeypatch):
    loaded, ready = weakref.WeakSet(), Network.ready

    def with_room_for_one(model, *others):
        if loaded:
            raise torch.OutOfMemoryError("CUDA out of memory")
        loaded.add(model)
        return ready(model, *others)

    monkeypatch.setattr(Network, "ready", with_room_for_one)
    first, second, third = (tiny.copy(tiny.model("gpt2"), tmp_path / name) for name in "abc")
    assert perplexity(first).score == perplexity(second).score
    [in_use] = loaded
    with pytest.raises(tg.InputError, match=r"out of memory\. Set dtype=float16"):
        perplexity(third)
    assert in_use in loaded


def test_other_failures_are_not_taken_for_memory():
    with pytest.raises(RuntimeError, match="size"):
        Batcher(CPU, 8).map(lambda batch: torch.ones(2) @ torch.ones(3), ["a", "b"])


def test_a_model_loads_once_and_again_when_its_folder_changes(tmp_path, monkeypatch):
    folder = tiny.copy(tiny.model("gpt2"), tmp_path / "gpt2")
    first = perplexity(folder)
    with monkeypatch.context() as patch:
        patch.delattr("textgauge.models.loading.load_pretrained")
        assert perplexity(folder).score == first.score
    assert first.signature == perplexity().signature
    tensors = {key: 2 * t for key, t in load_file(folder / "model.safetensors").items()}
    save_file(tensors, folder / "next")
    (folder / "next").replace(folder / "model.safetensors")
    assert perplexity(folder).score != first.score
    assert perplexity(folder).signature != first.signature


def test_a_hub_model_s_commit_is_in_the_signature():
    name = tiny.hub("distilbert/distilgpt2")
    commit = huggingface_hub.model_info(name).sha
    assert f"|model:{name}|revision:{commit[:12]}|" in tg.Perplexity(model=name).signature()


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_checkpoint_cannot_run_code(tmp_path):
    folder, trace = tiny.copy(tiny.model("gpt2"), tmp_path / "model"), tmp_path / "ran"
    (folder / "model.safetensors").unlink()
    torch.save({"weight": Payload(trace)}, folder / "pytorch_model.bin")
    with pytest.raises(tg.InputError, match="could run code"):
        perplexity(folder)
    metric = tg.BARTScore(model=tiny.model("bart"), weights=folder / "pytorch_model.bin")
    with pytest.raises(tg.InputError, match="could run code"):
        result(metric, ["a"], ["b"])
    (folder / "own.py").write_text(f"import os; os.mkdir({str(trace)!r})")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(tg.InputError, match="no code of its own"):
        perplexity(folder)
    assert not trace.exists()


def test_a_damaged_checkpoint_is_refused(tmp_path):
    folder = tiny.copy(tiny.model("gpt2"), tmp_path / "model")
    tensors = load_file(tiny.model("gpt2") + "/model.safetensors")
    del tensors["transformer.h.1.mlp.c_fc.weight"]
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(tg.InputError, match=r"lacks 1 of the tensors.*c_fc"):
        perplexity(folder)
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(tg.InputError, match="Cannot load model"):
        perplexity(folder)
    bare = tiny.copy(tiny.model("gpt2"), tmp_path / "bare")
    for file in (*bare.glob("tokenizer*"), bare / "vocab.txt"):
        file.unlink()
    with pytest.raises(tg.InputError, match="tokenizer"):
        perplexity(bare)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folder": "./absent"}, "not a folder"),
        ({"device": "abacus"}, "device 'abacus' cannot be used"),
        ({"device": "cuda:99"}, "device 'cuda:99' cannot be used"),
        ({"device": "meta"}, "device 'meta' cannot be used"),
        ({"window": 129}, "reads at most 128"),
        ({"stride": 129}, "cannot exceed the window"),
        ({"revision": "main"}, "has no revisions"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(tg.InputError, match=message):
        perplexity(**options)


def test_offline_a_fetched_model_works_and_another_names_the_fix(textgauge):
    name = tiny.hub("distilbert/distilbert-base-uncased")
    assert textgauge("fetch", "-m", f"moverscore:model={name}", "bleu") == (
        0, f"moverscore:model={name}: ready\nbleu: ready\n", "",
    )  # fmt: skip
    code = (
        "from textgauge.cli.main import run\n"
        "specs = 'moverscore', 'bleurt:model=no/such'\n"
        "print([run(['fetch', '--lang=en', '-m', spec]) for spec in specs])"
    )
    done = python(code, HF_HUB_OFFLINE="1")
    assert done.stdout.endswith("[0, 2]\n")
    assert "`hf download no/such`" in done.stderr


@pytest.mark.parametrize(
    ("lang", "models"),
    [
        (["--lang", "ko"], [MULTILINGUAL]),
        ([], [defaults.MODELS["en"], defaults.MODELS["zh"], MULTILINGUAL]),
    ],
)
def test_fetch_takes_every_model_that_the_language_leaves_open(
    textgauge, monkeypatch, lang, models
):
    asked = []
    monkeypatch.setattr("textgauge.models.checkpoints._download", lambda m, *_: asked.append(m))
    assert textgauge("fetch", "-m", "bertscore", *lang)[0] == 0
    assert asked == models


def test_without_the_extra_only_scoring_fails():
    code = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub", "ot", "yaml"]))
import textgauge as tg
from textgauge.cli.main import run
for name in "perplexity bartscore bertscore moverscore bleurt comet prism".split():
    assert run(["metrics", name]) == 0
assert run(["metrics"]) == 0 and tg.perplexity_of([[0]]).score == 1
tg.evaluate(["a"], None, tg.Perplexity(model={tiny.model("gpt2")!r}))
"""
    assert python(code).stderr.endswith("pip install 'textgauge[models]'\n")


def test_a_training_loop_and_the_scores_leave_each_other_alone(tmp_path):
    expected, state = perplexity().segments, torch.get_rng_state()
    with torch.autocast("cpu", torch.bfloat16):
        found = perplexity(tiny.copy(tiny.model("gpt2"), tmp_path / "fresh"))
    assert found.segments == pytest.approx(expected, rel=1e-6)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.parametrize(("device", "backend"), [("cpu", "mkldnn"), ("cuda", "cuda")])
def test_tf32_is_turned_off_and_given_back(device, backend, inherited):
    products, seen = getattr(torch.backends, backend).matmul, []

    def interrupt(batch):
        seen.append(products.fp32_precision)
        raise KeyboardInterrupt

    switch = torch.backends if inherited else products
    switch.fp32_precision = "tf32"
    try:
        with pytest.raises(KeyboardInterrupt):
            Batcher(torch.device(device), 8).map(interrupt, ["a"])
        assert (seen, products.fp32_precision) == (["ieee"], "tf32")
    finally:
        switch.fp32_precision = "none"
    assert products.fp32_precision == "none"
    assert torch.backends.cudnn.enabled


def test_threads_share_a_model():
    scorer = tg.Scorer(tg.BARTScore(model=tiny.model("bart")))
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda h, r: scorer([h], [r])[0], HYPOTHESES, SOURCES))
    assert found == pytest.approx(scorer(HYPOTHESES, SOURCES), abs=1e-5)


def test_a_lone_surrogate_and_token_lists_are_scored():
    metric = tg.Perplexity(model=tiny.model("gpt2"))
    expected = result(metric, ["the \ufffd cats"]).score
    assert result(metric, ["the \ud800 cats"]).score == expected
    assert result(metric, [["the", "\ufffd", "cats"]]).score == expected


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_lower_precision_stays_close_and_is_signed(dtype):
    found = perplexity(dtype=dtype)
    assert found.segments == pytest.approx(perplexity().segments, rel=0.03)
    assert found.score != perplexity().score
    assert f"dtype:{dtype}" in found.signature


if torch.accelerator.is_available():

    def test_the_accelerator_agrees_with_the_cpu():
        for kind, options in [
            (tg.Perplexity, {"model": tiny.model("gpt2")}),
            (tg.BARTScore, {"model": tiny.model("bart")}),
            (tg.BERTScore, {"model": tiny.model("bert"), "layer": 2}),
            (tg.MoverScore, {"model": tiny.model("bert")}),
            (tg.BLEURT, {"model": tiny.bleurt("rembert")}),
            (tg.COMET, {"model": tiny.comet("softmax")}),
        ]:
            there, here = (
                result(kind(device=device, **options), HYPOTHESES, SOURCES, SOURCES).segments
                for device in ("auto", "cpu")
            )
            assert there == pytest.approx(here, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "spec"),
    [("gpt2", "perplexity:"), ("bart", "bartscore:"), ("bert", "bertscore:layer=1,")],
)
def test_an_added_token_that_the_model_lacks_is_refused_when_it_occurs(kind, spec, tmp_path):
    folder = tiny.copy(tiny.model(kind), tmp_path / kind)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<turn>"])
    tokenizer.save_pretrained(folder)
    sound, changed = (tg.Scorer(f"{spec}model={own}") for own in (tiny.model(kind), folder))
    assert changed(["the cats"], ["at dawn"]) == sound(["the cats"], ["at dawn"])
    with pytest.raises(tg.InputError, match="resize_token_embeddings"):
        changed(["the cats <turn>"], ["at dawn"])


def test_the_folders_that_fine_tuning_leaves(tmp_path):
    adapter = tmp_path / "checkpoint-500"
    adapter.mkdir()
    (adapter / "adapter_config.json").write_text("{}")
    with pytest.raises(tg.InputError, match=r"PEFT adapter.*merge_and_unload"):
        perplexity(adapter)
    with pytest.raises(tg.InputError, match=r"Name one of them, such as .*checkpoint-500"):
        perplexity(tmp_path)
