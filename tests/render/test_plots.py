import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread

import textgauge as tg
from tests.texts import HYPOTHESES, REFERENCES
from textgauge.render.figure import Plot

NAMES = ["基线系统", "새 모델", "نظام جديد", "_$x^$ <b>&"]


@pytest.fixture(scope="module")
def comparison():
    systems = {name: HYPOTHESES[n:] + HYPOTHESES[:n] for n, name in enumerate(NAMES)}
    return tg.compare(systems, REFERENCES, "chrf", groups="a b a b a b".split())


def labelled(label):
    def draw(axes):
        axes.text(0, 0.5, label, fontsize=40)
        axes.set_axis_off()

    return Plot("", "", draw, height=1)


def test_every_plot_names_its_systems_as_text(comparison):
    plots = tg.plots(comparison)
    kinds = "scores", "differences", "distribution", "length", "groups"
    assert list(plots) == [f"{kind}/chrf" for kind in kinds]
    for plot in plots.values():
        text = "".join(ElementTree.fromstring(plot._repr_svg_()).itertext())
        assert all(name in text for name in NAMES)


def test_a_plot_draws_the_scores_on_the_table_s_scale(comparison):
    lines = tg.plots(comparison)["scores/chrf"].figure().axes[0].lines
    results = [report["chrf"] for report in comparison.reports.values()]
    drawn = np.concatenate([line.get_xdata() for line in lines])
    assert drawn == pytest.approx([100 * x for r in results for x in (*r.interval, r.score)])


def test_series_differ_by_more_than_colour(comparison):
    lines = tg.plots(comparison)["length/chrf"].figure().axes[0].lines
    assert len({line.get_marker() for line in lines}) == len(NAMES)


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_plot_is_saved_alike_whatever_the_user_s_settings(comparison, tmp_path, suffix, start):
    plot = tg.plots(comparison)["length/chrf"]
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    plot.save(first, dpi=60)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "red"}):
        plot.save(second, dpi=60)
        assert matplotlib.rcParams["text.usetex"]
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.filterwarnings("error:Glyph")
def test_every_character_is_set_in_a_font_that_has_it():
    figure = labelled("基 한 ع א ไ").figure()
    figure.draw_without_rendering()
    figure.axes[0].texts[0].set_fontfamily("DejaVu Sans")
    with pytest.raises(UserWarning, match="missing from font"):
        figure.draw_without_rendering()


def test_right_to_left_text_runs_from_the_right(tmp_path):
    def column_heights(label):
        labelled(label).save(tmp_path / "text.png", dpi=72)
        heights = (imread(tmp_path / "text.png")[..., 0] < 0.5).sum(axis=0)
        return heights[heights > 0]

    # The tall final nun is written last and the short yod first, so the nun is on the left.
    heights = column_heights("ייין")
    assert heights.argmax() < len(heights) / 4
    # Joined Arabic letters leave no gaps, and are narrower than the same letters apart.
    assert len(column_heights("بببب")) < 0.7 * len(column_heights("ب ب ب ب"))


def test_a_character_that_no_font_has_is_refused_and_not_saved_as_a_box(tmp_path):
    plot = labelled("\U0002a6d0")
    with pytest.raises(tg.MissingDependencyError, match="fonts-noto-cjk"):
        plot.save(tmp_path / "plot.png")
    assert not list(tmp_path.iterdir())
    assert "\U0002a6d0" in plot.svg()


def test_an_unknown_format_or_a_missing_extra_names_the_fix(comparison, tmp_path, monkeypatch):
    with pytest.raises(tg.InputError, match=r"\.svg, \.png or \.pdf"):
        labelled("a").save(tmp_path / "plot.jpeg")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(tg.MissingDependencyError, match=r"textgauge\[report\]"):
        tg.plots(comparison)


def test_scores_that_differ_only_by_rounding_are_one_bar():
    report = tg.evaluate(["a b", "c d", "e f"], ["a b", "c d", "e f"], "cider")
    report["cider"].segments = np.array([9.999999999999998, 10.0, 10.000000000000002])
    (bars,) = tg.plots(report)["distribution/cider"].figure().axes[0].patches
    heights, _, baseline = bars.get_data()
    assert np.count_nonzero(heights != baseline) == 1
