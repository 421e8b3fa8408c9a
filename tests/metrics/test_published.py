import pytest

import textgauge as tg
from tests import shared

pytestmark = pytest.mark.shared


@pytest.mark.parametrize("pair", ["en-de", "en-zh", "en-ja", "zh-en"])
def test_every_wmt22_figure(pair):
    name = f"wmt22-{pair}"
    files = {p.stem[-1]: shared.lines(p) for p in sorted((shared.DATA / name).glob("ref-*.txt"))}
    choices = files | {"all": list(zip(*files.values(), strict=True))}
    reports = {
        choice: tg.evaluate_systems(shared.systems(name), references, ["bleu", "chrf"])
        for choice, references in choices.items()
    }
    rows = shared.records(f"{name}/published.jsonl")
    assert len(rows) == 6
    assert all(row["published"].keys() >= {"bleu-A", "chrf-A"} for row in rows)
    for row in rows:
        for key, published in row["published"].items():
            metric, choice = key.split("-")
            score = reports[choice][row["system"]][metric].score
            assert 100 * score == pytest.approx(published, abs=0.01), (row["system"], key)
