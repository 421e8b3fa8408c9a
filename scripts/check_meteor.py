"""Compares METEOR's variants with the jar and with NLTK on ../shared/data. Needs Java.

    python -m scripts.check_meteor [--punkt | --search]

--punkt also compares raw text as Hugging Face evaluate scores it, and needs NLTK's punkt_tab.
--search instead shows what the default loses by the limit on its search, and needs no Java.
"""

import argparse
import sys
from unittest import mock

import numpy as np

import textgauge as tg
from benchmarks import inputs
from tests import coco, shared
from tests.meteor_oracles import jar_scores, nltk_scores
from textgauge.metrics.meteor import fewest_chunks


def agrees(name, spec, hypotheses, references, expected, tolerance, share, whole_tolerance):
    ours = tg.evaluate(hypotheses, references, spec)[spec]
    segments, whole = expected
    equal = np.abs(ours.segments - segments) <= tolerance
    print(
        f"{name}: {equal.sum():,} of {len(equal):,} segments within {tolerance:g}; "
        f"{ours.score:.6f} against {whole:.6f}",
        flush=True,
    )
    return equal.mean() >= share and abs(ours.score - whole) <= whole_tolerance


def against_jar(name, hypotheses, references):
    expected = jar_scores(hypotheses, references)
    return agrees(name, "meteor:variant=1.5", hypotheses, references, expected, 1e-6, 0.99, 5e-4)


def against_coco(name, hypotheses, references):
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    def tokenized(groups):
        captions = {i: [{"caption": text} for text in own] for i, own in enumerate(groups)}
        return PTBTokenizer().tokenize(captions)

    whole, segments = Meteor().compute_score(tokenized(references), tokenized(zip(hypotheses)))
    spec = "meteor:variant=1.5,tokenizer=ptb"
    return agrees(name, spec, hypotheses, references, (segments, whole), 1e-6, 0.99, 5e-4)


def against_nltk(name, hypotheses, references, split, raw):
    lists = list(map(split, hypotheses)), [list(map(split, own)) for own in references]
    segments = nltk_scores(*lists)
    given = (hypotheses, references) if raw else lists
    bounds = (0.99, 5e-4) if raw else (1, 1e-9)
    return agrees(name, "meteor:variant=nltk", *given, (segments, np.mean(segments)), 1e-9, *bounds)


def show_search(name, hypotheses, references):
    limited = tg.evaluate(hypotheses, references, "meteor")["meteor"]
    with mock.patch.object(fewest_chunks, "MAX_STEPS", 50 * fewest_chunks.MAX_STEPS):
        changes = (
            tg.evaluate(hypotheses, references, "meteor")["meteor"].segments - limited.segments
        )
    print(
        f"{name}: {len(changes):,} segments, {limited.details['unproven']:,} unproven, "
        f"{np.count_nonzero(changes):,} changed by 50 times the steps, "
        f"the largest by {np.abs(changes).max():.4f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--punkt", action="store_true")
    parser.add_argument("--search", action="store_true")
    arguments = parser.parse_args()
    if arguments.search:
        show_search("wmt22-zh-en", *shared.translations("wmt22-zh-en"))
        for name in ("summeval", "csds-zh"):
            show_search(name, *shared.summaries(name))
        for kind in ("paragraphs", "articles"):
            show_search(kind, *inputs.KINDS[kind]())
        return False
    outputs = list(shared.systems("wmt22-zh-en").values())
    both = zip(*(shared.lines(f"wmt22-zh-en/ref-{letter}.txt") for letter in "AB"), strict=True)
    news = [text for own in outputs for text in own], list(both) * len(outputs)
    captions = shared.summaries("thumb-coco-a")
    passed = [
        against_jar("wmt22-zh-en, jar", *news),
        against_jar("flickr8k-expert, jar", *shared.summaries("flickr8k-expert")),
        against_coco("coco-fakecap, pycocoevalcap", *coco.fakecap()),
        against_coco("thumb-coco-a, pycocoevalcap", *captions),
        against_nltk("wmt22-zh-en, NLTK", *news, str.split, raw=False),
    ]
    if arguments.punkt:
        from nltk import word_tokenize

        passed.append(against_nltk("wmt22-zh-en, word_tokenize", *news, word_tokenize, raw=True))
        passed.append(against_nltk("thumb-coco-a, word_tokenize", *captions, word_tokenize, True))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
