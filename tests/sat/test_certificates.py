"""Certificates: what they say, what `verify` accepts, and what becomes of the folder's files."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from solver import InputError, Rules, __version__, certify, deal, read_position, solve
from solver.sat.certificates import verify_certificate
from tests.games import cramped_game
from tests.samples import DEALS, run

DATA = Path(__file__).parents[1] / "data"
WHIZZ = Rules.preset("whizz")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def edit(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    """Four small losses that need a real proof, each with its folder. Those on the way verify."""
    found = []
    for seed in range(400):
        position, rules = cramped_game(seed, (16, 20), runs="any")
        if solve(position, rules).verdict == "lost":
            folder = tmp_path_factory.mktemp("proof")
            assert certify(position, rules, folder=folder).written
            assert verify_certificate(folder).verified
            if (folder / "proof.drat").read_text().count("\n") > 12:
                found.append((position, rules, folder))
            if len(found) == 4:
                return found
    pytest.fail("too few losses needed a proof")


@pytest.fixture
def folder(proofs, tmp_path):
    return Path(shutil.copytree(proofs[0][2], tmp_path / "proof"))


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_ctrl_c_in_a_check_leaves_the_next_ctrl_c_working(folder):
    # A proof that starts with the same true clause for ever keeps the checker busy.
    edit(folder / "proof.drat", lambda lines: lines[:1] * 10**6)
    code = """
import os, signal, sys, threading, time, solver
from pysat.solvers import Glucose4
propagate = Glucose4.propagate
def interrupted(checker, clause):
    Glucose4.propagate = propagate
    os.system(f"(sleep 0.1; kill -INT {os.getpid()}) &")
    return propagate(checker, clause)
Glucose4.propagate = interrupted
for call in (lambda: solver.verify_certificate(sys.argv[1]), lambda: signal.raise_signal(2)):
    try:
        call()
    except KeyboardInterrupt:
        print("stopped")
"""
    done = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "stopped\nstopped\n")


def test_a_certificate_needs_no_installed_package(proofs, tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.Distribution.discover", lambda **_: iter(()))
    assert certify(*proofs[0][:2], folder=tmp_path).written
    assert f"c release: {__version__}\n" in (tmp_path / "formula.cnf").read_text()


def test_a_certificate_names_its_game_and_its_events(proofs):
    for position, rules, folder in proofs:
        found = verify_certificate(folder)
        assert (found.rules, found.position.stock) == (rules, position.stock)
        assert found.position.shuffle_seed == position.shuffle_seed
        heading, _ = (folder / "formula.cnf").read_text().split("p cnf")
        assert heading.startswith("c canfield-solve: this position is lost")
        assert all(f"\nc {field}: " in heading for field in ("release", "goal", "event 0"))
        assert all(f": {card} enters" in heading for card in position.reserve)


def test_the_problem_line_counts_the_clauses(proofs):
    for _, _, folder in proofs:
        lines = (folder / "formula.cnf").read_text().splitlines()
        problem, *clauses = (line for line in lines if not line.startswith("c"))
        assert int(problem.split()[-1]) == len(clauses)


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("proof.drat", lambda lines: lines[: len(lines) // 2], "ends before"),
        ("proof.drat", lambda lines: [*lines[: len(lines) // 2], "0\n"], "does not follow"),
        ("proof.drat", lambda lines: ["0\n"], "does not follow"),
        ("proof.drat", lambda lines: ["999999999 0\n", *lines], "no clause"),
        ("proof.drat", lambda lines: ["seven\n", *lines], "no clause"),
        ("formula.cnf", lambda lines: [*lines, "4417 0\n"], "differs at line"),
        ("formula.cnf", lambda lines: [*lines[:-9], "0\n", *lines[-8:]], "differs at line"),
        ("formula.cnf", lambda lines: lines[:-1], "only a part"),
    ],
)
def test_a_damaged_certificate_is_refused(proofs, tmp_path, name, change, reason):
    for *_, original in proofs[:2]:
        shutil.copytree(original, tmp_path, dirs_exist_ok=True)
        edit(tmp_path / name, change)
        answer = run("verify --json", tmp_path)
        assert (answer.status, answer.json["verified"]) == (1, False)
        assert reason in answer.json["reason"]


def test_another_deals_formula_and_proof_are_refused_under_this_heading(proofs, folder):
    heading, _ = (folder / "formula.cnf").read_text().split("p cnf")
    shutil.copytree(proofs[1][2], folder, dirs_exist_ok=True)
    _, clauses = (folder / "formula.cnf").read_text().split("p cnf")
    (folder / "formula.cnf").write_text(f"{heading}p cnf{clauses}")
    shown = run("verify", folder)
    assert shown.status == 1
    assert "differs at line" in shown.prose


def test_verify_gives_the_game_and_reads_windows_line_ends(proofs, folder):
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    answer = run("verify --json", folder)
    assert (answer.status, answer.json["verified"]) == (0, True)
    assert answer.json["rules"] == proofs[0][1].to_dict()
    assert answer.json["deal"]["reserve"] == [*map(str, proofs[0][0].reserve)]


def test_what_cannot_be_checked_gets_one_line(folder, tmp_path):
    edit(folder / "formula.cnf", lambda lines: [lines[0], "c version: 3\n", *lines[2:]])
    for arguments, reason in [
        (("--seed 3", folder), "drop --seed"),
        (("", folder), "later release"),
        (("", tmp_path), "holds no certificate"),
        (("", DATA / "certificate-1"), "again with --certificate"),
    ]:
        refused = run(f"verify {arguments[0]}", arguments[1])
        assert (refused.status, refused.err.count("\n")) == (2, 1)
        assert reason in refused.err


def test_a_stored_certificate_of_version_2_verifies():
    # A change to the encoding fails here: it needs a new version, and a way to check this one.
    assert verify_certificate(DATA / "certificate-2").verified


@pytest.mark.parametrize(
    ("position", "rules", "budget", "reason"),
    [
        (deal(42), WHIZZ, {}, "can be won"),
        (deal(100), WHIZZ, {"max_nodes": 10}, "budget ran out"),
        (deal(100), WHIZZ, {"memory": 10**7}, "memory ran out"),
        (
            read_position(DEALS / "card-comes-back.txt", Rules.preset("classic")),
            Rules.preset("classic", from_foundations=True),
            {},
            "allows more than these rules do",
        ),
    ],
)
def test_where_there_is_no_proof_it_says_why(position, rules, budget, reason, tmp_path):
    certificate = certify(position, rules, folder=tmp_path / "proof", **budget)
    assert not certificate.written
    assert reason in certificate.text
    assert not (tmp_path / "proof").exists()


def test_after_a_won_deal_another_deals_proof_is_kept_apart(folder):
    before = files_in(folder)
    assert "earlier-1" in run("--seed 42 --json --certificate", folder).err
    assert [path.name for path in folder.iterdir()] == ["earlier-1"]
    assert files_in(folder / "earlier-1") == before


def test_a_games_own_certificate_stays_when_no_new_one_is_made(proofs, folder):
    before = files_in(folder)
    assert not certify(*proofs[0][:2], folder=folder, memory=10**7).written
    assert files_in(folder) == before


@pytest.mark.parametrize("name", ["formula.cnf", "proof.drat"])
def test_a_file_that_is_no_certificate_is_not_written_over(proofs, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        certify(*proofs[0][:2], folder=tmp_path)
    assert files_in(tmp_path) == {Path(name): b"mine"}


def command(*arguments, **options):
    words = [sys.executable, "-m", "solver", *map(str, arguments)]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, text=True, **options)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_leaves_the_old_certificate_whole(folder):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    before, arguments = files_in(folder), ("--seed", 42, "--rules", "classic", "--certificate")
    with command(*arguments, folder, stderr=subprocess.PIPE, preexec_fn=limit) as process:
        _, message = process.communicate()
    assert (process.returncode, message.count("\n")) == (2, 1)
    assert files_in(folder) == before


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
def test_a_certificate_keeps_to_the_memory(proofs, tmp_path):
    code = (
        "import sys; from solver.cli import run; run(sys.argv[1:]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    arguments = ["--seed", "100", "--certificate", tmp_path, "--memory", "250MB"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (tmp_path / "proof.drat").exists()
    assert int(done.stdout.split()[-1]) * 1024 < 250 * 10**6


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["whizz", "classic", "strict", "casino"])
def test_the_certificates_of_25_lost_deals_verify(preset, tmp_path):
    rules = Rules.preset(preset)
    certified = (
        position
        for position in (deal(seed, rules) for seed in itertools.count(1))
        if solve(position, rules, max_nodes=10**6).verdict == "lost"
        and certify(position, rules, folder=tmp_path, max_nodes=10**6).written
    )
    for position in itertools.islice(certified, 25):
        found = verify_certificate(tmp_path)
        assert (found.verified, found.position) == (True, position)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("drat-trim"), reason="needs drat-trim on the PATH")
def test_drat_trim_accepts_certificates_of_both_versions(proofs, tmp_path):
    assert certify(deal(100), WHIZZ, folder=tmp_path).written
    for folder in (DATA / "certificate-1", tmp_path, *(folder for *_, folder in proofs)):
        files = [folder / "formula.cnf", folder / "proof.drat"]
        assert b"s VERIFIED" in subprocess.run(["drat-trim", *files], capture_output=True).stdout
