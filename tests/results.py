"""One metric's result, whatever name it would be filed under."""

import textgauge as tg


def result(metric, hypotheses, references=None, sources=None, lang=None):
    return tg.evaluate(hypotheses, references, {"it": metric}, sources, lang)["it"]


def pair_result(hypothesis, references, metric, lang=None):
    return result(metric, [hypothesis], [references], lang=lang)
