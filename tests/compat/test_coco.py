import importlib
import json

import numpy as np
import pytest
from pycocotools.coco import COCO

import textgauge as tg
from tests import shared
from tests.texts import HYPOTHESES, REFERENCES
from textgauge.compat import coco as adapter

GIVEN = dict(enumerate(REFERENCES))
RESULTS = {
    image: [text] for image, text in reversed(list(enumerate([*HYPOTHESES[:5], "the  bread"])))
}


@pytest.mark.parametrize("name", ["Bleu", "Rouge", "Cider"])
def test_scorers_equal_pycocoevalcap(name):
    oracle = getattr(
        importlib.import_module(f"pycocoevalcap.{name.lower()}.{name.lower()}"), name
    )()
    ours = getattr(adapter, name)()
    assert ours.method() == oracle.method()
    pairs = zip(
        ours.compute_score(GIVEN, RESULTS), oracle.compute_score(GIVEN, RESULTS), strict=True
    )
    for own, theirs in pairs:
        np.testing.assert_allclose(own, theirs, atol=1e-9)


def test_nonsense_raises():
    with pytest.raises(tg.InputError, match="Image 9 and 0 more"):
        adapter.Bleu().compute_score(GIVEN, RESULTS | {9: ["a"]})
    with pytest.raises(tg.InputError, match="list of one caption"):
        adapter.Bleu().compute_score(GIVEN, RESULTS | {0: "a"})
    with pytest.raises(tg.InputError, match="single item"):
        adapter.Cider().compute_score({0: GIVEN[0]}, {0: RESULTS[0]})


@pytest.mark.shared
@pytest.mark.model
def test_the_demo_script_gives_the_published_row():
    pytest.importorskip("en_core_web_sm")
    coco = COCO()
    coco.dataset = {"info": {}} | json.loads(
        (shared.DATA / "coco-fakecap/annotations.json").read_bytes()
    )
    coco.createIndex()
    results = coco.loadRes(str(shared.DATA / "coco-fakecap/results.json"))
    evaluation = adapter.COCOEvalCap(coco, results)
    evaluation.params["image_id"] = results.getImgIds()
    evaluation.evaluate()
    published = {"Bleu_1": 0.579, "Bleu_4": 0.191, "METEOR": 0.195, "ROUGE_L": 0.396, "CIDEr": 0.6}
    assert {name: round(evaluation.eval[name], 3) for name in published} == published
    # Another parser than SPICE's own, so only near.
    assert evaluation.eval["SPICE"] == pytest.approx(0.133, abs=0.01)
    each = [image["SPICE"]["All"]["f"] for image in evaluation.evalImgs]
    assert evaluation.eval["SPICE"] == pytest.approx(np.mean(each))
