import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES

SPECS = ["bleu", "distinct2", "rougeL", "cider"]


def filled(indices, specs=SPECS, ids=False):
    accumulator = tg.Accumulator(specs)
    for i in indices:
        accumulator.update([HYPOTHESES[i]], [REFERENCES[i]], ids=[i] if ids else None)
    return accumulator


def assert_is_the_whole(report):
    whole = tg.evaluate(HYPOTHESES, REFERENCES, SPECS)
    assert list(report) == SPECS
    for spec, result in whole.items():
        assert report[spec].score == pytest.approx(result.score)
        assert report[spec].segments == pytest.approx(result.segments)


def test_updates_and_merges_equal_the_whole():
    first, second = filled(range(2)), filled(range(2, 6))
    first.compute()
    first.merge(tg.Accumulator(SPECS))
    first.merge(pickle.loads(pickle.dumps(second)))
    assert_is_the_whole(first.compute())
    assert len(second) == 4


def test_a_repeated_id_counts_once():
    assert_is_the_whole(filled([4, 2, 0], ids=True).merge(filled([5, 3, 1, 4], ids=True)).compute())


@pytest.mark.parametrize("specs", [["bleu"], ["bleu", "cider", "distinct1"]])
def test_a_repeat_is_not_counted_as_empty_or_skipped(specs):
    hypotheses = ["a cat sat", "", "no reference", "", "dogs bark"]
    references = ["a cat sits", "a ferry left", "", "", "dogs bark"]
    accumulator = tg.Accumulator(specs, missing="skip")
    for _ in range(3):
        accumulator.update(hypotheses, references, ids=range(5))
    with pytest.warns(tg.ScoreWarning):
        report = accumulator.compute()
    assert report["bleu"].details["skipped"] == 1
    assert [warning for warning in report.warnings if "empty" in warning or "Skip" in warning] == [
        "1 hypothesis is empty.",
        "Skipped 1 segment with no reference.",
    ]


@pytest.mark.parametrize("kind", [np.int64, np.array])
def test_ids_may_be_the_items_of_an_array(kind):
    accumulator = tg.Accumulator(SPECS)
    for i in [4, 2, 0, 5, 3, 1, 4]:
        accumulator.update([HYPOTHESES[i]], [REFERENCES[i]], ids=[kind(i)])
    assert_is_the_whole(accumulator.compute())


def test_a_refused_batch_leaves_no_trace():
    accumulator = filled(range(3))
    with pytest.raises(tg.InputError, match="index 4"):
        accumulator.update(["a", "b"], ["a", ""])
    assert_is_the_whole(accumulator.merge(filled(range(3, 6))).compute())


@pytest.mark.parametrize("column", ["references", "sources"])
def test_an_id_of_two_different_segments_is_refused(column):
    accumulator = tg.Accumulator("distinct1")
    for start in (0, 3):
        texts = {column: [own[0] for own in REFERENCES[start : start + 3]]}
        accumulator.update(HYPOTHESES[start : start + 3], **texts, ids=range(3))
    with pytest.raises(tg.InputError, match=r"id 0 .*\(index 0\).*\(index 3\).*whole set"):
        accumulator.compute()


def test_a_repeat_may_have_its_references_in_another_order():
    accumulator = tg.Accumulator("chrf")
    for references in (["a cat", "a \ud83d"], ["a \ud83d", "a cat"]):
        accumulator.update(["a cat"], [references], ids=["x"])
    report = accumulator.compute()
    assert (report["chrf"].segments.tolist(), report.warnings) == ([1.0], [])


def test_a_second_epoch_without_reset_is_reported():
    accumulator = filled(range(6), ids=True)
    accumulator.update(["better now", "this too", *HYPOTHESES[2:]], REFERENCES, ids=range(6))
    with pytest.warns(tg.ScoreWarning, match="Left out 2 repeats .* call reset"):
        assert_is_the_whole(accumulator.compute())


def test_a_batch_with_no_rows_adds_nothing():
    accumulator = filled(range(6))
    accumulator.update([], np.array([]), ids=[])
    assert_is_the_whole(accumulator.compute())
    with pytest.raises(tg.InputError, match="hypotheses is empty"):
        accumulator.update([], ["a cat"])


def test_arguments_of_the_wrong_kind():
    with pytest.raises(tg.InputError, match="one Accumulator at a time, not list"):
        filled([0]).merge([filled([1])])
    with pytest.raises(tg.InputError, match=r"len\(dataset\), not list"):
        filled([0]).gather(total=HYPOTHESES)


def test_reset():
    accumulator = filled(range(3))
    accumulator.reset()
    with pytest.raises(tg.InputError, match="nothing to score"):
        accumulator.compute()
    accumulator.update(HYPOTHESES, REFERENCES)
    assert_is_the_whole(accumulator.compute())


@pytest.mark.parametrize(
    "other",
    [tg.Accumulator([tg.BLEU(max_order=2)]), tg.Accumulator("bleu", "zh"), tg.Accumulator("chrf")],
)
def test_different_signatures_do_not_merge(other):
    with pytest.raises(tg.InputError, match="different signatures"):
        filled([0], ["bleu"]).merge(other)


RANK = """
import json, sys
import torch.distributed as distributed
from torch.utils.data import DistributedSampler
import textgauge as tg
from tests.scoring.test_accumulator import filled

distributed.init_process_group("gloo", init_method=sys.argv[1], rank=int(sys.argv[2]), world_size=2)
indices = list(DistributedSampler(range(5), seed=3))
reports = [filled(indices).gather(total=5).compute(), filled(indices, ids=True).gather().compute()]
refusals = []
# A loader that pads with the last row of each rank leaves the counts as the sampler would.
padded_otherwise = [[0, 1, 2], [3, 4, 4]][distributed.get_rank()]
for rows, total in (indices, None), (indices[:2], 5), (indices, 3), (padded_otherwise, 5):
    try:
        filled(rows).gather(total)
    except tg.InputError as error:
        refusals.append(str(error))
print(json.dumps([[[r.score for r in report.values()] for report in reports], refusals]))
"""


@pytest.mark.model
def test_gathering_from_two_ranks_drops_the_padding(tmp_path, pytestconfig):
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-c", RANK, (tmp_path / "meeting").as_uri(), rank],
            stdout=subprocess.PIPE,
            cwd=pytestconfig.rootpath,
            env=os.environ | loopback,
        )
        for rank in "01"
    ]
    expected = [r.score for r in tg.evaluate(HYPOTHESES[:5], REFERENCES[:5], SPECS).values()]
    try:
        for rank in ranks:
            (by_total, by_ids), refusals = json.loads(rank.communicate(timeout=180)[0])
            assert by_total == pytest.approx(expected)
            assert by_ids == pytest.approx(expected)
            causes = ["total=len(dataset)", "drop_last", "did not deal", "did not deal"]
            for cause, refusal in zip(causes, refusals, strict=True):
                assert cause in refusal
    finally:
        for rank in ranks:
            rank.kill()
