"""The poster's three steps against its dense formulas."""

import pytest
import torch

import cmrf
from oracle import POSTER, random_sat

RULES = cmrf.Constraints(40, random_sat(3, 40, 30, 1))


def dense_violations(x):
    w, b, _ = RULES.to_dense()
    return 1 - (torch.einsum("jki,...i->...jk", w, x) + b).amax(-1)


def test_values_and_gradients_follow_the_formulas(device):
    x = torch.randint(2, (40, 7, 11)).float().permute(2, 1, 0).requires_grad_()
    expected = dense_violations(x)
    s = cmrf.violations(RULES, x.to(device))
    assert torch.equal(s.cpu(), expected)
    incoming = torch.randn_like(expected)
    torch.testing.assert_close(
        torch.autograd.grad(s.cpu(), x, incoming), torch.autograd.grad(expected, x, incoming)
    )

    a = cmrf.variable_mask(RULES, s)
    assert torch.equal(a.cpu(), (expected @ RULES.to_dense()[2] >= 1).float())
    assert not a.requires_grad

    redrawn = cmrf.resample(x.to(device), a, torch.zeros(40, device=device)).cpu()
    assert torch.equal(redrawn[a.cpu() == 0], x[a.cpu() == 0])
    assert torch.equal(torch.autograd.grad(redrawn.sum(), x)[0], 1 - a.cpu())


def test_the_steps_in_a_loop_are_nelson():
    # On the path of three vertices, NELSON gives the empty set with probability 5/21 and not 1/5.
    rules, logits = cmrf.Constraints(3, [[-1, -2], [-2, -3]]), torch.zeros(3)
    x = mask = torch.ones(200_000, 3, dtype=torch.bool)
    while mask.any():
        x = cmrf.resample(x, mask, logits)
        mask = cmrf.variable_mask(rules, cmrf.violations(rules, x))
    assert (~x.any(1)).double().mean().item() == pytest.approx(5 / 21, abs=0.005)


def test_dense_form_round_trips_clauses_of_any_length():
    clauses = [[1, -3, 2], [2], [], [1, -1], [3, 3]]
    assert cmrf.Constraints.from_dense(*cmrf.Constraints(3, clauses).to_dense()).clauses == clauses


@pytest.mark.parametrize(
    ("tensor", "index", "value", "message"),
    [
        (0, (0, 0, 0), 2, r"W\[0, 0, 0\] is 2"),
        (0, (0, 0, 1), 1, "at most 1"),
        (1, (1, 0), 0, r"b\[1, 0\] is 0"),
        (2, (0, 2), 1, r"V\[0, 2\] is 1"),
    ],
)
def test_inconsistent_dense_form_is_named(tensor, index, value, message):
    dense = cmrf.Constraints(3, POSTER).to_dense()
    dense[tensor][index] = value
    with pytest.raises(ValueError, match=message):
        cmrf.Constraints.from_dense(*dense)
