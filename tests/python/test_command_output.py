"""Output files appear whole or not at all."""

import os
import resource
import signal
import stat
from pathlib import Path

import pytest

from command import dimacs, needs_command, run, start, wait_until
from oracle import POSTER

pytestmark = needs_command


@pytest.fixture
def formula(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "f.cnf"
    path.write_text(dimacs(3, POSTER))
    return path


@pytest.fixture
def earlier(tmp_path):
    """A file that must be all there is in its folder afterwards, and unchanged."""
    path = tmp_path / "out"
    path.write_text("earlier\n")
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier\n"


def has_written(process):
    return "wchar: 0\n" not in Path(f"/proc/{process.pid}/io").read_text()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_earlier_file(formula, earlier, number):
    with start("sample", formula, "-n", 2**32, "-o", earlier) as process:
        wait_until(lambda: has_written(process), process)
        process.send_signal(number)
    assert process.returncode == -number


def test_a_failed_write_leaves_the_earlier_file(formula, earlier):
    no_space = {resource.RLIMIT_FSIZE: 10_000}
    result = run("sample", formula, "-n", 10**6, "-o", earlier, limits=no_space, status=1)
    assert f"cannot write {earlier}: File too large" in result.stderr


def test_a_model_that_does_not_fit_leaves_the_earlier_one(formula, earlier):
    no_space = {resource.RLIMIT_FSIZE: 50}
    arguments = ["train", formula, "--data", "-", "-o", earlier]
    run(*arguments, input="1 2 3 0\n", limits=no_space, status=1)


def test_an_unsatisfiable_formula_leaves_the_earlier_file(earlier):
    run("sample", "-o", earlier, input="p cnf 1 2\n1 0\n-1 0\n", status=20)


@pytest.mark.parametrize("arguments", [["sample"], ["count"], ["inspect"], ["count", "--help"]])
def test_a_full_standard_output_is_a_failure(formula, arguments):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in run(*arguments, formula, stdout=full, status=1).stderr


def test_links_and_permissions_stay(formula, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    link.symlink_to("target")
    run("sample", formula, "-o", link)
    target.chmod(0o640)
    run("sample", formula, "-n", 7, "-o", link)
    assert link.is_symlink() and target.read_text().count("\n") == 7
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_dev_stdout_appends_where_the_shell_does(formula, tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as appending:
        run("sample", formula, "-n", 2, "-o", "/dev/stdout", "--json", stdout=appending)
    assert [line[-2:] for line in log.read_text().splitlines()] == ["er", " 0", " 0"]


def test_a_fifo_stays_one(formula, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with start("sample", formula, "-n", 5, "-o", fifo) as process:
        assert fifo.read_text().count("\n") == 5
    assert process.returncode == 0 and fifo.is_fifo()


def test_a_model_sent_to_a_closed_pipe_is_a_failure(formula, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["train", formula, "--data", "-", "-o", "-"]
    run(*arguments, input="1 2 3 0\n", stdout=writer, status=1, cwd=tmp_path)
    os.close(writer)


def test_paths_that_cannot_be_written_are_refused(formula, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "alias").symlink_to(formula)
    for name, cause in [
        ("missing/out", "No such file"),
        (".", "Is a directory"),
        ("loop", "Too many levels"),
        ("alias", "would replace the formula"),
    ]:
        assert cause in run("sample", formula, "-o", tmp_path / name, status=2).stderr
    with formula.open() as redirected, start("sample", "-o", formula, stdin=redirected) as process:
        assert b"would replace the formula" in process.stderr.read()
    assert formula.read_text() == dimacs(3, POSTER)
