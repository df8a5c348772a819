"""Answers by enumeration in plain torch, and statistics that compare samples with them."""

import itertools
import math
import random

import torch

PATH_OF_FOUR = [[-1, -2], [-2, -3], [-3, -4]]
POSTER = [[1, 2], [-1, 3]]


def random_sat(k, num_vars, num_clauses, seed):
    rng = random.Random(seed)
    variables = range(1, num_vars + 1)
    return [[v * rng.choice((1, -1)) for v in rng.sample(variables, k)] for _ in range(num_clauses)]


def assignments(num_vars):
    return torch.tensor(list(itertools.product([False, True], repeat=num_vars)))


def holds(clause, x):
    return torch.stack([x[..., abs(literal) - 1] == (literal > 0) for literal in clause]).any(0)


def solutions(num_vars, clauses):
    x = assignments(num_vars)
    for clause in clauses:
        x = x[holds(clause, x)]
    return x


class Law:
    """The law on the rows of `support` with weights exp(features . logits). Differentiable."""

    def __init__(self, support, logits, features=None):
        self.support = support
        self.features = (support if features is None else features).double()
        log_weight = self.features @ logits.double()
        self.log_z = log_weight.logsumexp(0)
        self.log_p = log_weight - self.log_z
        self.p = self.log_p.exp()
        self.mean = self.p @ self.features
        centred = self.features - self.mean
        self.covariance = centred.T @ (centred * self.p[:, None])

    def sigmas(self, x):
        """Pearson's statistic in standard deviations; infinite if a sample is impossible."""
        powers = 2 ** torch.arange(x.shape[-1])
        counts = torch.bincount((x.long() * powers).sum(-1).flatten(), minlength=2 ** x.shape[-1])
        observed = counts[(self.support * powers).sum(-1)]
        if observed.sum() != counts.sum():
            return math.inf
        expected = self.p.detach() * counts.sum()
        freedom = len(expected) - 1
        statistic = ((observed - expected) ** 2 / expected).sum().item() / freedom
        return (statistic ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))


def mean_sigmas(estimates, expected):
    """How many standard errors the mean of independent estimates is off, at worst."""
    error = estimates.std(0) / math.sqrt(len(estimates)) + 1e-9
    return ((estimates.mean(0) - expected).abs() / error).max().item()
