"""The files that a report can be saved as."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from solver.errors import InputError
from solver.files import STANDARD_OUTPUT, OutputFile, check_place, is_page, is_sealed

if TYPE_CHECKING:
    from solver.studies.reports.summary import Summary
    from solver.studies.store import Snapshot

FIGURE_FORMATS = ("png", "svg", "pdf")
FIGURE_NAMES = (
    *("money", "rates", "scores", "features", "convergence", "effort", "hardest", "heat-map"),
    *("fewest-redeals", "redeals", "reserve-size", "columns", "draw", "player-effort"),
)
PAGE_TITLE = "Canfield study"

Target = str | os.PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Where each goes, if anywhere. They are checked at once, not after hours of solving."""

    csv: Target = None
    html: Target = None
    figures: Target = None
    figure_format: str = FIGURE_FORMATS[0]

    def __post_init__(self) -> None:
        if self.figure_format not in FIGURE_FORMATS:
            raise InputError(f"figures are png, svg or pdf, not {self.figure_format!r}.")
        if self.figures == STANDARD_OUTPUT:
            raise InputError("figures need a folder; they cannot go to standard output.")
        taken = set()
        for target in (self.csv, self.html, self.figures):
            if target is not None:
                if (place := os.path.realpath(target)) in taken:
                    raise InputError(f"two outputs cannot both go to {target}.")
                taken.add(place)
        if self.csv is not None:
            _rows_file(self.csv)
        if self.html is not None:
            _page_file(self.html)
        if self.figures is not None:
            check_place(self.figures, is_folder=True)
            # Which of them are drawn is known only once the study has run.
            for name in FIGURE_NAMES:
                _figure_file(self.figures, name, self.figure_format)

    def check_apart_from(self, folder: str) -> None:
        for target in (self.csv, self.html):
            if target is not None and os.path.realpath(target) == os.path.realpath(folder):
                raise InputError(f"the study and its report cannot both go to {folder}.")

    @property
    def use_standard_output(self) -> bool:
        return STANDARD_OUTPUT in (self.csv, self.html)

    def write_rows(self, stored: "Snapshot") -> None:
        if self.csv is not None:
            from solver.studies.reports.frames import write_csv

            with _rows_file(self.csv).open() as file:
                write_csv(stored, file)

    def draw(self, summary: "Summary") -> None:
        if self.html is None and self.figures is None:
            return
        from solver.studies.reports.page import report_page
        from solver.studies.reports.plots import plots

        drawn = list(plots(summary))
        if self.html is not None:
            _page_file(self.html).write(report_page(PAGE_TITLE, summary, drawn).encode(), "html")
        if self.figures is not None:
            for plot in drawn:
                file = _figure_file(self.figures, plot.name, self.figure_format)
                file.write(plot.image(self.figure_format), self.figure_format)


def _rows_file(target: str | os.PathLike[str]) -> OutputFile:
    def is_ours(file: BinaryIO) -> bool:
        from solver.studies.reports.frames import is_our_csv

        return is_our_csv(file)

    return OutputFile(target, "a study's rows", is_ours)


def _page_file(target: str | os.PathLike[str]) -> OutputFile:
    sign = f"<title>{PAGE_TITLE}</title>"
    return OutputFile(target, "a study's report", lambda file: is_page(file, sign))


def _figure_file(folder: str | os.PathLike[str], name: str, file_format: str) -> OutputFile:
    path = Path(folder, f"{name}.{file_format}")
    return OutputFile(path, "a study's figure", lambda file: is_sealed(file.read(), file_format))
