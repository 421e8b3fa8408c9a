"""Every counting metric on every kind of input, beside its fastest peer.

textgauge gets the raw text and its default settings. Most peers cannot read every script, so
theirs is split into tokens and spelled in ASCII beforehand, outside their time. A slow peer gets an
even sample. Agreement is checked on what the peer was given.

Where that leaves a peer much less to do than textgauge, further rows have it start from the raw
input too.
"""

import contextlib
import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import bleuscore
import fast_bleu
import fast_rouge
import fastchrf
import numpy as np
import sacrebleu
from pycocoevalcap.cider.cider import Cider
from rouge_score_rs.rouge_scorer import RougeScorer
from rouge_score_rs.tokenizers import UnicodeTokenizer

import textgauge as tg
from benchmarks import by_hand, inputs
from benchmarks.harness import Job, Peer
from benchmarks.jobs.core import ROUGE
from benchmarks.peers import kenlm_peer, perl_peer
from tests import coco, meteor_oracles
from tests.texts import streams
from textgauge.text.pool import Pool
from textgauge.text.tokenizers import get_tokenizer

EVERY = "bleu chrf rouge rougeLsum rougeW rougeSU4 ter meteor cider"
EVERY += " distinct2 self-bleu ngram-perplexity"
# The simplest patterns that find ROUGE's tokens in these inputs. `re` is faster than `regex`.
WORDS = {
    "Chinese": r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+",
    "Korean": r"[^\W_]+",
    "combining marks": r"[\u0900-\u09630-9à-öø-ɏ]+|[^\W_]",
}
# No peer is timed with sacreBLEU's tokenizer on these: too little, too much, or split already.
NOT_RETOKENIZED = ("1 sentence", "200,000 sentences", "token lists")


class Sample:
    """About `characters` of the input, as it is and as ASCII words."""

    def __init__(self, hypotheses, references, characters, tokenizer="words"):
        if not isinstance(hypotheses[0], str):
            hypotheses = list(map(" ".join, hypotheses))
            references = [list(map(" ".join, own)) for own in references]
        sizes = np.array(
            [
                sum(len(h) + len(r) for r in own)
                for h, own in zip(hypotheses, references, strict=True)
            ]
        )
        step = max(1, min(sizes.sum() // characters, len(sizes) // 2))
        self.share = float(sizes[::step].sum() / sizes.sum())
        self.raw = hypotheses[::step], references[::step]
        texts = [*self.raw[0], *(text for own in self.raw[1] for text in own)]
        tokens = get_tokenizer(tokenizer, lowercase=True).split(Pool.of(texts))
        tokens = tokens.mapped(
            lambda words: [w if w.isascii() else f"w{n}" for n, w in enumerate(words)]
        )
        spelled = (" ".join(words) or "none" for words in tokens.lists())
        self.hypotheses = [next(spelled) for _ in self.raw[0]]
        self.references = [[next(spelled) for _ in own] for own in self.raw[1]]

    def pairs(self):
        both = zip(self.hypotheses, self.references, strict=True)
        return tuple(map(list, zip(*((r, h) for h, own in both for r in own), strict=True)))

    def best(self, by_pair):
        starts = np.cumsum([0, *map(len, self.references[:-1])])
        return np.maximum.reduceat(by_pair, starts)

    def ours(self, spec):
        return lambda: tg.evaluate(self.hypotheses, self.references, {"it": spec})["it"]


def bleu(texts, stack):
    sample = Sample(*texts, 3_000_000)
    run = functools.partial(
        bleuscore.compute, sample.references, sample.hypotheses, ref_len_method="closest"
    )
    peer = Peer("bleuscore", run, lambda result: result["bleu"], 2, share=sample.share)
    return peer, lambda: sample.ours("bleu:smoothing=none")().score


def chrf(texts, stack):
    sample = Sample(*texts, 600_000)
    run = functools.partial(fastchrf.pairwise_chrf, [[h] for h in sample.raw[0]], sample.raw[1])
    peer = Peer(
        "fastchrf", run, lambda rows: [max(row[0]) / 100 for row in rows], 2, 1e-6, sample.share
    )
    return peer, lambda: tg.Scorer("chrf:variant=sacrebleu")(*sample.raw)


def rouge(texts, stack):
    sample = Sample(*texts, 6_000_000)
    run = functools.partial(fast_rouge.score_batch_flat, *sample.pairs())
    peer = Peer("rouge-rust", run, lambda r: sample.best(r.rougeL_fmeasure), 2, share=sample.share)
    return peer, lambda: sample.ours(ROUGE[-1])().segments


def rouge_lsum(texts, stack):
    sample = Sample(*texts, 3_000_000)
    run = functools.partial(RougeScorer(["rougeLsum"]).score_batch, *sample.pairs())
    peer = Peer(
        "rouge-score-rs",
        run,
        lambda rows: sample.best([r["rougeLsum"].fmeasure for r in rows]),
        2,
        share=sample.share,
    )
    return peer, lambda: sample.ours("rougeLsum")().segments


def in_perl(name, texts, stack):
    sample = Sample(*texts, 60_000)
    peer = perl_peer(name, sample.hypotheses, sample.references, stack, sample.share)
    return peer, lambda: sample.ours(f"{name}:variant=perl")().segments


def ter(texts, stack):
    sample = Sample(*texts, 12_000)
    run = functools.partial(sacrebleu.corpus_ter, sample.hypotheses, streams(sample.references))
    peer = Peer("sacreBLEU", run, lambda result: result.score / 100, 20, share=sample.share)
    return peer, lambda: sample.ours("ter")().score


def meteor(texts, stack):
    sample = Sample(*texts, 60_000)
    meteor_oracles.nltk_scores([["load"]], [[["wordnet"]]])
    lists = (
        [h.split() for h in sample.hypotheses],
        [[r.split() for r in own] for own in sample.references],
    )
    peer = Peer("NLTK", lambda: meteor_oracles.nltk_scores(*lists), target=20, share=sample.share)
    return peer, lambda: sample.ours("meteor:variant=nltk,tokenizer=none")().segments


def cider(texts, stack):
    sample = Sample(*texts, 300_000)
    run = functools.partial(
        Cider().compute_score, *coco.arguments(sample.hypotheses, sample.references)
    )
    peer = Peer("pycocoevalcap", run, lambda result: result[1], 20, share=sample.share)
    return peer, lambda: sample.ours("cider:tokenizer=none")().segments


def self_bleu(texts, stack):
    sample = Sample(*texts, 300_000)
    lists = [text.split() for text in sample.hypotheses]
    peer = Peer(
        "fast-bleu",
        lambda: fast_bleu.SelfBLEU(lists).get_score()[4],
        np.mean,
        2,
        1e-6,
        sample.share,
    )
    return peer, lambda: sample.ours("self-bleu:variant=fast-bleu")().score


def distinct(texts, stack):
    sample = Sample(*texts, 12_000_000)
    run = functools.partial(by_hand.distinct_bigrams, sample.hypotheses)
    peer = Peer("a Python set", run, target=20, share=sample.share)
    return peer, lambda: sample.ours("distinct2:tokenizer=none")().score


def fitted_perplexity(texts, stack):
    """The peer smooths by adding one, which is less work than textgauge's Kneser-Ney."""
    sample = Sample(*texts, 200_000)
    run = functools.partial(by_hand.add_one_perplexity, sample.hypotheses, sample.pairs()[0])
    peer = Peer("nltk.lm, add-one", run, target=20, tolerance=1e-6, share=sample.share)
    return peer, lambda: sample.ours("ngram-perplexity:tokenizer=none,k=1")().score


def after_tokenizing(peer, tokenizer, texts, score):
    """The peer, charged with splitting the raw texts by the rules that textgauge applies."""
    split = sacrebleu.BLEU(tokenize=tokenizer).tokenizer
    name = f"{peer.name}, after sacreBLEU's {tokenizer}"
    return replace(peer, name=name, run=lambda: score(list(map(split, texts))), share=1)


def loaded_perplexity(kind, hypotheses, references):
    """Both tools have read one ARPA file, trained on the first reference of 2,000 segments."""
    tokenizer = {"Chinese": "char", "token lists": "none"}.get(kind, "13a")
    training = [own[0] for own in references[: inputs.SEGMENTS]]
    strings = hypotheses
    if kind == "token lists":
        strings, training = (list(map(" ".join, side)) for side in (hypotheses, training))
    split = list(map(" ".join, get_tokenizer(tokenizer).split(Pool.of(strings)).lists()))
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model.arpa"))
        tg.fit_table(tg.NgramPerplexity(tokenizer=tokenizer), training).save_table(path)
        metric, peers = tg.NgramPerplexity(model=path), [kenlm_peer(path, split)]
    if kind not in NOT_RETOKENIZED:
        peers.append(after_tokenizing(peers[0], tokenizer, hypotheses, peers[0].run))
    return Job(
        f"ngram-perplexity, model loaded, {kind}",
        lambda: tg.evaluate(hypotheses, metrics=metric)[metric.name].score,
        peers,
        seconds=0.3,
    )


def distinct_from_raw(peer, kind, hypotheses):
    tokenizer = "zh" if kind == "Chinese" else "13a"
    spec = f"distinct2:nfc=false,tokenizer={tokenizer}"
    return replace(
        after_tokenizing(peer, tokenizer, hypotheses, by_hand.distinct_bigrams),
        expected=lambda: tg.evaluate(hypotheses, metrics=spec)[spec].score,
    )


def rouge_from_raw(specs, kind, hypotheses, references):
    """The ROUGE peers, charged with the least that their user must do to this input.

    They are spared the splitting of sentences for Lsum, and joined tokens are split anew by their
    own rules. Agreement is checked with textgauge set to do the same.
    """
    references = [only for (only,) in references]
    names, spec = (ROUGE, "rougeL") if specs == "rouge" else ([specs], f"{specs}:sentences=newline")

    def f_scores(rows):
        return [row[names[-1]].fmeasure for row in rows]

    if specs == "rouge":
        tool, score, value = "rouge-rust", fast_rouge.score_batch_flat, lambda r: r.rougeL_fmeasure
    else:
        tool, score, value = "rouge-score-rs", RougeScorer(names).score_batch, f_scores

    if kind == "token lists":

        def joined():
            return [list(map(" ".join, side)) for side in (references, hypotheses)]

        ours = tg.Scorer(f"{names[-1]}:variant=rouge-score")
        name, expected = f"{tool}, after joining the tokens", lambda: ours(*joined()[::-1])
        return [Peer(name, lambda: score(*joined()), value, 2, expected=expected)]

    expected = functools.partial(tg.Scorer(spec), hypotheses, references)
    unicode = RougeScorer(names, tokenizer=UnicodeTokenizer())
    return [
        Peer(
            f"{tool}, after a regex split to ASCII ids",
            lambda: score(*by_hand.ascii_ids(WORDS[kind], references, hypotheses)),
            value,
            2,
            expected=expected,
        ),
        # Its words are those of Unicode's annex 29, which keeps "3.5" and "don't" whole.
        Peer(
            "rouge-score-rs, own Unicode tokenizer (mean within 0.01)",
            lambda: unicode.score_batch(references, hypotheses),
            lambda rows: np.mean(f_scores(rows)),
            2,
            0.01,
            expected=lambda: expected().mean(),
        ),
    ]


PEERS = {
    "bleu": bleu,
    "chrf": chrf,
    "rouge": rouge,
    "rougeLsum": rouge_lsum,
    "rougeW": functools.partial(in_perl, "rougeW"),
    "rougeSU4": functools.partial(in_perl, "rougeSU4"),
    "ter": ter,
    "meteor": meteor,
    "cider": cider,
    "self-bleu": self_bleu,
    "distinct2": distinct,
    "ngram-perplexity": fitted_perplexity,
    EVERY: None,
}


def jobs_on(kind, texts):
    for specs, against in PEERS.items():
        needs_a_set = {"cider", "self-bleu"} & set(specs.split())
        if kind == "1 sentence" and needs_a_set:
            continue
        if specs == EVERY and "sentences" not in kind:
            continue
        with contextlib.ExitStack() as stack:
            peer, expected = against(texts, stack) if against else (None, None)
            peers = [peer] if peer else []
            if specs in ("rouge", "rougeLsum") and kind in (*WORDS, "token lists"):
                peers += rouge_from_raw(specs, kind, *texts)
            if specs == "distinct2" and kind not in NOT_RETOKENIZED:
                peers.append(distinct_from_raw(peer, kind, texts[0]))
            yield Job(
                f"{'all at once' if specs == EVERY else specs}, {kind}",
                functools.partial(tg.evaluate, *texts, specs.split()),
                peers,
                expected,
                seconds=0.3,
            )
    yield loaded_perplexity(kind, *texts)


def jobs():
    for kind, make in inputs.KINDS.items():
        for job in jobs_on(kind, make()):
            yield job.without_targets() if kind == "1 sentence" else job
