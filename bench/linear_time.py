"""`prs` on formulas that meet the k-CNF condition. Goal: time linear in the variables."""

from functools import partial

import torch

import cmrf
from common import describe_machine, median_seconds, seconds

BLOCK, SAMPLES = 6, 512


def formula(num_vars: int) -> cmrf.Constraints:
    """12-CNF with random signs. Each block of 6 variables is in two clauses, in a random ring."""
    blocks = (torch.randperm(num_vars) + 1).view(-1, BLOCK)
    clauses = torch.cat([blocks, blocks.roll(1, 0)], 1)
    return cmrf.Constraints(
        num_vars, (clauses * (2 * torch.randint(2, clauses.shape) - 1)).tolist()
    )


if __name__ == "__main__":
    torch.manual_seed(1)
    print(describe_machine("cpu"))
    print("variables  first call s         ms   filling the output    ns a variable and sample")
    for size in (10_002, 100_002, 1_000_002):
        rules, logits = formula(size), torch.zeros(size)
        draw = partial(cmrf.sample, rules, logits, SAMPLES, "prs")
        first = seconds(draw)
        fill = partial(torch.ones, SAMPLES, size, dtype=torch.bool)
        time, memory = median_seconds({"prs": draw, "output": fill}, 5).values()
        assert cmrf.diagnose(rules, logits, 1).meets_k_cnf_condition
        each = time * 1e9 / size / SAMPLES
        print(f"{size:9,} {first:13.2f} {time * 1e3:10.1f} {memory * 1e3:21.1f} {each:26.2f}")
