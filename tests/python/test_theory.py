"""The theorems on resampling, and the diagnostics that state their conditions."""

import itertools

import pytest
import torch

import cmrf
from oracle import Law, assignments, holds, random_sat, solutions

K4 = torch.tensor(list(itertools.combinations(range(4), 2))).T
WHEEL = torch.tensor([[0, 1, 2, 3, 4, 5, 5, 5, 5, 5], [1, 2, 3, 4, 0, 0, 1, 2, 3, 4]])
SAMPLES = 500_000


@pytest.mark.parametrize("method", ["auto", "prs", "nelson", "moser_tardos"])
def test_sink_popping_is_exact_in_any_order(method):
    x, logits = assignments(10), torch.randn(10) / 2
    sources = torch.where(x, WHEEL[0], WHEEL[1])
    sink_free = x[(sources[..., None] == torch.arange(6)).any(1).all(1)]
    samples = cmrf.sample(cmrf.Constraints.sink_free(WHEEL, 6), logits, SAMPLES, method)
    assert Law(sink_free, logits).sigmas(samples) < 5
    assert Law(sink_free, 0.9 * logits).sigmas(samples) > 10


@pytest.mark.parametrize("method", ["auto", "prs", "cftp", "moser_tardos"])
def test_independent_sets(method):
    x, logits = assignments(6), torch.randn(6) / 2
    samples = cmrf.sample(cmrf.Constraints.independent_sets(WHEEL, 6), logits, SAMPLES, method)
    sigmas = Law(x[~x[:, WHEEL].all(1).any(1)], logits).sigmas(samples)
    assert sigmas > 10 if method == "moser_tardos" else sigmas < 5


@pytest.mark.parametrize(("method", "expected"), [("moser_tardos", 2 / 9), ("prs", 1 / 5)])
def test_the_empty_set_of_a_path(method, expected):
    path = cmrf.Constraints.independent_sets(torch.tensor([[0, 1], [1, 2]]), 3)
    x = cmrf.sample(path, torch.zeros(3), SAMPLES, method)
    assert (~x.any(1)).double().mean().item() == pytest.approx(expected, abs=0.003)


def test_a_tree_has_no_sink_free_orientation():
    triangle_and_edge = torch.tensor([[0, 1, 2, 3], [1, 2, 0, 4]])
    with pytest.raises(cmrf.UnsatisfiableError, match="component of node 4 is a tree"):
        cmrf.Constraints.sink_free(triangle_and_edge, 5)
    with pytest.raises(cmrf.UnsatisfiableError, match="component of node 4 is a tree"):
        cmrf.Constraints.sink_free(K4, 5)


# On the cycle many samples take hundreds of rounds, and so several launches and restarts.
@pytest.mark.parametrize(
    "edges", [K4, WHEEL, torch.stack([torch.arange(16), torch.arange(16).roll(1)])]
)
@pytest.mark.parametrize("method", ["prs", "nelson", "moser_tardos"])
def test_resamples_on_extremal_formulas_match_the_theorem(edges, method):
    rules = cmrf.Constraints.sink_free(edges, int(edges.max()) + 1)
    x, logits = assignments(rules.num_vars), torch.randn(rules.num_vars) / 2
    violated = torch.stack([~holds(clause, x) for clause in rules.clauses]).sum(0)
    q = Law(x, logits).p
    expected = (q[violated == 1].sum() / q[violated == 0].sum()).item()
    _, statistics = cmrf.sample_with_statistics(rules, logits, 200_000, method)
    assert statistics.resamples / 200_000 == pytest.approx(expected, rel=0.02)
    assert statistics.rounds > 5
    assert cmrf.diagnose(rules, logits, 200_000).expected_resamples == pytest.approx(
        expected, rel=0.02
    )


def test_diagnostics_against_their_definitions():
    for seed in range(100):
        clauses, logits = [[1, -1], *random_sat(3, 9, 2 + seed % 4, seed)], torch.randn(9)
        found, x = cmrf.diagnose(cmrf.Constraints(9, clauses), logits, 1), assignments(9)
        violated = [~holds(clause, x) for clause in clauses]
        dependent = [
            (i, j)
            for i, j in itertools.permutations(range(1, len(clauses)), 2)
            if set(map(abs, clauses[i])) & set(map(abs, clauses[j]))
            and set(clauses[i]) != set(clauses[j])
        ]
        witnesses = [(i, j) for i, j in dependent if (violated[i] & violated[j]).any()]
        assert found.is_extremal == (not witnesses)
        assert found.witness in (witnesses or [None])
        assert found.p == pytest.approx(max(Law(x, logits).p[rows].sum() for rows in violated))
        assert found.d == max(
            sum(i == first for first, _ in dependent) for i in range(len(clauses))
        )
        assert found.meets_local_lemma == (4 * found.p * found.d <= 1)


def test_the_k_cnf_condition():
    def ring(k, overlap):
        step = k - overlap
        return cmrf.Constraints(
            10 * step, [[(j * step + i) % (10 * step) + 1 for i in range(k)] for j in range(10)]
        )

    def meets(rules, logit=0.0):
        return cmrf.diagnose(rules, torch.full([rules.num_vars], logit), 1).meets_k_cnf_condition

    # At degree 2, k must be at least 11, and the overlap at least log2(2k).
    assert meets(ring(12, 6)) and meets(ring(11, 5))
    assert not (meets(ring(10, 5)) or meets(ring(12, 4)) or meets(ring(12, 6), 0.1))


def test_diagnostics_of_what_prs_cannot_sample():
    clauses = [[a, b] for a in (1, -1) for b in (2, -2)]
    assert len(solutions(2, clauses)) == 0
    assert cmrf.diagnose(cmrf.Constraints(2, clauses), torch.zeros(2)).expected_resamples is None
