"""`cmrf.count` and `cmrf.fit`."""

import math
import random

import pytest
import torch

import cmrf
from command import as_lines, dimacs, logits_in, needs_command, run
from oracle import PATH_OF_FOUR, Law, random_sat, solutions

PATH = cmrf.Constraints(4, PATH_OF_FOUR)


def test_counts_match_enumeration():
    rng = random.Random(0)
    counts = set()
    for seed in range(100):
        num_vars = rng.randint(3, 9)
        clauses = random_sat(3, num_vars, rng.randint(0, 40), seed)
        shown = rng.sample(range(num_vars), rng.randint(1, num_vars))
        expected = len(set(map(tuple, solutions(num_vars, clauses)[:, shown].tolist())))
        rules = cmrf.Constraints(num_vars, clauses).project([v + 1 for v in shown])
        assert cmrf.count(rules) == expected
        counts.add(expected)
    assert 0 in counts and len(counts) > 10


def test_a_count_has_all_its_digits(tmp_path):
    subsets = cmrf.ConstraintBuilder(200).exactly(50, range(1, 201)).build()
    assert cmrf.count(subsets) == math.comb(200, 50)
    assert cmrf.count(cmrf.Constraints(20_000, [[1, 2]])) == 3 << 19_998
    (tmp_path / "f.cnf").write_text("p cnf 2 1\nc MUST MULTIPLY BY 1024 0\n1 2 0\n")
    assert cmrf.count(cmrf.Constraints.from_dimacs(tmp_path / "f.cnf")) == 3072


def test_what_has_no_exact_count_is_refused(tmp_path):
    (tmp_path / "f.cnf").write_text(dimacs(2, [[1, 2]], [0.5, 1]))
    with pytest.raises(ValueError, match="weights=False"):
        cmrf.count(cmrf.Constraints.from_dimacs(tmp_path / "f.cnf"))
    with pytest.raises(ValueError, match="soft clauses"):
        cmrf.count(PATH.with_potentials(None, [[1, 2]]))
    with pytest.raises(cmrf.BudgetError, match="circuit"):
        cmrf.count(cmrf.Constraints(1000, random_sat(5, 1000, 1000, 1)))


@pytest.mark.parametrize(("method", "tolerance"), [("auto", 1e-5), ("cftp", 5e-3)])
@pytest.mark.parametrize("file_logits", [(), (1.0, -2.0, 0.0, 0.5)])
def test_a_fit_has_the_means_of_the_data(method, tolerance, file_logits, device, tmp_path):
    (tmp_path / "f.cnf").write_text(dimacs(4, PATH_OF_FOUR, file_logits))
    rules = cmrf.Constraints.from_dimacs(tmp_path / "f.cnf")
    data = cmrf.sample(PATH, torch.tensor([1.0, -1, 0.5, 2]), 5000)
    found = cmrf.fit(rules, data.to(device), prior=0, method=method)
    assert found.has_converged and found.logits.device.type == device
    law = Law(solutions(4, PATH_OF_FOUR), found.logits.cpu() + torch.tensor(file_logits or 0.0))
    torch.testing.assert_close(law.mean, data.double().mean(0), atol=tolerance, rtol=0)


@needs_command
def test_a_fit_is_that_of_the_command(tmp_path):
    clauses = random_sat(5, 300, 300, 1)
    rules = cmrf.Constraints(300, clauses)
    data = cmrf.sample(rules, torch.randn(300), 500)
    (tmp_path / "f.cnf").write_text(dimacs(300, clauses))
    options = ["--data", "-", "--holdout", 0, "--steps", 20, "--seed", 3, "-o", tmp_path / "model"]
    run("train", tmp_path / "f.cnf", *options, input=as_lines(data))
    found = cmrf.fit(rules, data, steps=20, seed=3)
    assert found.steps == 20
    torch.testing.assert_close(found.logits, logits_in(tmp_path / "model"), atol=1e-12, rtol=0)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (torch.ones(2, 4), {}, r"data\[0\] breaks"),
        (torch.zeros(4), {}, r"shape \[rows, 4\]"),
        (torch.zeros(0, 4), {}, "no rows"),
        (torch.zeros(1, 4), {"prior": math.nan}, "prior must be"),
        (torch.zeros(1, 4), {"steps": 0}, "steps must be"),
        (torch.zeros(1, 4), {"num_samples": 0}, "num_samples must be"),
    ],
)
def test_a_fit_refuses_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        cmrf.fit(PATH, data, **options)
