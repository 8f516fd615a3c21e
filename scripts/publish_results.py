"""Bring results/ up to its plan: solve what its studies lack, and remake its tables and figures.

\b
python scripts/publish_results.py                   # every study; it resumes
python scripts/publish_results.py strict presets    # only these
python scripts/publish_results.py --tables-only     # from the studies as they are
python scripts/publish_results.py --quick DIR       # a few deals of everything, into DIR

scripts/publishing/plan.py has the sizes and budgets.
"""

from dataclasses import replace
from pathlib import Path

import click

from publishing import pages
from publishing.growing import grow
from publishing.plan import STUDIES
from solver.errors import InputError

ROOT = Path(__file__).parent.parent


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(STUDIES)), metavar="[STUDY]...")
@click.option("--tables-only", is_flag=True)
@click.option("--quick", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--workers", type=click.IntRange(1), help="The default is one a core.")
def main(
    names: tuple[str, ...], tables_only: bool, quick: Path | None, workers: int | None
) -> None:
    if tables_only and names:
        raise click.UsageError("--tables-only solves nothing, so it stands alone.")
    if quick and quick.resolve() == ROOT.resolve():
        raise click.UsageError("--quick would replace the published results; name another folder.")
    target = quick or ROOT
    try:
        for name in () if tables_only else names or STUDIES:
            batches = STUDIES[name]
            if quick:
                batches = [replace(b, deals=2, budgets=(2000,), memory=None) for b in batches]
            click.echo(f"{name}...", err=True)
            grow(target / "results" / "studies" / name, batches, workers)
        pages.write(ROOT, target)
    except InputError as error:
        raise click.UsageError(str(error)) from None


if __name__ == "__main__":
    main()
