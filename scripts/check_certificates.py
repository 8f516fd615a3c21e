"""Have drat-trim check the certificates of lost deals, and the first with half of its proof.

python scripts/check_certificates.py PATH_TO_DRAT_TRIM --losses 25 whizz classic strict casino
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from solver import Rules, certify, deal, solve
from solver.certificates import FORMULA_NAME, PROOF_NAME


def is_verified(checker: Path, folder: Path) -> bool:
    command = [checker.resolve(), folder / FORMULA_NAME, folder / PROOF_NAME]
    return "s VERIFIED" in subprocess.run(command, capture_output=True, text=True).stdout


@click.command(help=__doc__)
@click.argument("checker", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("presets", nargs=-1, required=True)
@click.option("--losses", default=25, show_default=True, help="For each preset.")
def main(checker: Path, presets: tuple[str, ...], losses: int) -> None:
    failed = False
    for rules in map(Rules.preset, presets):
        verified = tried = 0
        damaged: bool | None = None
        for seed in itertools.count(1):
            with tempfile.TemporaryDirectory() as name:
                folder, position = Path(name), deal(seed, rules)
                if solve(position, rules, max_nodes=10**6).verdict != "lost":
                    continue
                if not certify(position, rules, folder=folder).written:
                    continue
                tried += 1
                verified += is_verified(checker, folder)
                proof = (folder / PROOF_NAME).read_text().splitlines(keepends=True)
                if damaged is None and len(proof) > 100:
                    (folder / PROOF_NAME).write_text("".join(proof[len(proof) // 2 :]))
                    damaged = is_verified(checker, folder)
            if tried == losses:
                break
        half = {None: "was not tried", True: "was ACCEPTED", False: "was refused"}[damaged]
        click.echo(f"{rules.name} 1-{seed}: {verified} of {tried} verified; half a proof {half}")
        failed |= verified < tried or bool(damaged)
    sys.exit(failed)


if __name__ == "__main__":
    main()
