"""Rebuild results/: solve its studies, store them compactly, and remake its tables and figures.

\b
python scripts/publish_results.py                  # everything; hours, and it resumes
python scripts/publish_results.py strict presets   # solve only these studies
python scripts/publish_results.py --correct        # solve only the rows in doubt again
python scripts/publish_results.py --tables-only    # from the committed studies
python scripts/publish_results.py --quick DIR      # a few deals of everything, into DIR

Work in progress is kept in runs/results. scripts/publishing/plan.py has the sizes and budgets.
"""

from pathlib import Path

import click

from publishing import pages
from publishing.archive import archive
from publishing.correction import correct
from publishing.plan import STUDIES, Batch
from solver import study
from solver.errors import InputError

ROOT = Path(__file__).parent.parent


def solve_batches(batches: list[Batch], folder: Path, workers: int | None) -> None:
    for batch in batches:
        for budget in batch.budgets:
            study(
                f"1-{batch.deals}",
                batch.rules,
                out=folder,
                max_nodes=budget,
                best_score=batch.best_score,
                player=batch.players,
                workers=workers,
                progress=True,
            )


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(STUDIES)), metavar="[STUDY]...")
@click.option("--correct", "correcting", is_flag=True)
@click.option("--tables-only", is_flag=True)
@click.option("--quick", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--workers", type=click.IntRange(1), help="The default is one a core.")
def main(
    names: tuple[str, ...],
    correcting: bool,
    tables_only: bool,
    quick: Path | None,
    workers: int | None,
) -> None:
    if tables_only and names:
        raise click.UsageError("--tables-only solves nothing, so it takes no study.")
    if quick and quick.resolve() == ROOT.resolve():
        raise click.UsageError("--quick would replace the published results; name another folder.")
    target = quick or ROOT
    try:
        for name in () if tables_only else names or STUDIES:
            if correcting:
                correct(
                    target / "results" / "studies" / name,
                    target / "runs" / "corrected" / name,
                    workers,
                )
                continue
            folder = target / "runs" / "results" / name
            solve_batches(
                [batch.quick() if quick else batch for batch in STUDIES[name]], folder, workers
            )
            archive(folder, target / "results" / "studies" / name)
        pages.write(ROOT, target)
    except InputError as error:
        raise click.UsageError(str(error)) from None


if __name__ == "__main__":
    main()
