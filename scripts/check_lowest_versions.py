"""Install the project at the lowest versions that it declares, and test that install.

The environment is a scratch one, made by uv on the oldest Python that the project supports.
Any arguments go to pytest, in place of a few tests that between them use every dependency.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = [
    "tests/cli/test_study.py",
    "tests/cli/test_solve.py",
    "tests/cli/interactive/test_terminal.py",
    "tests/sat/test_cdcl.py",
    "tests/formats",
    "tests/results/test_rebuild.py",
    "tests/studies",
    # Of the slow tests, only the one that needs dask.
    *("-m", "", "-k", "cluster or not slow"),
]


def main(arguments: list[str]) -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    with tempfile.TemporaryDirectory(prefix="canfield-lowest-") as scratch:
        oldest = project["requires-python"].removeprefix(">=")
        subprocess.run(["uv", "venv", "--python", oldest, scratch], check=True)
        install = ["uv", "pip", "install", "--python", scratch, "--resolution", "lowest-direct"]
        subprocess.run([*install, "--editable", ".[test]"], cwd=ROOT, check=True)
        # With no cache of its own, it could load kernels that other versions compiled.
        environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, "kernels"))}
        python = Path(scratch, "Scripts" if os.name == "nt" else "bin", "python")
        command = [str(python), "-m", "pytest", "-n0", *(arguments or TESTS)]
        return subprocess.run(command, cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
