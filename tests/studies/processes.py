"""Real runs of `canfield-solve study` in processes of their own."""

import shutil
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil

INSTALLED = str(Path(sysconfig.get_path("scripts"), "canfield-solve"))
# Small batches, each slowed and stored at once, give a short study many moments to be killed at.
_MAIN = """
import time
from solver.cli import main
from solver.studies import run, store
run._MAX_BATCH_ROWS = 8
add = store.Writer.add
store.Writer.add = lambda writer, *rows: (add(writer, *rows), time.sleep(0.01), writer.flush())
main()
"""
STUDY = ["--seeds", "1-240", "--redeals", "2,unlimited", "--max-nodes", "500"]
STUDY += ["--memory", "50MB", "--engine", "search", "--json"]


def enter_shared_folder(tmp_path_factory, monkeypatch):
    """The same folder for every test, emptied. Idle workers serve only a study in their folder."""
    (folder := tmp_path_factory.getbasetemp() / "shared").mkdir(exist_ok=True)
    for path in folder.iterdir():
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    monkeypatch.chdir(folder)
    return folder


@contextmanager
def started(*command):
    """A process in its own group, which is killed with its children when the context ends."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, *map(str, command)], start_new_session=True, **pipes) as run:
        try:
            yield run
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*run.children(), run]:
                    process.kill()


def study_in(folder, *options):
    out = ["--out", folder] if folder else []
    return started("-c", _MAIN, "study", *STUDY, *out, *options)


def workers_of(run):
    """Its children, less loky's resource trackers."""
    return [child for child in run.children() if "--process-name" in child.cmdline()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def chunks(folder):
    return len(list(folder.glob("rows/*.parquet")))


def stored_rows(folder):
    """Every row on disk, with any that is there twice, less the time it took."""
    rows = pd.read_parquet(folder / "rows").drop(columns="seconds")
    return sorted(rows.astype(object).fillna("").itertuples(index=False))
