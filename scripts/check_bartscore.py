"""Checks BARTScore, with its real weights, against the figures that its authors published.

    pip install mosestokenizer        # needs Perl
    python -m scripts.check_bartscore [--keep FOLDER] [SET...]

The sets are in ../shared/data. With --keep, scores are saved as they come and a run resumes.
"""

import argparse
import itertools
import json
import sys
from pathlib import Path

import numpy as np
from mosestokenizer import MosesDetokenizer
from scipy import stats

import textgauge as tg
from tests import shared
from textgauge.output import whole_file

ROWS_A_STEP = 96


def examples():
    def scores(hypotheses, references):
        metric = tg.BARTScore(direction="recall", aggregate="max")
        return tg.evaluate(hypotheses, references, metric)["bartscore"].segments

    found = scores(
        ["This is interesting.", "I'm super happy today.", "This is a good idea."],
        [
            ["This is fun."],
            ["I feel good today.", "I feel sad today."],
            ["Not bad.", "Sounds like a good idea."],
        ],
    )
    published = (-2.510652780532837, -2.5008113384246826, -1.626236081123352)
    for number, (ours, theirs) in enumerate(zip(found, published, strict=True), 1):
        yield f"example {number}", ours, theirs, 1e-4


def scored(name, direction, keep):
    """The set's rows and their scores, after the authors' detokenising and truncation."""
    rows = shared.records(name)
    saved = keep and keep / f"{name}.json"
    scores = json.loads(saved.read_text()) if saved and saved.exists() else []
    scorer = tg.Scorer(tg.BARTScore(direction=direction, long="truncate"))
    with MosesDetokenizer("en") as detokenize:
        for start in range(len(scores), len(rows), ROWS_A_STEP):
            step = rows[start : start + ROWS_A_STEP]
            hypotheses = [detokenize(row["hypothesis"].split(" ")) for row in step]
            if direction == "faithfulness":
                sources = [detokenize(row["source"].split(" ")) for row in step]
                scores += scorer(hypotheses, sources=sources).tolist()
            else:
                references = [detokenize(row["references"][0].split(" ")) for row in step]
                scores += scorer(hypotheses, references).tolist()
            if saved:
                with whole_file(saved) as file:
                    json.dump(scores, file)
            print(f"{name}: {len(scores)} of {len(rows)}", file=sys.stderr, flush=True)
    return rows, scores


def rank19(keep):
    rows, scores = scored("rank19", "faithfulness", keep)
    score = {(row["id"], row["system"]): value for row, value in zip(rows, scores, strict=True)}
    right = [score[key, "correct"] > score[key, "incorrect"] for key in {r["id"] for r in rows}]
    yield "rank19 accuracy", np.mean(right), 0.836461, 0.005


def qags_cnn(keep):
    rows, scores = scored("qags-cnn", "faithfulness", keep)
    pearson = stats.pearsonr(scores, [row["human"]["fact"] for row in rows]).statistic
    yield "qags-cnn Pearson", pearson, 0.734672, 0.005


def realsumm(keep):
    rows, scores = scored("realsumm", "recall", keep)
    documents = {}
    for row, score in zip(rows, scores, strict=True):
        documents.setdefault(row["id"], []).append((score, row["human"]["litepyramid_recall"]))
    columns = [np.transpose(pairs) for pairs in documents.values()]
    each = [stats.spearmanr(*own).statistic for own in columns if np.ptp(own, axis=1).all()]
    yield "realsumm Spearman", np.mean(each), 0.474608, 0.005


def main():
    checks = {"rank19": rank19, "qags-cnn": qags_cnn, "realsumm": realsumm}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=list(checks), help=", ".join(checks))
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    missed = False
    results = (checks[name](arguments.keep) for name in arguments.sets)
    for label, ours, theirs, tolerance in itertools.chain(examples(), *results):
        verdict = "ok" if abs(ours - theirs) <= tolerance else "MISSED"
        missed |= verdict != "ok"
        print(f"{label}: {ours:.6f}, published {theirs:.6f}, {verdict}", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
