"""Plots docs/performance.svg from the first table of docs/performance.md. It needs matplotlib."""

import itertools
from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).parents[1] / "docs"


def read_first_table() -> list[list[str]]:
    lines = (DOCS / "performance.md").read_text().splitlines()
    table = itertools.takewhile(bool, itertools.dropwhile(lambda line: line[:1] != "|", lines))
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table][2:]


def main() -> None:
    rows = read_first_table()
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "gridlog"}
    figure, axes = pyplot.subplots(figsize=(8, 4.5), layout="constrained")
    for name, column, offset, color in (
        ("CUDA's printf", 5, -0.2, "#999"),
        ("gridlog", 6, 0.2, "#27a"),
    ):
        times = [float(row[column].replace(",", "")) for row in rows]
        bars = axes.barh(
            [i + offset for i in range(len(rows))], times, 0.4, label=name, color=color
        )
    axes.bar_label(bars, [row[7] for row in rows], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [f"{row[0]}, {row[1]} lines" for row in rows])
    axes.set(xscale="log", xlabel="Launch to last byte, in ms")
    axes.invert_yaxis()
    axes.legend(loc="upper right")
    figure.savefig(
        DOCS / "performance.svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )


if __name__ == "__main__":
    main()
