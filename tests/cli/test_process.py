"""What only a real process shows: imports, signals, pipes and terminals."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from solver.cli.commands import NAMES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")

PROGRAM = [sys.executable, "-m", "solver"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
ENDLESS = ["--seeds", "1-4000000000", "--max-nodes", "10"]


def python(code):
    return [sys.executable, "-c", code]


def test_help_imports_nothing_heavy():
    code = f"""
import sys
from solver.cli import run
for command in [[], *([name] for name in {NAMES})]:
    assert run([*command, "--help"]) == 0
heavy = {{"numba", "numpy", "pandas", "scipy", "pyarrow", "solver.sat.certificates"}}
sys.exit(" ".join(heavy & set(sys.modules)) or 0)
"""
    done = subprocess.run(python(code), **PIPES)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Usage: canfield-solve") == len(NAMES) + 1


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*PROGRAM, *ENDLESS], **PIPES) as process:
        assert process.stdout.readline().startswith("Seed 1:")
        process.stdout.close()
        messages = [line for line in process.stderr if not line.startswith("Compiling")]
    assert (process.returncode, messages) == (141, [])


def test_ctrl_c_ends_a_run_with_status_130():
    with subprocess.Popen([*PROGRAM, *ENDLESS], **PIPES) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert errors.endswith("Interrupted.\n")
    assert "Traceback" not in errors


def test_a_first_run_says_that_it_compiles_and_can_be_interrupted(tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    with subprocess.Popen([*PROGRAM, "--seed", "42", "--json"], env=fresh, **PIPES) as process:
        assert process.stderr.readline().startswith("Compiling")
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert process.returncode == 130


def test_ctrl_c_does_not_wait_for_the_compiler_to_return():
    # A hash that takes hours stands in for LLVM: both let other threads run, but no handler.
    code = """
import hashlib
from solver.cli.terminal import _exit_on_interrupt
with _exit_on_interrupt():
    print(flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 640)
"""
    with subprocess.Popen(python(code), **PIPES) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def on_a_terminal(command, **variables):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with (
        subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env),
        os.fdopen(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def test_a_terminal_gets_colour_unless_no_color_is_set():
    assert "\x1b[1m" in on_a_terminal([*PROGRAM, "rules"])
    assert "\x1b" not in on_a_terminal([*PROGRAM, "rules"], NO_COLOR="1")


def test_a_long_search_shows_progress_only_on_a_terminal():
    code = """
import time
from solver.cli.terminal import progress_bar
with progress_bar("nodes") as advance:
    time.sleep(1.1)
    advance(2_500_000)
"""
    with subprocess.Popen(python(code), **PIPES) as piped:
        assert "2.50M nodes" in on_a_terminal(python(code))
        assert piped.communicate() == ("", "")
