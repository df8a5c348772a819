"""Masks of every size, against exact fractions."""

import itertools
import math
import random
from fractions import Fraction

import pytest
import torch

import cmrf
from exact_oracle import LOWEST_DOUBLE, LOWEST_FLOAT, MASKS, ExactLaw, random_logits
from oracle import holds, mean_sigmas, random_sat, solutions


def assert_close(actual, expected, atol=1e-10):
    torch.testing.assert_close(actual.detach().cpu().double(), expected, atol=atol, rtol=1e-13)


def gradient(value, logits, direction=None):
    return torch.autograd.grad(value, logits, direction, create_graph=True)[0]


def one_hot_groups(groups):
    return [
        clause
        for group in groups
        for clause in [group, *([-a, -b] for a, b in itertools.combinations(group, 2))]
    ]


def rules_of_file(path, num_vars, clauses, weights):
    lines = [f"p cnf {num_vars} {len(clauses)}", *(" ".join(map(str, [*c, 0])) for c in clauses)]
    for v, weight in weights.items():
        lines += [f"c p weight {v} {weight} 0", f"c p weight {-v} 1 0"]
    path.write_text("\n".join(lines))
    return cmrf.Constraints.from_dimacs(path)


def random_case(rng, path):
    """Rules with potentials, a file's weights, hidden variables and pins, each now and then."""
    n = rng.randint(4, 7)
    clauses = one_hot_groups([rng.sample(range(1, n + 1), 3) for _ in range(rng.randint(0, 2))])
    clauses += random_sat(3, n, rng.randint(0, 5), rng.random())
    weights = {v: rng.choice(["0.3", "7", "1e-5000"]) for v in (1, 2) if rng.random() < 0.3}
    rules, support = rules_of_file(path, n, clauses, weights), solutions(n, clauses)
    if rng.random() < 0.2:
        n -= 1
        rules, support = rules.project(range(1, n + 1)), support[:, :n].unique(dim=0)
    pairs, soft = torch.zeros(2, 0, dtype=torch.long), []
    if rng.random() < 0.5:
        pairs = torch.tensor([rng.sample(range(n), 2) for _ in range(3)]).T
        soft = random_sat(2, n, 2, rng.random())
    rules = rules.with_potentials(pairs, soft)
    logits, evidence = random_logits(rng, rules.num_features), torch.full([n], -1)
    witness = support[rng.randrange(len(support))]
    for v in range(n):
        if rng.random() < 0.15:
            support = support[support[:, v] == witness[v]]
            if rng.random() < 0.5:
                evidence[v] = witness[v]
            else:
                logits[v] = math.inf if witness[v] else -math.inf
    violated = [~holds(clause, support)[:, None] for clause in soft]
    features = torch.cat([support, support[:, pairs].all(1), *violated], 1)
    terms = [Fraction(t) if math.isfinite(t) else 0 for t in logits.tolist()]
    for v, log_weight in enumerate(torch.ops.cmrf.file_log_weights(rules.plan)[:, 0].tolist()):
        terms[v] += Fraction(log_weight)
    return rules, logits, evidence, ExactLaw(support, features, terms)


@pytest.mark.parametrize("seed", range(8))
def test_random_masks_give_the_exact_law_and_derivatives(seed, tmp_path, device):
    rng = random.Random(seed)
    for _ in range(30):
        rules, logits, evidence, law = random_case(rng, tmp_path / "case.cnf")
        is_free = logits.isfinite()
        logits, evidence = logits.to(device).requires_grad_(), evidence.to(device)
        support, index = law.support.to(device), rng.randrange(len(law.support))
        direction = torch.randn_like(logits)
        bent = law.covariance @ direction.cpu()
        score = law.features[index] - law.mean

        mean = cmrf.marginals(rules, logits, evidence=evidence)
        assert_close(mean, law.mean)
        assert_close(gradient(mean, logits, direction), bent)

        log_z, _ = cmrf.log_partition(rules, logits, evidence=evidence)
        assert_close(log_z, law.log_z)
        assert_close(gradient(log_z, logits), law.mean * is_free)
        assert_close(gradient(gradient(log_z, logits), logits, direction), bent)

        log_p = cmrf.log_prob(rules, logits, support, evidence=evidence)
        assert_close(log_p, law.log_p)
        assert_close(gradient(log_p[index], logits), score)
        assert_close(gradient(gradient(log_p[index], logits), logits, direction), -bent)

        loss = cmrf.contrastive_loss(rules, logits, support[index], 1, evidence=evidence)
        assert_close(loss, -law.log_p[index] - law.entropy)
        assert_close(gradient(loss, logits), -score)

        entropy = cmrf.ConstrainedBernoulli(rules, logits, evidence).entropy()
        assert_close(entropy, law.entropy)
        assert_close(gradient(entropy, logits), law.entropy_gradient)

        assert law.sigmas(cmrf.sample(rules, logits, 4000, evidence=evidence).cpu()) < 5


@pytest.mark.parametrize("method", ["prs", "cftp"])
def test_methods_that_toss_coins_give_the_exact_law_or_give_up(method, tmp_path):
    rng, finished = random.Random(1), 0
    for _ in range(150):
        rules, logits, evidence, law = random_case(rng, tmp_path / "case.cnf")
        options = {"method": method, "evidence": evidence, "budget": 300}
        try:
            x = cmrf.sample(rules, logits, 4000, **options)
            log_p = cmrf.log_prob(rules, logits, law.support, **options)
            entropy = cmrf.ConstrainedBernoulli(rules, logits.requires_grad_(), **options).entropy()
        except cmrf.BudgetError:
            continue
        except ValueError as error:
            assert "hidden variables" in str(error)
            continue
        finished += 1
        assert law.sigmas(x) < 5
        assert_close(log_p, law.log_p, atol=0.3)
        assert_close(entropy, law.entropy, atol=0.3)
        assert_close(gradient(entropy, logits), law.entropy_gradient, atol=0.15)
    assert finished > 20


def test_the_oracle_rejects_a_tie_between_unequal_masks():
    clauses = one_hot_groups([[1, 2, 3]])
    rules, support = cmrf.Constraints(3, clauses), solutions(3, clauses)
    x = cmrf.sample(rules, torch.full([3], -1e15), 4000)
    assert ExactLaw(support, support, [-1e15] * 3).sigmas(x) < 5
    assert ExactLaw(support, support, [-1e15, -1e15, -1e15 + 0.5]).sigmas(x) > 8
    assert ExactLaw(support, support, [-1e15, -1e15, -1e30]).sigmas(x) == math.inf


@pytest.fixture(scope="module")
def chain():
    groups = torch.arange(1, 20_481).view(2048, 10)
    neighbours_differ = torch.stack([-groups[:-1], -groups[1:]], -1).view(-1, 2).tolist()
    return cmrf.Constraints(20_480, one_hot_groups(groups.tolist()) + neighbours_differ)


@pytest.mark.parametrize(
    ("mask", "dtype"),
    [(LOWEST_FLOAT, torch.float32), *((mask, torch.float64) for mask in MASKS)],
)
def test_a_padded_chain_is_as_if_its_padding_were_at_zero(chain, mask, dtype, device):
    # Each solution takes one entry of each group, so a constant added to a group changes nothing.
    plain = torch.zeros(2048, 10, dtype=dtype)
    plain[:20].normal_()
    masked = plain.clone().index_fill_(0, torch.arange(20, 2048), mask).flatten().to(device)

    # The forward algorithm over the first 20 groups. Each later one has 9 choices.
    scores = plain[:20].double().requires_grad_()
    forward = scores[0]
    for score in scores[1:]:
        forward = score + (forward.exp().sum() - forward.exp()).log()
    log_z = forward.logsumexp(0) + 2028 * math.log(9)
    mean = gradient(log_z, scores).detach()

    law = cmrf.ConstrainedBernoulli(chain, masked)
    x = law.sample()
    atol = 1e-9 if dtype == torch.float64 else 5e-4
    assert_close(
        law.log_prob(x), (plain.flatten().double() @ x.cpu().double() - log_z).detach(), atol
    )
    assert_close(law.entropy(), (log_z - (mean * scores).sum()).detach(), atol)
    assert_close(law.mean[:200], mean.flatten(), atol / 1000)
    assert_close(law.mean[-1000:], torch.full([1000], 0.1, dtype=torch.float64), atol / 1000)


def test_rows_broadcast_and_do_not_affect_one_another():
    rng, clauses = random.Random(2), one_hot_groups([[1, 2, 3], [3, 4, 5]])
    rules, support = cmrf.Constraints(5, clauses), solutions(5, clauses)
    rows = [random_logits(rng, 5) if row % 3 else torch.randn(5).double() for row in range(70)]
    logits = torch.stack(rows).view(7, 10, 5).requires_grad_()
    laws = [ExactLaw(support, support, row.tolist()) for row in rows]
    log_p = cmrf.log_prob(rules, logits, support[:, None, None])
    assert_close(log_p.flatten(1).T, torch.stack([law.log_p for law in laws]))
    scores = [(law.features - law.mean).sum(0) for law in laws]
    assert_close(gradient(log_p, logits, torch.ones_like(log_p)).flatten(0, 1), torch.stack(scores))
    alone = torch.stack([cmrf.marginals(rules, row) for row in rows])
    assert torch.equal(cmrf.marginals(rules, logits).flatten(0, 1), alone)


@pytest.mark.parametrize("with_pair", [False, True])
def test_masks_cancel_beside_a_part_without_a_circuit(with_pair):
    loose = random_sat(5, 300, 250, 1)
    rules = cmrf.Constraints(303, loose + one_hot_groups([[301, 302, 303]]))
    if with_pair:
        rules = rules.with_potentials(torch.tensor([[0], [1]]))
    plain = torch.randn(rules.num_features, dtype=torch.float64)
    plain[300:303], plain[5], plain[7] = 0, -math.inf, math.inf
    masked = plain.clone()
    masked[300:303], masked[5], masked[7] = LOWEST_DOUBLE, -1e30, -LOWEST_FLOAT
    data = cmrf.sample(rules, plain, 3)

    def results(logits):
        torch.manual_seed(1)
        logits.requires_grad_()
        values = [
            cmrf.log_prob(rules, logits, data, num_samples=500).sum(),
            cmrf.contrastive_loss(rules, logits, data, 500),
            cmrf.ConstrainedBernoulli(rules, logits, num_samples=500).entropy(),
        ]
        return torch.stack([torch.cat([value[None], gradient(value, logits)]) for value in values])

    assert_close(results(masked), results(plain).detach(), 1e-9)


def test_a_relaxation_keeps_the_file_weights_under_a_mask(tmp_path):
    # No circuit holds the whole formula, and no coin can take a masked entry.
    clauses = [*random_sat(5, 300, 250, 1), *one_hot_groups([[301, 302, 303]]), [1, 301, 302, 303]]
    clauses.append([-301, *range(2, 22)])
    rules = rules_of_file(tmp_path / "weights.cnf", 303, clauses, {301: 3, 302: 2})
    logits = torch.cat([torch.zeros(2, 300), torch.full([2, 3], LOWEST_FLOAT)], 1)
    logits[1, 302] = -1e30
    x, statistics = cmrf.sample_with_statistics(rules, logits, 4000)
    assert statistics.resampled == 8000
    assert mean_sigmas(x[:, 0, 300:].double(), torch.tensor([3, 2, 1]) / 6) < 5
    assert mean_sigmas(x[:, 0, 300:].double(), torch.full([3], 1 / 3)) > 10
    assert x[:, 1, 302].all()


def test_a_logarithm_past_the_range_of_its_type_keeps_its_gradient():
    rules = cmrf.Constraints(4, one_hot_groups([[1, 2], [3, 4]]))
    logits = torch.full([4], LOWEST_FLOAT, requires_grad=True)
    log_z, _ = cmrf.log_partition(rules, logits)
    assert log_z == -math.inf
    assert gradient(log_z, logits).tolist() == [0.5] * 4
