"""A law by enumeration, with log weights as fractions, so that masks of any size cancel exactly."""

import math
from fractions import Fraction

import torch

from oracle import Law

LOWEST_FLOAT = torch.finfo(torch.float32).min
LOWEST_DOUBLE = torch.finfo(torch.float64).min
MASKS = [-300.25, -1e4, -1e9, -1e15, -1e30, LOWEST_FLOAT, -1e200, LOWEST_DOUBLE]


def rounded(fraction):
    try:
        return float(fraction)
    except OverflowError:
        return math.inf if fraction > 0 else -math.inf


def random_logits(rng, count):
    """Ordinary logits and masks. A few sizes, their halves and their neighbours give close ties."""
    sizes = rng.sample(MASKS, rng.randint(1, 3))

    def draw():
        size = rng.choice(sizes) * rng.choice([1, 1, 1, 1, 0.5, -1])
        return rng.choice([rng.gauss(0, 1), size, size, size + rng.gauss(0, 1)])

    return torch.tensor([draw() for _ in range(count)], dtype=torch.float64)


class ExactLaw:
    """The law on the rows of `support`. Its `logits` are finite floats or fractions."""

    def __init__(self, support, features, logits):
        terms = [Fraction(t) for t in logits]
        weights = [
            sum(t for t, on in zip(terms, row, strict=True) if on) for row in features.tolist()
        ]
        heaviest = max(weights)
        gaps = torch.tensor([rounded(w - heaviest) for w in weights], dtype=torch.float64)
        log_total = gaps.logsumexp(0)
        self.support = support
        self.log_z = rounded(heaviest) + log_total
        self.log_p = gaps - log_total
        self.p = self.log_p.exp()
        self.features = features.double()
        self.mean = self.p @ self.features
        centred = self.features - self.mean
        self.covariance = centred.T @ (centred * self.p[:, None])
        surprise = -self.log_p.where(self.p > 0, 0)
        self.entropy = self.p @ surprise
        self.entropy_gradient = (self.p * surprise) @ centred

    def sigmas(self, x):
        """Pearson's statistic without the rare outcomes, or infinity if those are too many."""
        is_common = self.p * len(x) > 20
        kept = x[(x[:, None] == self.support[is_common]).all(-1).any(-1)]
        expected_rare = len(x) * self.p[~is_common].sum().item()
        if len(x) - len(kept) > expected_rare + 6 * math.sqrt(expected_rare) + min(
            3, 1e6 * expected_rare
        ):
            return math.inf
        count = int(is_common.sum())
        law = Law(self.support[is_common], self.log_p[is_common], torch.eye(count))
        return law.sigmas(kept) if count > 1 else 0
