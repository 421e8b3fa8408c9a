"""BLEURT and COMET against their own packages, as scripts/record_models.py recorded them."""

import itertools
from functools import partial

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import textgauge as tg
from tests.contract import Contract
from tests.models import tiny
from tests.models.seeded import HYPOTHESES, REFERENCES, SOURCES, WINDOW
from tests.results import result
from textgauge.metrics.bleurt import trimmed
from textgauge.models.regress import Comet

pytestmark = pytest.mark.model
close = partial(pytest.approx, abs=1e-5)


class TestContract(Contract):
    specs = ("bleurt", "softmax", "referenceless")
    tolerance = 1e-5

    @pytest.fixture
    def metric(self, spec):
        if spec == "bleurt":
            return tg.BLEURT(model=tiny.bleurt("rembert"))
        return tg.COMET(model=tiny.comet(spec))


@pytest.mark.parametrize("kind", tiny.RECORDED["bleurt"])
def test_equals_bleurt_pytorch(kind):
    metric = tg.BLEURT(model=tiny.bleurt(kind), window=WINDOW, long="truncate")
    found = result(metric, HYPOTHESES, REFERENCES)
    assert found.segments == close(tiny.RECORDED["bleurt"][kind]["scores"])
    assert found.details["truncated"] >= 3


def test_bleurt_reads_the_older_weights_file_and_offers_google_s_gelu(tmp_path):
    folder = tiny.copy(tiny.bleurt("bert"), tmp_path / "old")
    positions = {"bleurt.embeddings.position_ids": torch.arange(512)[None]}
    torch.save(load_file(folder / "model.safetensors") | positions, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    expected = tiny.RECORDED["bleurt"]["bert"]["scores"][:2]
    assert result(tg.BLEURT(model=folder), HYPOTHESES[:2], REFERENCES[:2]).segments == close(
        expected
    )
    other = result(tg.BLEURT(model=folder, tanh_gelu=True), HYPOTHESES[:2], REFERENCES[:2])
    assert 1e-6 < np.abs(other.segments - expected).max() < 5e-3


def test_bleurt_trims_the_longer_text_token_by_token():
    for first, second, room in itertools.product(range(9), range(9), (5, 6)):
        found = trimmed(tuple(range(first)), tuple(range(second)), room)
        while first + second > room:
            first, second = (first - 1, second) if first > second else (first, second - 1)
        assert found == (tuple(range(first)), tuple(range(second)))


@tiny.if_downloaded("lucadiliello/BLEURT-20-D12")
def test_bleurt_20_d12_gives_its_published_scores():
    references = ["a bird chirps by the window", "this is a random sentence"]
    hypotheses = ["a bird chirps by the window", "this looks like a random sentence"]
    found = result(tg.BLEURT(model="lucadiliello/BLEURT-20-D12"), hypotheses, references)
    assert found.segments == pytest.approx([0.9604414, 0.8080050], abs=1e-4)


@pytest.mark.parametrize("name", tiny.RECORDED["comet"])
def test_equals_comet(name):
    references = None if name == "referenceless" else REFERENCES
    found = result(
        tg.COMET(model=tiny.comet(name), long="truncate"), HYPOTHESES, references, SOURCES
    )
    assert found.segments == close(tiny.RECORDED["comet"][name]["scores"])
    assert found.details["truncated"] == 3


@tiny.if_downloaded("Unbabel/wmt22-comet-da")
def test_wmt22_comet_da_ranks_translations():
    hypotheses = [REFERENCES[0], HYPOTHESES[0], "Purple engines dislike quiet soup"]
    same, good, bad = result(tg.COMET(), hypotheses, REFERENCES[:1] * 3, SOURCES[:1] * 3).segments
    assert 1 > same > good > 0.6 > bad > 0


def test_long_segments_are_named():
    places = r"segment 8 \(index 7\) has \d+; segment 9 .*; segment 10 .*long=truncate"
    for metric in (
        tg.BLEURT(model=tiny.bleurt("rembert"), window=128),
        tg.COMET(model=tiny.comet("softmax")),
    ):
        with pytest.raises(tg.InputError, match=places):
            result(metric, HYPOTHESES, REFERENCES, SOURCES)


def test_other_architectures_are_refused_by_name(tmp_path):
    (tmp_path / "hparams.yaml").write_text("class_identifier: xcomet_metric\npretrained_model: x")
    with pytest.raises(tg.InputError, match="is a xcomet_metric"):
        result(tg.COMET(model=tmp_path), ["a"], ["b"], ["c"])
    for kind, message in ((tg.COMET, "not a COMET model"), (tg.BLEURT, "not a BLEURT checkpoint")):
        with pytest.raises(tg.InputError, match=message):
            result(kind(model=tiny.model("bert")), ["a"], ["b"], ["c"])


def test_comet_needs_sources_and_references():
    metric = tg.COMET(model=tiny.comet("softmax"))
    with pytest.raises(tg.InputError, match="needs the source texts"):
        result(metric, ["a"], ["b"])
    with pytest.raises(tg.InputError, match="needs references"):
        result(metric, ["a"], sources=["c"])


def test_pairwise_comet_encodes_each_text_once(monkeypatch):
    metric, candidates = tg.COMET(model=tiny.comet("softmax")), REFERENCES[:4]
    expected = [result(metric, [t] * 4, candidates, SOURCES[:1] * 4).segments for t in candidates]
    rows, embed = [], Comet._embed
    monkeypatch.setattr(Comet, "_embed", lambda s, i, m: rows.append(len(i)) or embed(s, i, m))
    assert tg.pairwise(candidates, candidates, metric, SOURCES[0]) == close(np.array(expected))
    assert sum(rows) == 5


def test_several_references_and_their_explanation():
    for metric, combine in (
        (tg.BLEURT(model=tiny.bleurt("bert")), max),
        (tg.COMET(model=tiny.comet("softmax")), np.mean),
    ):
        each = result(metric, HYPOTHESES[:1] * 3, REFERENCES[:3], SOURCES[:1] * 3).segments
        together = result(metric, HYPOTHESES[:1], [REFERENCES[:3]], SOURCES[:1])
        assert together.score == close(combine(each))
        facts = tg.explain(HYPOTHESES[0], REFERENCES[:3], metric, SOURCES[0]).to_dict()["facts"]
        assert facts["predictions"] == close(each)
