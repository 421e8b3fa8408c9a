import csv
import json
import os
from dataclasses import dataclass
from pathlib import Path

import dask.dataframe
import numpy as np
import pandas as pd
import pytest
import sacrebleu
from distributed import Client, LocalCluster

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES, streams

pytestmark = pytest.mark.slow
SPECS = ["bleu", "rougeL", "cider", "distinct2", "ngram-perplexity"]
# Chinese is the majority of the whole, but not of the first partitions.
TABLE = pd.DataFrame(
    {
        "Prediction": [*HYPOTHESES, *(f"市政府今天开通{n}条地铁" for n in "一二三四五六七")],
        "reference": [
            *(own[0] for own in REFERENCES),
            *(f"市政府开通{n}条地铁线" for n in "一二三三五五七"),
        ],
        "domain": [*"ab" * 6, "c"],
    }
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def framed(table, partitions=3):
    return dask.dataframe.from_pandas(table, npartitions=partitions)


def on_one_machine(metrics=SPECS):
    return tg.evaluate(TABLE["Prediction"], TABLE["reference"], metrics, groups=TABLE["domain"])


def saved_parts(folder):
    paths = [folder / name for name in ("a.parquet", "b.jsonl", "empty.parquet", "c.parquet")]
    for path, rows in zip(paths, (TABLE[:4], TABLE[4:9], TABLE[:0], TABLE[9:]), strict=True):
        if path.suffix == ".jsonl":
            rows.to_json(path, orient="records", lines=True)
        else:
            rows.to_parquet(path, index=False)
    return paths


def test_a_data_frame_scores_as_on_one_machine(client, tmp_path):
    frame = framed(TABLE, 4)
    report = tg.evaluate_dask(frame, SPECS, group_by="domain", segments=tmp_path / "out")["system"]
    whole = on_one_machine()
    assert "tokenizer:zh|" in report["bleu"].signature
    for spec in SPECS:
        assert report[spec].signature == whole[spec].signature
        assert report[spec].score == pytest.approx(whole[spec].score)
        assert report.groups["b"][spec].score == pytest.approx(whole.groups["b"][spec].score)
    parts = sorted((tmp_path / "out").iterdir())
    rows = [row for part in parts for row in csv.DictReader(part.read_text().splitlines())]
    assert len(parts) == 4
    assert [row["id"] for row in rows] == [str(index) for index in TABLE.index]
    assert [float(row["cider"]) for row in rows] == pytest.approx(whole["cider"].segments)


def test_systems_may_be_spread_unevenly(client):
    frame = framed(TABLE.rename(columns={"domain": "system"}))
    scores = {name: r["chrf"].score for name, r in tg.evaluate_dask(frame, "chrf").items()}
    assert scores == pytest.approx(
        {g: r["chrf"].score for g, r in on_one_machine("chrf").groups.items()}
    )


@dataclass(frozen=True, kw_only=True)
class KillsItsWorkerOnce(tg.ChrF):
    marker: str = ""

    def statistics(self, batch):
        if "ferry" not in batch.pool.texts[0].lower() and not Path(self.marker).exists():
            Path(self.marker).touch()
            os._exit(1)
        return super().statistics(batch)


def test_a_killed_worker_changes_nothing(client, tmp_path):
    metric = KillsItsWorkerOnce(marker=str(tmp_path / "killed"))
    report = tg.evaluate_dask(saved_parts(tmp_path), metric)["system"]
    assert (tmp_path / "killed").exists()
    assert report["chrf"].score == pytest.approx(on_one_machine("chrf")["chrf"].score)


@pytest.mark.parametrize("where", ["local", "address"])
def test_the_command(textgauge, client, tmp_path, where):
    scheduler = "local" if where == "local" else client.scheduler.address
    words = ["score", *saved_parts(tmp_path), "--scheduler", scheduler, "-mbleu", "-mcider"]
    status, output, _ = textgauge(*words, "--format=json", "--segments=out")
    assert status == 0
    results, whole = json.loads(output)["systems"]["system"], on_one_machine()
    scores = {spec: result["score"] for spec, result in results.items()}
    assert scores == pytest.approx({spec: whole[spec].score for spec in ("bleu", "cider")})
    assert len(list(Path("out").iterdir())) == 3
    if where == "address":
        assert "new or empty folder" in textgauge(*words, "--segments=out")[2]
        assert "cannot go with --confidence" in textgauge(*words, "--confidence")[2]


def test_an_error_names_its_partition(client):
    frame = framed(TABLE.replace(REFERENCES[5][0], ""), 4)
    with pytest.raises(tg.InputError, match=r"partition 1: .*id '5'"):
        tg.evaluate_dask(frame, "bleu")


def test_files_that_overlap_are_refused_before_anything_is_written(client, tmp_path):
    table, paths = TABLE.assign(id=TABLE.index), [tmp_path / "a.parquet", tmp_path / "b.csv"]
    table[:8].to_parquet(paths[0])
    table[7:].to_csv(paths[1], index=False)
    with pytest.raises(tg.InputError, match=r"id '7' is repeated, in .*a\.parquet and .*b\.csv"):
        tg.evaluate_dask(paths, "chrf", segments=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    report = tg.evaluate_dask(paths, "chrf", columns={"id": "none"})["system"]
    every = pd.concat([table[:8], table[7:]])
    whole = tg.evaluate([*every["Prediction"]], [*every["reference"]], "chrf")
    assert report["chrf"].score == pytest.approx(whole["chrf"].score)


def test_only_a_system_s_own_ids_must_differ(client):
    table = TABLE[:6].assign(system=[*"aaabbb"], id=[1, 2, 3] * 2)
    assert list(tg.evaluate_dask(framed(table), "chrf")) == ["a", "b"]
    with pytest.raises(tg.InputError, match=r"id '1' of b is repeated, in partition 1 and .* 2"):
        tg.evaluate_dask(framed(table.assign(id=[1, 2, 3, 1, 2, 1])), "chrf")
    restarting = framed(TABLE).reset_index(drop=True)
    assert list(tg.evaluate_dask(restarting, "chrf")) == ["system"]


def test_a_file_without_the_others_references_is_refused(client, tmp_path):
    paths = saved_parts(tmp_path)
    TABLE[9:].drop(columns="reference").to_parquet(paths[-1])
    with pytest.raises(tg.InputError, match=r"c\.parquet: bleu needs references"):
        tg.evaluate_dask(paths, "bleu")


@pytest.mark.parametrize("container", [list, np.array])
def test_lists_of_references_survive_dask_s_conversion_to_strings(client, container):
    references = [[*filter(None, own)] for own in REFERENCES[:5]]
    table = pd.DataFrame({"hypothesis": HYPOTHESES[:5], "gold": [*map(container, references)]})
    oracle = sacrebleu.corpus_bleu(HYPOTHESES[:5], streams(references))
    report = tg.evaluate_dask(framed(table), "bleu")["system"]
    assert 100 * report["bleu"].score == pytest.approx(oracle.score)


def test_token_lists_that_dask_made_strings_are_refused_with_the_fix(client):
    table = pd.DataFrame({"hypothesis": [["a", "b"]] * 3, "reference": [["a", "c"]] * 3})
    with pytest.raises(tg.InputError, match="convert-string"):
        tg.evaluate_dask(framed(table), "rouge1")
    with dask.config.set({"dataframe.convert-string": False}):
        assert tg.evaluate_dask(framed(table), "rouge1")["system"]["rouge1"].score == 0.5


def test_thai_in_a_mostly_chinese_set_is_pointed_out(client):
    texts = ["今天下雨", "明天下雪", "วันนี้ฝนตก"]
    table = pd.DataFrame({"hypothesis": texts, "reference": texts})
    report = tg.evaluate_dask(framed(table), "bleu")["system"]
    assert any("tokenizer=zh/zh/char" in warning for warning in report.warnings)


def test_a_text_file_of_one_line_is_not_taken_for_a_header(client, tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    paths[0].write_text("a b\na c\n")
    paths[1].write_text('"d" e\n')
    report = tg.evaluate_dask(paths, "distinct1:tokenizer=none")["system"]
    assert [result.score for result in report.values()] == pytest.approx([5 / 6])


def test_a_misspelt_role_is_not_ignored():
    with pytest.raises(tg.InputError, match="Did you mean 'hypothesis'"):
        tg.evaluate_dask(framed(TABLE), "bleu", columns={"hypotheses": "domain"})
