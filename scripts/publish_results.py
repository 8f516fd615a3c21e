"""Grow results/: solve its studies, store them compactly, and remake its tables and figures.

\b
python scripts/publish_results.py                   # everything, largest last; it resumes
python scripts/publish_results.py strict presets    # only these studies
python scripts/publish_results.py --up-to 2000      # no setting beyond so many deals
python scripts/publish_results.py --tables-only     # from the committed studies
python scripts/publish_results.py --quick DIR       # a few deals of everything, into DIR

Work in progress is kept in runs/. Stop it at any time: results/ is whole after every step.
scripts/publishing/plan.py has the sizes and budgets.
"""

from dataclasses import replace
from pathlib import Path

import click

from publishing import pages
from publishing.growing import grow
from publishing.plan import STUDIES, steps
from solver.cli.options import COUNT
from solver.errors import InputError

ROOT = Path(__file__).parent.parent
_QUICK_DEALS, _QUICK_BUDGETS = 2, (2000,)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(STUDIES)), metavar="[STUDY]...")
@click.option("--up-to", type=COUNT)
@click.option("--tables-only", is_flag=True)
@click.option("--quick", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--workers", type=click.IntRange(1), help="The default is one a core.")
def main(
    names: tuple[str, ...],
    up_to: int | None,
    tables_only: bool,
    quick: Path | None,
    workers: int | None,
) -> None:
    if tables_only and names:
        raise click.UsageError("--tables-only solves nothing, so it stands alone.")
    if quick and quick.resolve() == ROOT.resolve():
        raise click.UsageError("--quick would replace the published results; name another folder.")
    target = quick or ROOT
    studies, runs = target / "results" / "studies", target / "runs"
    try:
        if not tables_only:
            for name, step in steps(names or STUDIES, _QUICK_DEALS if quick else up_to):
                batch = replace(step, budgets=_QUICK_BUDGETS, memory=None) if quick else step
                click.echo(f"{name}: {batch.deals:,} deals of {batch.rules[0].name}...", err=True)
                if grow(batch, runs / "results" / name, studies / name, workers) and not quick:
                    pages.write(ROOT, target)
        pages.write(ROOT, target)
    except InputError as error:
        raise click.UsageError(str(error)) from None


if __name__ == "__main__":
    main()
