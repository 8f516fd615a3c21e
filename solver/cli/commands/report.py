"""`canfield-solve report`, and the output options that `study` shares with it."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from solver.cli.options import Callback, json_option
from solver.cli.terminal import say, show, show_json
from solver.errors import InputError
from solver.studies.reports.outputs import FIGURE_FORMATS, Outputs

if TYPE_CHECKING:
    from solver.studies.reports.summary import Summary


def output_options(callback: Callback) -> Callback:
    """Passes `baseline`, `as_json` and `outputs`."""

    @click.option("--baseline", metavar="NAME", help="Compare with this setting, not the preset.")
    @json_option
    @click.option("--csv", metavar="FILE", help="Write a row for each seed and setting.")
    @click.option("--html", metavar="FILE", help="Write one page with the tables and figures.")
    @click.option("--figures", metavar="DIR", help="Save each figure as a file in this folder.")
    @click.option("--figure-format", type=click.Choice(FIGURE_FORMATS), help="The default is png.")
    @functools.wraps(callback)
    def with_outputs(figures: str | None, figure_format: str | None, **given: Any) -> Any:
        if figure_format and figures is None:
            raise InputError("--figure-format needs --figures DIR.")
        outputs = Outputs(given.pop("csv"), given.pop("html"), figures, figure_format or "png")
        if given["as_json"] and outputs.use_standard_output:
            raise InputError("--json prints JSON alone; give --csv or --html a file, not -.")
        return callback(outputs=outputs, **given)

    return with_outputs


def show_report(
    folders: Sequence[str | Path], baseline: str | None, outputs: Outputs, as_json: bool
) -> "Summary":
    from solver.studies.reports.documents import report_record, report_text
    from solver.studies.reports.summary import summarise_stored
    from solver.studies.store import Snapshot

    stored = Snapshot(folders)
    summary = summarise_stored(stored, baseline)
    try:
        outputs.write_rows(stored)
        outputs.draw(summary)
        if outputs.page and outputs.page.target != "-":
            say(f"The page is in {outputs.page.target}.")
    finally:
        # A file that cannot be written must not cost the report of a study that is not stored.
        if as_json:
            show_json(report_record(summary))
        elif not outputs.use_standard_output:
            show(report_text(summary))
    return summary


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@output_options
def command(folders: tuple[str, ...], **options: Any) -> None:
    """Report on a stored study, finished or not, or on several as one.

    A seed that is in several folders counts once. A FILE of - is standard output.
    """
    show_report(folders, **options)
