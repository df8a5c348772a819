"""What `cmrf sample` prints, and the arguments that all subcommands share."""

import csv
import gzip
import io
import json
import os
import pty
import random
import resource
import subprocess

import pytest
import torch

import cmrf
from command import as_lines, dimacs, from_lines, needs_command, report, run, start
from oracle import PATH_OF_FOUR, POSTER, Law, random_sat, solutions

pytestmark = needs_command
SPARSE = random_sat(5, 300, 300, seed=1)


@pytest.mark.parametrize("method", ["auto", "cftp", "nelson", "gibbs"])
def test_a_seed_gives_the_samples_of_the_library(tmp_path, device, method):
    path = tmp_path / "weighted.cnf"
    path.write_text(dimacs(303, [*SPARSE, [301, 302], [-303]], torch.randn(303)))
    rules = cmrf.Constraints.from_dimacs(path)
    expected = as_lines(cmrf.sample(rules, torch.zeros(303), 1500, method, seed=-7))
    for threads in (1, 3):
        options = ["--method", method, "--device", device, "--threads", threads]
        assert run("sample", path, "-n", 1500, "--seed", -7, *options).stdout == expected


def test_lines_are_right_at_any_width_and_across_chunks(tmp_path):
    rng = random.Random(0)
    # Variables of the file, variables shown, samples.
    shapes = [(n, n, rng.randint(1, 70)) for n in range(1, 10)]
    shapes += [(3, 3, 140_000), (99_999, 7, 40), (100_003, 100_003, 3), (1_000_000, 9, 40)]
    for num_vars, num_shown, samples in shapes:
        shown = [*sorted(rng.sample(range(1, num_vars), num_shown - 1)), num_vars]
        path = tmp_path / "free.cnf"
        path.write_text(f"p cnf {num_vars} 0\nc ind {' '.join(map(str, shown))} 0\n")
        x = cmrf.sample(cmrf.Constraints.from_dimacs(path), torch.zeros(num_shown), samples, seed=1)
        arguments = ["sample", path, "-n", samples, "--seed", 1, "--threads", 1]
        assert run(*arguments).stdout == as_lines(x, shown)
        rows = run(*arguments, "--format", "csv").stdout.splitlines()[1:]
        assert rows == [",".join(map(str, row)) for row in x.int().tolist()]


def test_samples_follow_the_weights_and_those_of_nelson_do_not():
    logits = torch.tensor([0.5, 1.0, -0.3, 0.8])
    law = Law(solutions(4, PATH_OF_FOUR), logits)

    def sigmas(*options):
        text = dimacs(4, PATH_OF_FOUR, logits)
        return law.sigmas(from_lines(run("sample", "-n", 30_000, *options, input=text).stdout))

    assert sigmas("--seed", 1) < 5
    assert sigmas("--seed", 1, "--method", "nelson") > 10
    assert sigmas("--seed", 1, "--no-weights") > 10


def test_csv_has_the_names_as_text(tmp_path):
    text = 'c 1 Large, "red"\nc 2 Small\nc 3 =1+1\n' + dimacs(3, POSTER)
    run("sample", "-n", 50, "-o", tmp_path / "out.csv", input=text)
    header, *rows = csv.reader(io.StringIO((tmp_path / "out.csv").read_text()))
    assert header[0] == 'Large, "red"'
    assert header[2].endswith("=1+1") and not header[2].startswith("=")
    assert len(rows) == 50
    assert {"".join(row) for row in rows} <= {"010", "011", "101", "111"}
    assert run("sample", "-n", 0, "--format", "csv", input=text).stdout.count("\n") == 1


def test_gzip_and_standard_input_change_nothing(tmp_path):
    text = dimacs(3, POSTER).encode()
    (tmp_path / "f.cnf.gz").write_bytes(gzip.compress(text))
    options = ["-n", 20, "--seed", 3]
    expected = run("sample", *options, input=text).stdout
    assert run("sample", "-", *options, input=gzip.compress(text)).stdout == expected
    assert run("sample", tmp_path / "f.cnf.gz", *options).stdout == expected


def test_the_report_has_the_random_seed_and_stays_out_of_the_samples(tmp_path):
    text = dimacs(300, SPARSE)
    first = run("sample", "-n", 5, "--json", input=text)
    seed = json.loads(first.stderr)["seed"]
    assert run("sample", "-n", 5, input=text).stdout != first.stdout
    again = report("sample", "-n", 5, "--seed", seed, "-o", tmp_path / "out", input=text)
    assert (tmp_path / "out").read_text() == first.stdout
    assert again["exact"] and again["coupled"] + again["resampled"] == 5


def test_a_gigabyte_streams_through_a_fraction_of_that_memory():
    small = {resource.RLIMIT_DATA: 64 << 20}
    arguments = ["sample", "-n", 250_000, "--threads", 2]
    run(*arguments, input="p cnf 1000 0", stdout=subprocess.DEVNULL, limits=small)
    refused = run("sample", input="p cnf 50000000 0", limits=small, status=1)
    assert refused.stderr == "cmrf: out of memory\n"


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (tmp_path / "f.cnf").write_text(dimacs(3, POSTER))
    with start("sample", tmp_path / "f.cnf", "-n", 2**32) as process:
        assert process.stdout.readline().endswith(b" 0\n")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_a_terminal_shows_progress(tmp_path):
    (tmp_path / "f.cnf").write_text(dimacs(300, SPARSE))
    screen, terminal = pty.openpty()
    arguments = ["sample", tmp_path / "f.cnf", "-n", 10**8, "-o", os.devnull]
    with start(*arguments, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b" of 100000000" not in shown:
            shown += os.read(screen, 100)
        process.kill()
    os.close(screen)
    assert shown.startswith(b"\r")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a subcommand"),
        (["smaple"], "sample, inspect, count or train"),
        (["sample", "--sead", 1], "see cmrf sample --help"),
        (["sample", "-n", -1], "--samples must be a whole number from 0 to 4294967296, got '-1'"),
        (["sample", "-n", "1e3"], "got '1e3'"),
        (["sample", "--seed", 2**64], "--seed must be"),
        (["sample", "-n", 2**32], "past the limit of 1 TiB"),
        (["sample", "--method", "best"], "the exact ones are auto"),
        (["sample", "--device", "gpu"], "cpu, cuda or cuda:INDEX"),
        (["sample", "--device", "cuda:999"], "cannot use cuda:999"),
        (["sample", "--format", "xml"], "literals,csv"),
        (["sample", "-o", "out.gz"], "pipe through gzip"),
        (["count", "\x1b[2J\u009b.cnf"], "?[2J?.cnf"),
        (["train", "-o", "model"], "--data is required"),
        (["train", "--data", "-", "-o", "model"], "only one of FILE and --data"),
        (["train", "--data", "d", "-o", "model", "--prior", "nan"], "--prior must be"),
    ],
)
def test_bad_usage_is_status_2_with_the_cause(tmp_path, arguments, message):
    result = run(*arguments, input="p cnf 1000 0", status=2, cwd=tmp_path)
    assert message in result.stderr
    assert result.stdout == "" and not list(tmp_path.iterdir())


def test_help_and_version():
    assert run("--version").stdout == f"cmrf {cmrf.__version__}\n"
    assert "20 proved unsatisfiable" in run("--help").stdout
    assert "--resume" in run("train", "--help").stdout


def test_out_of_budget_is_status_3_and_names_gibbs():
    text = dimacs(1000, random_sat(5, 1000, 3000, seed=1))
    result = run("sample", "--format", "csv", "--budget", 64, input=text, status=3)
    assert "gibbs" in result.stderr and result.stdout == ""
    assert len(run("sample", "--method", "gibbs", input=text).stdout.split()) == 1001
