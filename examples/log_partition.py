"""Estimates log Z from samples, and checks the error bars against enumeration."""

import time

import torch
from torch import Tensor

import cmrf

FORMULAS, VARIABLES = 400, 12


def random_sat(k: int, num_vars: int, num_clauses: int) -> Tensor:
    variables = torch.rand(num_clauses, num_vars).topk(k).indices + 1
    return variables * (2 * torch.randint(2, variables.shape) - 1)


torch.manual_seed(0)
everything = (torch.arange(2**VARIABLES)[:, None] >> torch.arange(VARIABLES)) % 2 == 1
scores = torch.empty(FORMULAS)
for trial in range(FORMULAS):
    clauses, logits = random_sat(3, VARIABLES, 14), torch.randn(VARIABLES, dtype=torch.float64) / 2
    is_valid = (everything[:, clauses.abs() - 1] == (clauses > 0)).any(2).all(1)
    exact = (everything[is_valid].double() @ logits).logsumexp(0)
    # The default would compile formulas this small, and have no error to report.
    estimate, error = cmrf.log_partition(
        cmrf.Constraints(VARIABLES, clauses.tolist()), logits, method="prs"
    )
    scores[trial] = (estimate - exact).abs() / error

print(f"{FORMULAS} small formulas: the worst estimate is {scores.max():.1f} standard errors off")
assert scores.max() < 4
for width, claimed in ((1, 0.683), (2, 0.954)):
    covered = (scores < width).float().mean().item()
    print(f"  within {width}: {covered:.1%}, claimed {claimed:.1%}")
    assert abs(covered - claimed) < 4 * (claimed * (1 - claimed) / FORMULAS) ** 0.5

rules = cmrf.Constraints(1000, random_sat(5, 1000, 1000).tolist())
start = time.perf_counter()
estimate, error = cmrf.log_partition(rules, torch.randn(1000), num_samples=8192)
print(
    f"1,000 variables: log Z = {estimate:.2f} +- {error:.3f} in {time.perf_counter() - start:.1f} s"
)
assert error < 0.1
