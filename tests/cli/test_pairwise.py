import json
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

CANDIDATES = ["the cat sat on a mat", "", "the cat sat on the mat", "a cat sat on the mat"]


def test_the_matrix_and_the_best_line(textgauge):
    Path("candidates.txt").write_text("\r\n".join(CANDIDATES) + "\r\n \r\n", encoding="utf-8-sig")
    expected = [
        [sacrebleu.sentence_chrf(h, [r]).score / 100 for r in CANDIDATES] for h in CANDIDATES
    ]
    output = textgauge("pairwise", "candidates.txt", "--format=json")[1]
    np.testing.assert_allclose(json.loads(output)["scores"], expected)
    best = json.loads(textgauge("pairwise", "candidates.txt", "--best", "--format=json")[1])
    assert best["line"] == 1 + np.mean(expected, axis=1).argmax()
    assert best["text"] in textgauge("pairwise", "candidates.txt", "--best")[1]
    assert f"{100 * expected[0][2]:.2f}" in textgauge("pairwise", "candidates.txt")[1]


def test_a_stray_carriage_return_stays_in_its_candidate(textgauge):
    Path("candidates.txt").write_bytes(b"the cat\rsat\nthe cat sat\n")
    output = textgauge("pairwise", "candidates.txt", "--format=json")[1]
    assert json.loads(output)["scores"] == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("c.csv", "id,output,gold\n1,the cat,x\n1,dog,y\n", []),
        ("c.jsonl", '{"text": "the cat"}\n{"text": "dog"}\n', []),
        ("c.tsv", "n\tdraft\n1\tthe cat\n2\tdog\n", ["--hypothesis-column=draft"]),
    ],
)
def test_a_table_gives_its_texts_and_not_its_lines(textgauge, name, content, flags):
    Path(name).write_text(content)
    Path("r.json").write_text('[{"references": ["dog", "the cat", "dog"]}]')
    output = textgauge("pairwise", name, "-rr.json", "--format=json", *flags)[1]
    assert json.loads(output)["scores"] == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize("flags", ["-r a.txt -r b.txt", "-m bleu -m chrf"])
def test_a_second_value_is_not_dropped(textgauge, flags):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text("the cat\n")
    status, output, errors = textgauge("pairwise", "a.txt", *flags.split())
    assert (status, output) == (2, "")
    assert "is given twice" in errors
