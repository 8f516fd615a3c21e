"""The files that a report can be saved as."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from solver.errors import InputError

if TYPE_CHECKING:
    from solver.studies.reports.summary import Summary
    from solver.studies.store.folder import Snapshot

STANDARD_OUTPUT = "-"
FIGURE_FORMATS = ("png", "svg", "pdf")
PAGE_TITLE = "Canfield study"
# What every release has written near the start of each file.
_CSV_SIGN, _PAGE_SIGN = "seed,setting,verdict,nodes,seconds,", f"<title>{PAGE_TITLE}</title>"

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
        for target, is_folder in ((self.csv, False), (self.html, False), (self.figures, True)):
            if target is not None:
                if (place := os.path.realpath(target)) in taken:
                    raise InputError(f"two outputs cannot both go to {target}.")
                taken.add(place)
                if target != STANDARD_OUTPUT:
                    check_place(target, is_folder)
        check_replaceable(self.csv, _CSV_SIGN, "a study's rows")
        check_replaceable(self.html, _PAGE_SIGN, "a study's report")

    def check_apart_from(self, folder: str) -> None:
        for target in (self.csv, self.html):
            if target is not None and os.path.realpath(target) == os.path.realpath(folder):
                raise InputError(f"the study and its report cannot both go to {folder}.")

    @property
    def use_standard_output(self) -> bool:
        return STANDARD_OUTPUT in (self.csv, self.html)

    def write_rows(self, stored: "Snapshot") -> None:
        if self.csv is not None:
            from solver.studies.reports.export import write_csv

            with _opened(self.csv) as file:
                write_csv(stored, file)

    def draw(self, summary: "Summary") -> None:
        if self.html is None and self.figures is None:
            return
        from solver.studies.reports.page import report_page
        from solver.studies.reports.plots import plots

        drawn = list(plots(summary))
        if self.html is not None:
            with _opened(self.html) as file:
                file.write(report_page(summary, drawn).encode())
        if self.figures is not None:
            for plot in drawn:
                with _opened(Path(self.figures, f"{plot.name}.{self.figure_format}")) as file:
                    file.write(plot.image(self.figure_format))


def check_replaceable(target: Target, sign: str, kind: str) -> None:
    """A file may take the place only of an empty one, or of one with `sign` near its start."""
    if target is not None and target != STANDARD_OUTPUT and Path(target).is_file():
        with Path(target).open(encoding="ascii", errors="replace") as file:
            if (start := file.read(512)) and sign not in start:
                raise InputError(f"cannot write {target}: it is there already, and is not {kind}.")


def check_place(target: str | os.PathLike[str], is_folder: bool = False) -> None:
    if not os.fspath(target):
        raise InputError("an output needs a name; this one is empty.")
    path = Path(target)
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest.is_dir() != (is_folder or nearest != path):
        kind = "a folder, not a file" if nearest.is_dir() else "a file, not a folder"
        raise InputError(f"cannot write {path}: {nearest} is {kind}.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied.")
    if path.name == "study.json" or path.suffix == ".parquet":
        raise InputError(f"cannot write {path}: that is a name for a study's own files.")


@contextmanager
def _opened(target: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    from solver.formats.whole_files import written_whole

    path = Path(target)
    if target == STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.is_symlink() or (path.exists() and not path.is_file()):
        # A link, a pipe or a device is written through, never replaced.
        with path.open("wb") as file:
            yield file
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as file:
            yield file
