"""The arguments of the commands that resample, and their HTML reports."""

import argparse
from collections.abc import Callable
from typing import Any


def add_resampling_arguments(parser: argparse.ArgumentParser, default: str = "1,000") -> None:
    group = parser.add_argument_group("resampling")
    group.add_argument("--resamples", type=int, metavar="N", help=f"default: {default}")
    group.add_argument("--seed", type=int, default=0, help="default: 0")
    group.add_argument("--level", type=_level, default=0.95, help="of intervals (default: 0.95)")


def _level(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        # In the literature, "level" is what correlate calls --by.
        raise argparse.ArgumentTypeError(
            f"this is the confidence level, such as 0.95, and not {word!r}. To correlate at the "
            "level of segments or systems, use --by all, --by item or --by system"
        ) from None


def resampling_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that are set, as keyword arguments."""
    options = {name: getattr(arguments, name) for name in ("resamples", "seed", "level")}
    return {name: value for name, value in options.items() if value is not None}


def add_html_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", help="also write a report as one offline page")


def html_writer(path: str | None) -> Callable[[Any], None]:
    """What writes a result to `path`, if there is one. A missing extra fails before any work."""
    if not path:
        return lambda result: None
    from textgauge.render.html import require_report_extra, write_html

    require_report_extra()
    return lambda result: write_html(result, path)
