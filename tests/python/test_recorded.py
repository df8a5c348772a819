"""Seeded results of every method and query, which moving code must not change.

Other tests show that they are right. A release may change them on purpose: say so in the changelog,
and run this file as a script to record them again.
"""

import hashlib
import json
import math
import random
from pathlib import Path

import pytest
import torch

import cmrf
from oracle import random_sat

RECORD = Path(__file__).parents[1] / "data/recorded.json"
METHODS = ("auto", "prs", "cftp", "circuit", "nelson", "moser_tardos", "gibbs")


def normal(*shape, deviation=1.0):
    """Without torch's generator, whose numbers may change between its releases."""
    rng = random.Random(math.prod(shape))
    values = [rng.gauss(0, deviation) for _ in range(math.prod(shape))]
    return torch.tensor(values, dtype=torch.float64).view(shape)


def pinned(logits):
    logits[..., 0] = math.inf
    return logits


SMALL = cmrf.Constraints(60, [*random_sat(4, 50, 22, 2), list(range(1, 22, 2)), [-51]])
SPARSE = cmrf.Constraints(400, random_sat(5, 400, 400, 1))
LAWS = {
    "small": (SMALL, pinned(normal(3, 60)), METHODS),
    "many rows": (SMALL, normal(70, 60), METHODS),
    "sparse": (SPARSE, normal(400), ("auto", "cftp", "nelson", "gibbs")),
    "relaxed": (SPARSE, normal(2, 400, deviation=10), ("auto",)),
    "count": (
        cmrf.ConstraintBuilder(30).exactly(5, range(1, 31)).build(),
        normal(4, 30),
        ("auto",),
    ),
    "potentials": (
        SMALL.with_potentials(torch.tensor([[0, 1], [2, 3]]), [[5, -6, 7]]),
        normal(2, 63),
        ("auto", "cftp"),
    ),
}
GRAPH = torch.triu_indices(12, 12, 1)


def digest(tensor):
    """Of all bits. Logarithms differ between libraries, so doubles are first rounded to floats."""
    values = tensor.detach().float().flatten().tolist()
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def gradient(function, logits):
    leaf = logits.clone().requires_grad_()
    result = function(leaf)
    return torch.autograd.grad(result, leaf, normal(*result.shape))[0]


def results_of_law(name, method):
    rules, logits, _ = LAWS[name]
    options = {"method": method, "seed": 5}
    x, statistics = cmrf.sample_with_statistics(rules, logits, 300, **options)
    results = {
        "sample": cmrf.sample(rules, logits, 300, **options),
        "counted sample": x,
        "statistics": torch.tensor(
            [statistics.resampled, statistics.coupled, statistics.resamples]
        ),
    }
    options["num_samples"] = 64
    queries = {
        "marginals": lambda leaf: cmrf.marginals(rules, leaf, **options),
        "contrastive_loss": lambda leaf: cmrf.contrastive_loss(rules, leaf, x[:5], **options),
    }
    if name != "relaxed":
        queries["log_partition"] = lambda leaf: cmrf.log_partition(rules, leaf, **options)[0]
        queries["log_prob"] = lambda leaf: cmrf.log_prob(rules, leaf, x[:5], **options)
    for query, function in queries.items():
        results[query] = function(logits)
        results[f"gradient of {query}"] = gradient(function, logits)
    return results


def results_of_trees(method):
    logits = normal(3, 66, deviation=2)
    trees = cmrf.sample_spanning_trees(GRAPH, logits, 50, seed=5, method=method)
    return {
        "sample": trees,
        "marginals": cmrf.spanning_tree_marginals(GRAPH, logits),
        "covariance": gradient(lambda leaf: cmrf.spanning_tree_marginals(GRAPH, leaf), logits),
        "nll": cmrf.spanning_tree_nll(GRAPH, logits, trees),
    }


CASES = [f"{name}: {method}" for name, (_, _, methods) in LAWS.items() for method in methods]
CASES += [f"trees: {method}" for method in ("auto", "wilson", "elimination")]


def digests(case):
    name, method = case.split(": ")
    results = results_of_trees(method) if name == "trees" else results_of_law(name, method)
    return {query: digest(result) for query, result in results.items()}


@pytest.mark.parametrize("case", CASES)
def test_results_are_the_recorded_ones(case):
    assert digests(case) == json.loads(RECORD.read_text())[case]


if __name__ == "__main__":
    RECORD.write_text(json.dumps({case: digests(case) for case in CASES}, indent=1) + "\n")
