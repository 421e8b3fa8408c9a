import pytest

import textgauge as tg
from textgauge.compat.bert_score import score

pytestmark = pytest.mark.model


def test_equals_bert_score_under_transformers_4():
    texts = ["Ferries leave at dawn", "", "At dawn"], ["At dawn the ferries depart"] * 3
    try:
        (precision, recall, f_score), _ = score(
            *texts, "FacebookAI/roberta-base", 10, return_hash=True
        )
    except tg.MissingDependencyError as error:
        pytest.skip(str(error))
    assert f_score[:2].tolist() == pytest.approx([0.895827, 0], abs=1e-5)
    assert 2 / (1 / precision[0] + 1 / recall[0]) == pytest.approx(0.895827, abs=1e-5)
    # F is the same if the two are swapped. A part of the reference shows which is which.
    assert precision[2] > recall[2]


def test_counts_that_differ_raise():
    with pytest.raises(tg.InputError, match="2 hypotheses and 1 reference"):
        score(["a", "b"], ["a"], lang="en")
