import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import textgauge as tg


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(name, *rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return name

    return written


@pytest.fixture
def joined(write):
    """Reads two systems of three lines with these rows of a ratings file."""
    systems = [write("a.txt", "a0", "a1", "a2"), write("b.txt", "b0", "b1", "b2")]
    references = write("ref.txt", "r0", "r1", "r2")

    def read(*rows, **options):
        ratings = write("human.csv", *rows)
        return tg.read_ratings(systems, "q", ratings=ratings, references=references, **options)

    return read


def by_text(ratings, aspect="q"):
    pairs = zip(ratings.corpus.systems["system"].texts, ratings.mean(aspect), strict=True)
    return {text: rating for text, rating in pairs if not np.isnan(rating)}


def test_nested_fields(write):
    rows = [
        {"hypothesis": "x", "references": ["y", "z"], "human": {"fluency": 1, "사실": None}},
        {"hypothesis": "w", "references": ["y"], "human": {"fluency": 2, "사실": 4}},
    ]
    path = write("data.jsonl", *rows)
    assert list(tg.read_ratings(path, "human").human) == ["human.fluency", "human.사실"]
    assert by_text(tg.read_ratings(path, "human.fluency"), "human.fluency") == {"x": 1, "w": 2}
    assert by_text(tg.read_ratings(path, "사실"), "사실") == {"w": 4}


@pytest.mark.parametrize("first", [0, 1])
def test_ratings_join_by_line_number_in_any_order(joined, first):
    found = joined("id,system,q", f"{2 + first},b,5", f"{first},a,1", f"{first},a,2", "1,other,9")
    assert by_text(found) == {"a0": 1.5, "b2": 5}
    assert found.human["q"].shape == (6, 2)
    assert "not given: other" in found.warnings[0]


def test_line_numbers_are_never_guessed(joined):
    rows = "id,system,q", "1,a,1", "2,b,2"
    with pytest.raises(tg.InputError, match="--first-id"):
        joined(*rows)
    assert by_text(joined(*rows, first_id=1)) == {"a0": 1, "b1": 2}


def test_ratings_without_ids_join_by_position(joined):
    found = joined("system,q", "b,4", "a,1", "a,2", "b,5", "b,NA", "a,3")
    assert by_text(found) == {"a0": 1, "a1": 2, "a2": 3, "b0": 4, "b1": 5}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["id,system,q", "0,a,1", "7,b,2"], "line 3 rates id '7' of b"),
        (["id,system,q", "0,a,1", "3,b,2"], "both 0 and 3"),
        (["id,system,q", "0,A,1", "1,B,2"], "same names"),
        (["id,q", "0,1"], "several outputs have the id"),
        (["system,q", "a,1", "b,2"], "3 outputs of a and human.csv has 1 rating"),
        (["id,system,q", "0,a,good"], "line 2: 'q' is 'good'"),
        (["id,system,q", "0,a,1", ",a,2"], "line 3: 'id' is empty"),
        (["id,system,quality", "0,a,1"], "Unknown rating field 'q'"),
    ],
)
def test_misaligned_ratings(joined, rows, message):
    with pytest.raises(tg.InputError, match=message):
        joined(*rows)


def test_another_tool_s_scores_join_by_id(write):
    scores = write("scores.csv", "seg,system,comet", "x,a,0.5", "y,a,0.25", "x,b,")
    ratings = write("human.tsv", "seg\tsystem\tq", "y\ta\t[1, 3]", "x\tb\t4")
    found = tg.read_ratings(scores, "q", scores="comet", ratings=ratings, columns={"id": "seg"})
    assert found.corpus is None
    np.testing.assert_equal(found.scores["comet"], [0.5, 0.25, np.nan])
    np.testing.assert_equal(found.mean("q"), [np.nan, 2, 4])


def test_a_table_with_references_in_another_file(write):
    data = write("data.csv", "id,hypothesis,q", "x,hx,1", "y,hy,2")
    found = tg.read_ratings(data, "q", references=write("r.csv", "id,reference", "y,ry", "x,rx"))
    assert (by_text(found), found.corpus.references.texts) == ({"hx": 1, "hy": 2}, ["rx", "ry"])


def test_a_misspelt_role_is_not_ignored(write):
    with pytest.raises(tg.InputError, match="Did you mean 'reference'"):
        tg.read_ratings(write("a.csv", "hypothesis,q", "x,1"), "q", columns={"references": "q"})


def test_a_row_for_each_rater(write):
    rows = "id,system,hypothesis,q", "1,a,x,1", "1,b,x,5", "1,a,x,2", "1,a,another sample,4"
    assert tg.read_ratings(write("long.csv", *rows), "q").mean("q").tolist() == [1.5, 5, 4]


def test_pairs_as_objects_or_as_texts(write):
    nested = {"id": 1, "reference": "r", "better": {"hypothesis": "b", "tool": 2}}
    nested["worse"] = {"hypothesis": "w", "tool": 1}
    found = tg.read_ratings(write("pairs.jsonl", nested, nested), scores="tool")
    assert (found.items.tolist(), found.inputs.tolist()) == ([0, 0, 1, 1], [0] * 4)
    assert found.scores["tool"].tolist() == [2, 1, 2, 1]
    flat = tg.read_ratings(write("pairs.csv", "reference,rejected,chosen", "r,w,b"))
    assert by_text(flat, "preference") == by_text(found, "preference") == {"b": 1, "w": 0}


@pytest.mark.parametrize(
    ("hypothesis", "heading", "references"),
    [("x", "reference", ["y", "z"]), ("['y']", "references", ["['y', 'z']"])],
)
def test_lists_in_cells_are_read_as_for_scoring(write, hypothesis, heading, references):
    path = write("a.csv", f"hypothesis,{heading},q", f"{hypothesis},\"['y', 'z']\",1")
    assert tg.read_ratings(path, "q").corpus.references.texts == references


def test_a_conversation_is_no_source(write):
    path = write("a.jsonl", {"prompt": [{"role": "user"}], "output": "x", "gold": "y", "q": 1})
    assert tg.read_ratings(path, "q").corpus.sources is None


def test_rows_with_other_references_are_not_one_output(write):
    path = write("a.csv", "id,system,output,reference,q", "1,s,x,y,1", "1,s,x,z,2")
    found = tg.read_ratings(path, "q")
    assert (found.corpus.references.texts, found.mean("q").tolist()) == (["y", "z"], [1, 2])


def test_ratings_stay_with_their_row_when_another_column_joins_the_references(write):
    data = write("a.csv", "id,image_id,output,q", "1,2,x,1", "2,1,y,2")
    found = tg.read_ratings(data, "q", references=write("r.csv", "image_id,gold", "1,ry", "2,rx"))
    assert (by_text(found), found.corpus.references.texts) == ({"x": 1, "y": 2}, ["rx", "ry"])


@pytest.mark.parametrize(
    ("outputs", "ratings"),
    [
        (["output", "x", "y"], ["id,q", "2,1", "1,2"]),
        (["id,output", "2,x", "1,y"], ["q", "1", "2"]),
    ],
)
def test_shuffled_line_numbers_are_not_matched_by_position(write, outputs, ratings):
    data, human = write("a.csv", *outputs), write("human.csv", *ratings)
    with pytest.raises(tg.InputError, match="out of order"):
        tg.read_ratings(data, "q", ratings=human)
    found = tg.read_ratings(data, "q", ratings=human, columns={"id": "none"})
    assert by_text(found) == {"x": 1, "y": 2}


def test_systems_in_different_orders_are_not_matched_by_position(write):
    systems = [write("a.csv", "id,output", "p,1", "q,2"), write("b.csv", "id,output", "q,3", "p,4")]
    ratings = write("human.csv", "system,q", "a,1", "a,2", "b,3", "b,4")
    with pytest.raises(tg.InputError, match="Give it an id column"):
        tg.read_ratings(systems, "q", ratings=ratings)


def test_a_sheet_can_be_chosen(tmp_path):
    book = openpyxl.Workbook()
    for name, rating in (("first", 1), ("second", 2)):
        sheet = book.create_sheet(name)
        sheet.append(["output", "q"])
        sheet.append(["x", rating])
    book.save(tmp_path / "a.xlsx")
    assert by_text(tg.read_ratings(tmp_path / "a.xlsx", "q", sheet="second")) == {"x": 2}


def test_data_in_memory_is_sent_to_ratings(write):
    frame = pd.DataFrame({"hypothesis": ["a", "b"], "q": [1, 2]})
    path = write("t.csv", "hypothesis,q", "a,1", "b,2")
    for data, human in ((frame, "q"), (frame.to_dict("records"), "q"), (path, frame.q)):
        with pytest.raises(tg.InputError, match=r"in memory, use tg\.Ratings"):
            tg.read_ratings(data, human)
