"""Peers that several jobs set up alike."""

import functools
import tempfile

import kenlm

from benchmarks.harness import Peer, best_time
from scripts.perl_rouge import Perl

# ROUGE-1.5.5's flags for each metric, and its name in the output.
_PERL_RUNS = {
    "rouge2": ("-x -n 2", "rouge2"),
    "rougeL": ("", "rougeL"),
    "rougeLsum": ("", "rougeL"),
    "rougeW": ("-x -w 1.2", "rougeW"),
    "rougeS4": ("-x -2 4", "rougeS4"),
    "rougeSU4": ("-x -2 4 -u", "rougeSU4"),
}


@functools.cache
def _perl_start_up():
    with tempfile.TemporaryDirectory() as folder:
        return best_time(functools.partial(Perl(folder, ["a"], [["a"]]).scores, ""))


def perl_peer(name, hypotheses, references, stack, share=1):
    """Gives each segment's F. The file that it needs for each text is written outside its time."""
    flags, key = _PERL_RUNS[name]
    perl = Perl(stack.enter_context(tempfile.TemporaryDirectory()), hypotheses, references)
    return Peer(
        "ROUGE-1.5.5",
        lambda: perl.scores(flags),
        lambda result: [item[0] for item in result[key]],
        2,
        share=share,
        start_up=_perl_start_up,
    )


def kenlm_model(path):
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(path, quiet)


def kenlm_peer(path, texts):
    """Gives the perplexity of texts that are split already. The model is read outside its time."""
    model = kenlm_model(path)
    tokens = sum(len(text.split()) + 1 for text in texts)
    return Peer(
        "KenLM",
        lambda texts=texts: list(map(model.score, texts)),
        lambda log_probabilities: 10 ** (-sum(log_probabilities) / tokens),
        target=2,
        # It computes in float32.
        tolerance=1e-3,
    )
