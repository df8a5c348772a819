"""`cmrf train`."""

import math
import resource
import shutil
import signal
from pathlib import Path

import pytest
import torch

import cmrf
from command import (
    as_lines,
    dimacs,
    from_lines,
    logits_in,
    needs_command,
    report,
    run,
    start,
    wait_until,
)
from oracle import POSTER, Law, random_sat, solutions

pytestmark = needs_command
TRAIN = ["train", "f.cnf", "--data", "data", "-o", "model"]
MODEL, CHECKPOINT = Path("model"), Path("model.checkpoint")
SPARSE = random_sat(5, 300, 300, seed=1)
# Variables 1 to 3 are equal, and exactly one of 4 to 6 is true.
TIED = [[-1, 2], [-2, 3], [-3, 1], [4, 5, 6], [-4, -5], [-4, -6], [-5, -6], [-1, -4, 7]]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_task(num_vars, clauses, logits, rows):
    rules = cmrf.Constraints(num_vars, clauses)
    x = cmrf.sample(rules, logits, rows)
    Path("f.cnf").write_text(dimacs(num_vars, clauses))
    Path("data").write_text(as_lines(x))
    return rules, x


@pytest.mark.parametrize("prior", [0.1, 1, 20])
def test_with_a_circuit_it_finds_the_optimum(device, prior):
    _, x = write_task(8, TIED, 2 * torch.randn(8), 500)
    found = report(*TRAIN, "--holdout", 0, "--prior", prior, "--device", device)
    assert found["converged"] and found["steps"] < 30 and found["held_out_nll"] is None
    logits = logits_in(MODEL).requires_grad_()
    softplus = torch.nn.functional.softplus
    loss = 500 * Law(solutions(8, TIED), logits).log_z - (x * logits).sum()
    (loss + prior * (softplus(logits) + softplus(-logits)).sum()).backward()
    assert logits.grad.abs().max() < 0.011
    assert not CHECKPOINT.exists()


def test_it_reaches_the_large_logit_that_a_feature_with_many_options_needs():
    Path("f.cnf").write_text(dimacs(101, [[1, -v] for v in range(2, 102)]))
    x = torch.rand(2000, 101) < 0.5
    Path("data").write_text(as_lines(x & x[:, :1]))
    assert report(*TRAIN)["converged"]
    assert logits_in(MODEL)[0] == pytest.approx(-100 * math.log(2), abs=3)


def test_both_likelihoods_match_enumeration_and_sorted_rows_are_split_at_random():
    _, x = write_task(8, TIED, torch.randn(8), 4000)
    Path("data").write_text("".join(sorted(as_lines(x).splitlines(keepends=True))))
    found = report(*TRAIN)
    assert (found["training_rows"], found["held_out_rows"]) == (3600, 400)
    logits = logits_in(MODEL)
    nll = Law(solutions(8, TIED), logits).log_z - x.double() @ logits
    assert 0.9 * found["training_nll"] + 0.1 * found["held_out_nll"] == pytest.approx(
        nll.mean().item()
    )
    assert 0 < abs(found["held_out_nll"] - found["training_nll"]) < 5 * nll.std() / 19


def test_with_samples_it_recovers_the_logits_and_with_those_of_nelson_it_does_not(device):
    hidden = torch.randn(302)
    _, x = write_task(302, [*SPARSE, [301, 302]], hidden, 8000)
    sampling_error = (7200 * x.double().var(0)).rsqrt()

    def errors(*options):
        found = report(*TRAIN, "--device", device, *options)
        return found, ((logits_in(MODEL) - hidden) / sampling_error).square().mean().sqrt()

    found, error = errors()
    assert found["converged"] and found["exact"] and found["nll_standard_error"] > 0
    assert error < 1.35
    found, error = errors("--method", "nelson")
    assert not found["exact"] and error > 1.5


def test_nearly_identical_rows_keep_the_logits_finite_and_the_samples_exact():
    _, x = write_task(300, SPARSE, torch.zeros(300), 2)
    Path("data").write_text(as_lines(x[:1]) * 999 + as_lines(x[1:]))
    found = report(*TRAIN, "--holdout", 0)
    assert found["converged"] and found["exact"] and 5 < found["largest_logit"] < 9
    assert (from_lines(run("sample", MODEL, "-n", 200).stdout) == x[0]).double().mean() > 0.99


def test_training_starts_near_the_data_where_the_formula_is_too_hard_without_weights():
    clauses = random_sat(3, 300, 600, seed=1)
    x = cmrf.sample(cmrf.Constraints(300, clauses), torch.zeros(300), 1, "nelson")
    Path("f.cnf").write_text(dimacs(300, clauses))
    Path("data").write_text(as_lines(x) * 1000)
    run("sample", "f.cnf", "--method", "prs", "--budget", 512, status=3)
    assert report(*TRAIN, "--holdout", 0, "--method", "prs")["converged"]


def test_ignored_columns_are_named():
    Path("f.cnf").write_text(dimacs(1, []))
    Path("data").write_text("Sold,x1\n500,1\n")
    assert "data: ignoring the column 'Sold'" in run(*TRAIN).stderr


def test_the_model_keeps_names_xors_and_projection_and_csv_trains_as_literals_do():
    text = "c 2 Sunroof\np cnf 5 2\nc ind 2 3 5 0\nw 2 0.9\nx2 3 5 0\n1 4 -2 0\n"
    Path("f.cnf").write_text(text)
    models = []
    for form in ("literals", "csv"):
        run("sample", "f.cnf", "-n", 3000, "--seed", 1, "--format", form, "-o", "data")
        run(*TRAIN)
        models.append(MODEL.read_text())
    assert models[0] == models[1]
    assert run("sample", MODEL, "--format", "csv").stdout.startswith("Sunroof,")
    x = from_lines(run("sample", MODEL, "-n", 3000, "--seed", 2).stdout)
    assert (x.sum(1) % 2 == 1).all() and x[:, 0].double().mean() == pytest.approx(0.9, abs=0.04)
    assert run(*TRAIN[:-1], "-").stdout == models[0]


def test_a_bad_row_is_named_with_its_line_and_clause():
    Path("f.cnf").write_text("p cnf 4 3\nc ind 2 4 0\n-2 4 0\n2 1 0\n4 -1 0\n")
    for row, cause in [("2 -4 0", "the clause (-2 4)"), ("-2 -4 0", "outside the projection")]:
        Path("data").write_text(f"2 4 0\n\n{row}\n")
        message = run(*TRAIN, status=2).stderr
        assert "data, line 3: the row breaks" in message and cause in message
    assert not MODEL.exists()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_resumed_run_gives_the_same_model(number):
    write_task(
        307,
        [*TIED, *([v + 7 * (1 if v > 0 else -1) for v in c] for c in SPARSE)],
        torch.randn(307),
        200,
    )
    settings = ["--steps", 500, "--samples", 100, "--seed", 4, "--holdout", 0]
    run(*TRAIN[:-1], "whole", *settings)
    with start(*TRAIN, *settings, "--checkpoint-every", 0) as process:
        wait_until(CHECKPOINT.exists, process)
        process.send_signal(number)
        assert (b"steps are saved" in process.stderr.read()) == (number == signal.SIGINT)
    assert process.returncode == -number and not MODEL.exists()
    assert "give --resume" in run(*TRAIN, status=2).stderr
    run(*TRAIN, "--resume", "--threads", 3)
    assert MODEL.read_text() == Path("whole").read_text()
    assert not CHECKPOINT.exists()


def test_out_of_budget_saves_a_checkpoint_and_is_status_3():
    # Independent sets of a bipartite graph. Rows that fill one side or the other call for logits
    # at which the law splits in two, and no chain crosses between them.
    edges = [
        [-1 - v, -501 - w] for _ in range(8) for v, w in enumerate(torch.randperm(500).tolist())
    ]
    Path("f.cnf").write_text(dimacs(1000, edges, torch.full([1000], -4)))
    left = torch.arange(1000) < 500
    Path("data").write_text(as_lines(torch.stack([left, ~left] * 20)))
    message = run(*TRAIN, "--steps", 30, "--samples", 100, "--holdout", 0, status=3).stderr
    assert "steps are saved in model.checkpoint" in message and "first 0 steps" not in message
    assert not MODEL.exists()
    saved = CHECKPOINT.read_bytes()
    assert run(*TRAIN, "--resume", status=3).stderr == message
    assert CHECKPOINT.read_bytes() == saved


def test_a_larger_budget_goes_on_from_the_checkpoint():
    write_task(300, SPARSE, torch.randn(300), 50)
    run(*TRAIN, "--steps", 2, "--holdout", 0, "--method", "cftp", "--budget", 1, status=3)
    result = run(*TRAIN, "--resume")
    assert "steps: 2, not converged" in result.stdout and "more --steps" in result.stderr


def test_extreme_weights_in_the_file_do_not_change_the_result():
    write_task(8, TIED, torch.randn(8), 500)
    run(*TRAIN[:-1], "plain")
    Path("f.cnf").write_text(dimacs(8, TIED, [600, -600] * 4))
    assert report(*TRAIN)["converged"]
    assert (logits_in(MODEL) - logits_in(Path("plain"))).abs().max() < 0.05


def test_a_checkpoint_that_is_damaged_or_of_another_run_is_refused():
    _, x = write_task(3, POSTER, torch.zeros(3), 40)
    run(*TRAIN[:-1], "first", "--checkpoint", CHECKPOINT)
    good = CHECKPOINT.read_bytes()

    def refusal(*options):
        return run(*TRAIN, "--resume", *options, status=2).stderr

    assert "with --prior 1, not 2" in refusal("--prior", 2)
    for place in range(0, len(good), 7):
        for bad in (good[:place], good[:place] + bytes([good[place] ^ 0x41]) + good[place + 1 :]):
            CHECKPOINT.write_bytes(bad)
            assert "model.checkpoint" in refusal()
    CHECKPOINT.write_bytes(good[:16] + b"\2" + good[17:])
    assert "format version 2" in refusal()
    CHECKPOINT.write_bytes(good)
    Path("data").write_text(as_lines(x[1:]))
    assert "other data" in refusal()
    Path("f.cnf").write_text(dimacs(3, POSTER[:1]))
    assert "another formula" in refusal()
    assert not MODEL.exists()


def test_a_checkpoint_of_version_1_resumes():
    Path("f.cnf").write_text(dimacs(3, POSTER))
    Path("data").write_text("1 2 3 0\n" * 5 + "-1 2 -3 0\n" * 3 + "1 -2 3 0\n" * 2)
    run(*TRAIN[:-1], "fresh", "--prior", 0.5, "--holdout", 0.2, "--seed", 9)
    shutil.copy(Path(__file__).parents[1] / "data/version_1.checkpoint", CHECKPOINT)
    found = report(*TRAIN, "--resume")
    assert (found["held_out_rows"], found["steps"]) == (2, 4)
    assert logits_in(MODEL).tolist() == pytest.approx(logits_in(Path("fresh")).tolist(), abs=0.05)


def test_ten_thousand_steps_need_no_more_memory_than_a_few():
    write_task(40, random_sat(5, 40, 20, seed=1), torch.randn(40), 100)
    options = ["--method", "cftp", "--steps", 10_000, "--samples", 32, "--threads", 1]
    found = report(*TRAIN, *options, limits={resource.RLIMIT_DATA: 4 << 20})
    assert found["steps"] == 10_000
