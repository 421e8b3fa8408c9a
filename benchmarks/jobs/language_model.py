"""Reading an ARPA file, and scoring with the model that both tools have read from it."""

import functools
import tempfile
from pathlib import Path

import textgauge as tg
from benchmarks.harness import Job, Peer
from benchmarks.peers import kenlm_model, kenlm_peer
from tests import coco

TRAINING_IMAGES = 20_000


def jobs():
    images = [[" ".join(caption.split()) for caption in own] for own in coco.val2014()]
    texts = [caption for own in images[TRAINING_IMAGES:] for caption in own]
    for order in (3, 5):
        metric = tg.NgramPerplexity(order=order, tokenizer="none")
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "model.arpa"))
            tg.fit_table(metric, images[:TRAINING_IMAGES]).save_table(path)
            ours, peer = tg.NgramPerplexity(model=path), kenlm_peer(path, texts)
            yield Job(
                f"Reading an ARPA file of {sum(ours.model.ngrams.sizes) - order:,} n-grams",
                functools.partial(tg.NgramPerplexity, model=path),
                [Peer("KenLM", functools.partial(kenlm_model, path), None)],
            )
        yield Job(
            f"{order}-gram perplexity, {len(texts):,} captions",
            lambda ours=ours: tg.evaluate(texts, metrics=ours)[ours.name].score,
            [peer],
        )
