"""Circuits from other compilers. The C++ tests go through each format in more depth.

CMRF_CIRCUIT_FOLDER may name a folder of more circuits. The files.tsv of the folder above it gives
the logarithms of their counts.
"""

import csv
import gzip
import itertools
import math
import os
import pickle
from pathlib import Path

import pytest
import torch

import cmrf
from oracle import Law, solutions

DATA = Path(__file__).parents[1] / "data"

# (x1 and x2) or x3, and a free x4.
CLAUSES = [[1, 3], [2, 3]]
TEXTS = {
    "d4": "o 1 0\nt 2 0\n1 2 3 0\n1 2 -3 1 2 0\n",
    "c2d": "nnf 7 6 4\nL 1\nL 2\nL 3\nL -3\nA 2 0 1\nA 2 3 4\nO 3 2 2 5\n",
    "sdd": "sdd 10\nL 1 0 1\nL 2 0 -1\nL 3 2 2\nL 4 2 -2\nF 5\nT 6\nL 7 4 3\n"
    "D 8 1 2 1 3 2 5\nD 9 1 2 1 4 2 6\nD 0 3 2 8 6 9 7\n",
}
EVERY = torch.tensor(list(itertools.product([False, True], repeat=4)))
VALID = (EVERY[:, 0] & EVERY[:, 1]) | EVERY[:, 2]
LOGITS = torch.tensor([0.3, -1.1, -0.7, 0.5], dtype=torch.float64)


@pytest.fixture(params=TEXTS)
def path(request, tmp_path):
    path = tmp_path / request.param
    path.write_bytes(gzip.compress(TEXTS[request.param].encode()))
    return path


def test_the_circuit_is_the_rules(path):
    rules = pickle.loads(pickle.dumps(cmrf.Constraints.from_circuit(path, num_vars=4)))
    assert "4 variables in a given circuit" in rules.explain()
    assert torch.equal(rules.satisfied(EVERY), VALID)
    expected = (EVERY.double() @ LOGITS).masked_fill(~VALID, -math.inf).log_softmax(0)
    torch.testing.assert_close(cmrf.log_prob(rules, LOGITS, EVERY), expected)
    torch.testing.assert_close(cmrf.marginals(rules, LOGITS), expected.exp() @ EVERY.double())
    x = cmrf.sample(rules, LOGITS, 50_000, seed=1)
    assert Law(solutions(4, CLAUSES), LOGITS).sigmas(x) < 5


def test_such_rules_take_evidence_potentials_and_projections(path):
    rules = cmrf.Constraints.from_circuit(path, num_vars=4)
    evidence = torch.tensor([-1, -1, 0, -1], dtype=torch.int8)
    assert cmrf.sample(rules, LOGITS, 100, evidence=evidence)[:, :2].all()
    with pytest.raises(cmrf.UnsatisfiableError):
        cmrf.sample(rules, LOGITS, 1, evidence=torch.zeros_like(evidence))

    paired = rules.with_potentials(torch.tensor([[0], [3]]))
    weights = EVERY.double() @ LOGITS + 2 * (EVERY[:, 0] & EVERY[:, 3])
    log_z, _ = cmrf.log_partition(paired, torch.cat([LOGITS, torch.tensor([2.0])]))
    torch.testing.assert_close(log_z, weights[VALID].logsumexp(0))

    log_z, _ = cmrf.log_partition(rules.project([3, 1]), torch.zeros(2))
    assert log_z.exp() == pytest.approx(3)


def test_the_number_of_variables(path):
    assert cmrf.Constraints.from_circuit(path).num_vars == (4 if path.name == "c2d" else 3)
    assert torch.ops.cmrf.from_circuit(str(path), 9)[1].numel() == 9
    with pytest.raises(ValueError, match=r"line \d: literal 3 is beyond the 2 variables"):
        cmrf.Constraints.from_circuit(path, 2)
    with pytest.raises(ValueError, match="must not be negative"):
        cmrf.Constraints.from_circuit(path, -1)


def test_with_circuit_proves_or_names_the_other_way(path):
    if path.name != "sdd":
        rules = cmrf.Constraints(4, CLAUSES).with_circuit(path)
        assert cmrf.log_partition(rules, torch.zeros(4))[0].exp() == pytest.approx(10)
    cause = "is an SDD" if path.name == "sdd" else "lacks some"
    with pytest.raises(ValueError, match=rf"{cause}.*Constraints\.from_circuit"):
        cmrf.Constraints(4, CLAUSES[:1]).with_circuit(path)


def test_rules_stored_as_version_3_open():
    stored = torch.load(DATA / "version_3_constraints.pt")
    assert torch.equal(stored["sdd"].satisfied(EVERY), VALID)
    assert cmrf.log_partition(stored["sdd"], torch.zeros(4))[0].exp() == pytest.approx(10)
    assert cmrf.log_partition(stored["multiplied"], torch.zeros(2))[0].exp() == pytest.approx(3072)
    assert cmrf.count(stored["multiplied"]) == 3072
    assert stored["multiplied"].names == ["Base", "Sync"]


def test_given_circuits():
    folder = Path(os.environ.get("CMRF_CIRCUIT_FOLDER") or pytest.skip("no folder is given"))
    rows = csv.reader((folder.parent / "files.tsv").read_text().splitlines(), delimiter="\t")
    logs = {folder.parent / row[0]: row[-1] for row in rows}
    paths = [path for path in folder.iterdir() if logs[path] and ".cnf" not in path.suffixes]
    assert paths
    for path in paths:
        rules = cmrf.Constraints.from_circuit(path)
        logits = torch.zeros(rules.num_vars, dtype=torch.float64)
        assert cmrf.log_partition(rules, logits)[0] == pytest.approx(float(logs[path]), abs=1e-8)
        assert rules.satisfied(cmrf.sample(rules, logits, 100)).all(), path
