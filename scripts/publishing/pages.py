"""Writes the tables into their places in the pages, and the CSVs and figures beside them."""

import re
from dataclasses import replace
from pathlib import Path

from publishing import headline
from publishing.findings import Findings
from publishing.plan import BY_REDEALS
from publishing.tables import blocks, csv_files
from solver.game.rules import PRESETS
from solver.studies.reports.figures import Sweep, by_setting, curve, scores
from solver.studies.reports.plots import Plot

PAGES = (Path("README.md"), Path("results/README.md"), Path("docs/rules.md"))
_BLOCK = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def texts(findings: Findings, root: Path) -> dict[Path, str]:
    """What each page and CSV should hold, by its path from the root of the repository."""
    parts = blocks(findings)

    def filled(page: Path) -> str:
        text = (root / page).read_text(encoding="utf-8")
        return _BLOCK.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", text)

    csvs = {Path("results", name): text for name, text in csv_files(findings).items()}
    return {page: filled(page) for page in PAGES} | csvs


def images(findings: Findings) -> dict[Path, bytes]:
    by_redeals = [findings.rate(rules, who) for rules in BY_REDEALS for who in (None, "expert")]
    by_preset = [replace(findings.rate(rules), label=name) for name, rules in PRESETS.items()]
    figures = {
        "headline": headline.figure(findings),
        "redeals": curve(Sweep.of(by_redeals, "redeals")),
        "presets": by_setting(sorted(by_preset, key=lambda entry: -(entry.rate or 0))),
        "scores": scores(findings.groups["scores"].settings),
    }
    return {
        Path("results", "figures", f"{name}.png"): Plot(name, "", figure).image("png")
        for name, figure in figures.items()
    }


def write(source: Path, target: Path) -> None:
    """Fill the pages of `source` from the studies under `target`, and write them there."""
    findings = Findings(target / "results" / "studies")
    encoded = {path: text.encode() for path, text in texts(findings, source).items()}
    for path, content in (encoded | images(findings)).items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_bytes(content)
