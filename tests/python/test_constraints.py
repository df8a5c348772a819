import math
import pickle
import random

import pytest
import torch

import cmrf
from oracle import POSTER, Law, assignments, solutions


def count(rules):
    return round(
        cmrf.log_partition(rules, torch.zeros(rules.num_vars, dtype=torch.float64))[0].exp().item()
    )


def test_properties():
    rules = pickle.loads(pickle.dumps(cmrf.Constraints(3, torch.tensor(POSTER))))
    assert (rules.num_vars, rules.num_clauses, rules.clauses) == (3, 2, POSTER)
    assert rules.is_extremal
    assert not cmrf.Constraints(3, [[1, 2], [2, 3]]).is_extremal
    assert torch.equal(assignments(3)[rules.satisfied(assignments(3))], solutions(3, POSTER))
    assert "3 variables in 2 clauses: circuit" in rules.explain()


def test_bad_clauses_are_named():
    with pytest.raises(ValueError, match=r"clauses\[1\] has the literal -4"):
        cmrf.Constraints(3, [[1], [2, -4]])
    with pytest.raises(ValueError, match="past the limit"):
        cmrf.Constraints(2**40, [])
    with pytest.raises(ValueError, match=r"edge_index\[:, 1\] has the index 3"):
        cmrf.Constraints.independent_sets(torch.tensor([[0, 1], [1, 3]]), 3)
    with pytest.raises(ValueError, match="the constraint has the literal 0"):
        cmrf.ConstraintBuilder(3).exactly_one([0, 1])


def test_graphs():
    cycle = torch.tensor([[0, 1, 2, 3, 4], [1, 2, 3, 4, 0]])
    assert count(cmrf.Constraints.independent_sets(cycle, 5)) == 11
    assert count(cmrf.Constraints.sink_free(cycle, 5)) == 2
    lollipop = cmrf.Constraints.sink_free(torch.tensor([[0, 1, 2, 3], [1, 2, 0, 0]]), 4)
    assert lollipop.is_extremal
    assert cmrf.sample(lollipop, torch.zeros(4), 20)[:, 3].all()


def random_constraint(rng, x):
    """A builder call, and which rows of x obey it."""
    literals = [v * rng.choice((1, -1)) for v in rng.sample(range(1, 9), rng.randint(2, 8))]
    values = torch.stack([x[:, abs(literal) - 1] == (literal > 0) for literal in literals], 1)
    true, k = values.sum(1), rng.randint(1, len(literals) - 1)
    return rng.choice(
        [
            ("exactly_one", [literals], true == 1),
            ("exactly", [k, literals], true == k),
            ("at_most", [k, literals], true <= k),
            ("at_least", [k, literals], true >= k),
            ("parity", [literals, k % 2 == 1], true % 2 == k % 2),
            ("implies", literals[:2], values[:, 0] <= values[:, 1]),
            ("equivalent", literals[:2], values[:, 0] == values[:, 1]),
        ]
    )


def test_helpers_never_show_and_never_change_the_law():
    rng, x = random.Random(1), assignments(8)
    for _ in range(200):
        builder, valid = cmrf.ConstraintBuilder(8), torch.ones(len(x), dtype=torch.bool)
        for _ in range(rng.randint(1, 3)):
            name, arguments, obeys = random_constraint(rng, x)
            getattr(builder, name)(*arguments)
            valid &= obeys
        rules, logits = builder.build(), torch.randn(8, dtype=torch.float64)
        assert torch.equal(rules.satisfied(x), valid)
        if valid.any():
            law = Law(x[valid], logits)
            torch.testing.assert_close(cmrf.log_prob(rules, logits, x[valid]), law.log_p)
            torch.testing.assert_close(cmrf.marginals(rules, logits), law.mean)
            assert rules.satisfied(cmrf.sample(rules, logits, 50)).all()
        else:
            with pytest.raises(cmrf.UnsatisfiableError):
                cmrf.sample(rules, logits, 1)


@pytest.mark.parametrize(("n", "k"), [(30_000, 1), (1000, 100), (200, 100)])
def test_large_counts(n, k):
    rules = cmrf.ConstraintBuilder(n).exactly(k, range(1, n + 1)).build()
    log_z, _ = cmrf.log_partition(rules, torch.zeros(n, dtype=torch.float64))
    assert log_z.item() == pytest.approx(math.log(math.comb(n, k)), abs=1e-8)
    assert (cmrf.sample(rules, torch.randn(n), 100).sum(1) == k).all()


def test_hidden_variables_work_with_pairs_and_training_data():
    rules = cmrf.ConstraintBuilder(5).exactly(2, [1, 2, 3, 4, 5]).build()
    model = cmrf.ConstrainedMRF(rules, torch.tensor([[0], [1]]))
    model(torch.tensor([[1, 1, 0, 0, 0]])).backward()
    assert model.couplings.grad.item() == pytest.approx(0.1 - 1)
    with pytest.raises(ValueError, match=r"data\[0\] breaks a constraint on hidden"):
        model(torch.tensor([[1, 1, 1, 0, 0]]))


def test_projection_counts_each_shown_assignment_once():
    # Dropping columns would give x1 the odds 4 to 1.
    rules = cmrf.Constraints(3, [[1, 2], [1, 3]]).project([1])
    assert cmrf.sample(rules, torch.zeros(1), 100_000).double().mean().item() == pytest.approx(
        0.5, abs=0.008
    )
    assert cmrf.Constraints(3, POSTER).project([3, 1]).variables == [3, 1]
    with pytest.raises(ValueError, match="cannot sum out"):
        cmrf.sample(rules, torch.zeros(1), 1, "cftp")


def test_a_files_weights_add_to_the_logits(tmp_path):
    path = tmp_path / "weighted.cnf"
    path.write_text("p cnf 3 1\nc p weight 1 3/10 0\nw 2 4\nw -2 2\nc ind 1 2 0\n1 2 0\n")
    rules, logits = cmrf.Constraints.from_dimacs(path), torch.tensor([0.5, -1], dtype=torch.float64)
    law = Law(solutions(2, [[1, 2]]), logits + torch.tensor([3 / 7, 2], dtype=torch.float64).log())
    assert law.sigmas(cmrf.sample(rules, logits, 100_000, "cftp")) < 5
    torch.testing.assert_close(cmrf.log_prob(rules, logits, law.support), law.log_p)
    assert cmrf.log_partition(rules, torch.zeros(2))[0].exp().item() == pytest.approx(
        0.6 + 2.8 + 1.2
    )
    assert count(cmrf.Constraints.from_dimacs(path, weights=False, projection=False)) == 6
    with pytest.raises(ValueError, match=r"cannot read .*No such file"):
        cmrf.Constraints.from_dimacs(tmp_path / "missing.cnf")


def test_a_circuit_from_another_compiler(tmp_path):
    path = tmp_path / "poster.nnf"
    path.write_text("o 1 0\nt 2 0\n1 2 1 3 0\n1 2 -1 2 0\n")
    rules = pickle.loads(pickle.dumps(cmrf.Constraints(4, POSTER).with_circuit(path)))
    logits = torch.randn(4)
    assert Law(solutions(4, POSTER), logits).sigmas(cmrf.sample(rules, logits, 100_000)) < 5
    assert count(rules) == 8
    with pytest.raises(ValueError, match=r"not a circuit of these constraints.*\(2 3\)|\(-2 3\)"):
        cmrf.Constraints(4, [*POSTER, [-2, 3]]).with_circuit(path)


def test_a_changed_plan_never_meets_a_stale_model():
    rules = cmrf.Constraints(1, [[1]])
    assert cmrf.sample(rules, torch.zeros(1), 5).all()
    for part, other in zip(rules.plan, cmrf.Constraints(1, [[-1]]).plan, strict=True):
        part.copy_(other)
    assert not cmrf.sample(rules, torch.zeros(1), 5).any()
    rules.plan[0][4] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        cmrf.sample(rules, torch.zeros(1), 5)
    rules.plan[0][0] = 4
    with pytest.raises(ValueError, match="format version 4"):
        cmrf.sample(rules, torch.zeros(1), 5)
