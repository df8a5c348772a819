"""Each gradient against enumeration. Equal rows of logits give many independent estimates."""

import math

import pytest
import torch

import cmrf
from oracle import PATH_OF_FOUR, Law, holds, mean_sigmas, random_sat, solutions

PATH = cmrf.Constraints(4, PATH_OF_FOUR)
VALID = solutions(4, PATH_OF_FOUR)
LOGITS = torch.tensor([0.8, 1.1, -0.2, 0.5], dtype=torch.float64)
LAW = Law(VALID, LOGITS)
DIRECTION = torch.tensor([1.0, -2.0, 0.5, 3.0], dtype=torch.float64)
ROWS = 100_000


def nonlinear(x):
    return (x.double() @ DIRECTION) ** 2


def score_function(logits, method):
    law = cmrf.ConstrainedBernoulli(PATH, logits, method=method, num_samples=1)
    x = law.sample()
    return nonlinear(x) * law.log_prob(x)


ESTIMATORS = {
    "contrastive_loss": (
        lambda logits, method: (
            ROWS * cmrf.contrastive_loss(PATH, logits, VALID[2].expand(ROWS, 4), 1, method)
        ),
        LAW.mean - VALID[2].double(),
    ),
    "float_sample": (
        lambda logits, method: cmrf.ConstrainedSampler(PATH, 1, method)(logits) @ DIRECTION,
        LAW.covariance @ DIRECTION,
    ),
    "marginals": (
        lambda logits, method: cmrf.marginals(PATH, logits, 3, method) @ DIRECTION,
        LAW.covariance @ DIRECTION,
    ),
    "log_partition": (
        lambda logits, method: cmrf.log_partition(PATH, logits, 1, method)[0],
        LAW.mean,
    ),
    "entropy": (
        lambda logits, method: cmrf.ConstrainedBernoulli(PATH, logits, None, method, 1).entropy(),
        -LAW.covariance @ LOGITS,
    ),
    "score_function": (score_function, (LAW.p * nonlinear(VALID)) @ (VALID.double() - LAW.mean)),
}


@pytest.mark.parametrize("method", ["cftp", "circuit", "nelson"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_gradients_are_unbiased_at_one_sample_a_row(name, method):
    estimator, expected = ESTIMATORS[name]
    logits = LOGITS.repeat(ROWS, 1).requires_grad_()
    estimator(logits, method).sum().backward()
    sigmas = mean_sigmas(logits.grad, expected)
    assert sigmas > 6 if method == "nelson" else sigmas < 5


def test_the_backward_pass_draws_fresh_samples():
    # With the forward samples reused, the gradient would be correlated with the incoming one.
    logits = LOGITS.repeat(ROWS, 1).requires_grad_()
    x = cmrf.float_sample(PATH, logits, 2, "cftp")
    (x * x.detach()).sum().backward()
    assert mean_sigmas(logits.grad, 2 * LAW.covariance @ LAW.mean) < 5


def test_one_seed_for_samples_and_their_likelihood_adds_no_bias():
    logits = LOGITS.repeat(ROWS, 1).requires_grad_()
    x = cmrf.sample(PATH, logits, 1, "cftp", seed=1)[0]
    (nonlinear(x) * cmrf.log_prob(PATH, logits, x, 1, "cftp", seed=1)).sum().backward()
    assert mean_sigmas(logits.grad, ESTIMATORS["score_function"][1]) < 5


def test_circuits_pass_gradcheck_to_second_order():
    rules = cmrf.Constraints(6, random_sat(3, 6, 6, 1)).with_potentials(
        torch.tensor([[0, 1], [2, 5]]), [[1, -4, 5]]
    )
    logits = torch.randn(2, 9, dtype=torch.float64, requires_grad=True)
    evidence = torch.tensor([[-1] * 6, [-1, -1, 1, -1, -1, -1]])
    assert torch.autograd.gradcheck(lambda t: cmrf.marginals(rules, t, evidence=evidence), logits)
    assert torch.autograd.gradcheck(
        lambda t: cmrf.log_partition(rules, t, evidence=evidence)[0], logits
    )
    assert torch.autograd.gradgradcheck(lambda t: cmrf.log_partition(rules, t)[0], logits)


@pytest.mark.parametrize("method", ["cftp", "circuit"])
def test_a_pinned_variable_adds_nothing(method):
    logits = torch.tensor([math.inf, 0.3, -0.4, -math.inf], dtype=torch.float64, requires_grad=True)
    log_z, error = cmrf.log_partition(PATH, logits, method=method)
    assert abs(log_z - math.log(1 + math.exp(-0.4))) <= 5 * error + 1e-12
    loss = cmrf.contrastive_loss(PATH, logits, torch.tensor([[1, 0, 1, 0]]), 100, method)
    (loss + log_z).backward()
    assert loss.isfinite()
    assert logits.grad[[0, 1, 3]].tolist() == [0, 0, 0]


def test_exact_and_sampled_parts_combine():
    builder = cmrf.ConstraintBuilder(310).exactly(2, range(301, 309))
    for clause in random_sat(5, 300, 250, 1):
        builder.clause(clause)
    rules, logits = builder.build(), torch.randn(310, dtype=torch.float64)
    logits[300:308] = 0.7
    mean = cmrf.marginals(rules, logits, num_samples=20_000)
    torch.testing.assert_close(
        mean[300:], torch.cat([torch.full((8,), 0.25), logits[308:].sigmoid()])
    )
    assert (mean - cmrf.sample(rules, logits, 20_000).double().mean(0)).abs().max() < 0.025

    alone, alone_error = cmrf.log_partition(
        cmrf.Constraints(300, random_sat(5, 300, 250, 1)), logits[:300]
    )
    log_z, error = cmrf.log_partition(rules, logits)
    rest = math.log(28) + 1.4 + torch.nn.functional.softplus(logits[308:]).sum()
    assert 0 < error < 0.1
    assert abs(log_z - alone - rest) < 5 * math.hypot(error, alone_error)


@pytest.mark.parametrize(
    ("data", "logits", "message"),
    [
        ([[0, 0, 0, 0], [0, 1, 1, 0]], LOGITS, r"data\[1\] breaks clauses\[1\] = \(-2 -3\)"),
        ([[0, 0, 0.5, 0]], LOGITS, r"data\[0, 2\] is 0.5"),
        ([[0, 0, 0]], LOGITS, r"must end in \[4\]"),
        (
            [[1, 0, 0, 0], [0, 0, 0, 0]],
            torch.tensor([math.inf, 0, 0, 0]),
            r"data\[1, 0\] is 0, .* pins",
        ),
    ],
)
def test_bad_training_data_is_named(data, logits, message):
    with pytest.raises(ValueError, match=message):
        cmrf.contrastive_loss(PATH, logits, torch.tensor(data), 10)


class TestPotentials:
    PAIRS = torch.tensor([[0, 0, 1, 3], [2, 3, 3, 3]])
    SOFT = ([1, 2, -4], [-1, 3], [2], [-3, 4, 1])

    def model_and_law(self):
        model = cmrf.ConstrainedMRF(PATH, self.PAIRS, self.SOFT).double()
        with torch.no_grad():
            model.logits.copy_(LOGITS)
            model.couplings.copy_(torch.tensor([0.9, -1.2, 0.0, 0.4]))
            model.penalties.copy_(torch.tensor([-0.8, 1.3, -0.5, 0.0]))
        violated = torch.stack([~holds(clause, VALID) for clause in self.SOFT], 1)
        features = torch.cat([VALID, VALID[:, self.PAIRS].all(1), violated], 1)
        return model, Law(
            VALID, torch.cat([model.logits, model.couplings, -model.penalties]), features
        )

    @pytest.mark.parametrize("method", ["auto", "prs", "cftp", "circuit", "nelson"])
    def test_samples_follow_weights_of_either_sign(self, method):
        model, law = self.model_and_law()
        sigmas = law.sigmas(model.sample(300_000, method))
        assert sigmas > 10 if method == "nelson" else sigmas < 5

    @pytest.mark.parametrize(("method", "tolerance"), [("auto", 1e-12), ("cftp", 0.01)])
    def test_likelihood_and_its_gradient(self, method, tolerance):
        model, law = self.model_and_law()
        expected = torch.autograd.grad(-law.log_p[:3].mean(), list(model.parameters()))
        for loss in (
            model(VALID[:3], 300_000, method),
            -model.log_prob(VALID[:3], 300_000, method).mean(),
        ):
            torch.testing.assert_close(
                torch.autograd.grad(loss, list(model.parameters())),
                expected,
                atol=tolerance,
                rtol=0,
            )
        torch.testing.assert_close(
            model.log_prob(VALID, 300_000, method), law.log_p, atol=2 * tolerance, rtol=0
        )
        torch.testing.assert_close(
            model.marginals(300_000, method), law.mean[:4], atol=tolerance, rtol=0
        )

    def test_covariance_includes_the_potentials(self):
        model, law = self.model_and_law()
        weights = model.weights().detach().repeat(ROWS, 1).requires_grad_()
        (cmrf.float_sample(model.rules, weights, 1, "cftp") @ DIRECTION).sum().backward()
        assert mean_sigmas(weights.grad, law.covariance[:, :4].detach() @ DIRECTION) < 5

    def test_an_infinite_logit_keeps_its_pairs_in_log_z(self):
        rules = cmrf.Constraints(2, []).with_potentials(torch.tensor([[0], [1]]))
        log_z, _ = cmrf.log_partition(rules, torch.tensor([math.inf, 0.0, 2.0]))
        assert log_z.item() == pytest.approx(math.log(1 + math.exp(2)))
        with pytest.raises(ValueError, match=r"logits\[2\] is inf.*finite"):
            cmrf.sample(rules, torch.tensor([0.0, 0.0, math.inf]), 1)


class TestDistribution:
    def test_follows_torch_distributions(self):
        law = cmrf.ConstrainedBernoulli(PATH, LOGITS)
        assert (law.batch_shape, law.event_shape) == ((), (4,))
        assert law.sample().shape == (4,)
        assert law.expand([3, 2]).sample([5]).shape == (5, 3, 2, 4)
        assert LAW.sigmas(law.sample([100, 1000])) < 5
        torch.testing.assert_close(law.log_prob(VALID.double()), LAW.log_p)
        torch.testing.assert_close(law.mean, LAW.mean)
        torch.testing.assert_close(law.variance, LAW.covariance.diag())
        torch.testing.assert_close(law.entropy(), -(LAW.p * LAW.log_p).sum())

    def test_support(self):
        invalid = torch.ones(4)
        with pytest.raises(ValueError, match="support"):
            cmrf.ConstrainedBernoulli(PATH, LOGITS, validate_args=True).log_prob(invalid)
        assert (
            cmrf.ConstrainedBernoulli(PATH, LOGITS, validate_args=False).log_prob(invalid)
            == -math.inf
        )
        given = cmrf.ConstrainedBernoulli(PATH, LOGITS, evidence=torch.tensor([[1, -1, -1, -1]]))
        assert given.batch_shape == (1,)
        probability = given.log_prob(VALID).exp()
        torch.testing.assert_close(probability, LAW.p * VALID[:, 0] / LAW.mean[0])

    @pytest.mark.parametrize("method", ["auto", "cftp"])
    @pytest.mark.parametrize("rows", [(0,), (2, 0), (0, 2)])
    def test_an_empty_batch(self, rows, method):
        logits = torch.zeros(*rows, 4, requires_grad=True)
        law = cmrf.ConstrainedBernoulli(PATH, logits, method=method, validate_args=True)
        x = law.sample([5])
        assert x.shape == (5, *rows, 4)
        assert law.mean.shape == law.variance.shape == logits.shape
        assert law.expand([3, *rows]).entropy().shape == (3, *rows)
        (law.log_prob(x).sum() + law.entropy().sum()).backward()
        assert logits.grad.shape == logits.shape
        with pytest.raises(ValueError, match="logits"):
            cmrf.ConstrainedBernoulli(PATH, torch.full([4], math.nan), validate_args=True)

    def test_expand_keeps_a_subclass(self):
        class Tempered(cmrf.ConstrainedBernoulli):
            def __init__(self, logits, temperature):
                super().__init__(PATH, logits / temperature, torch.tensor([[0, -1, -1, -1]]))
                self.temperature = temperature

        law = Tempered(2 * LOGITS, 2)
        for wide in (law.expand([2, 3]), law.expand([2, 3], Tempered.__new__(Tempered))):
            assert (type(wide), wide.temperature, wide.batch_shape) == (Tempered, 2, (2, 3))
            torch.testing.assert_close(
                wide.mean, Law(VALID[~VALID[:, 0]], LOGITS).mean.expand(2, 3, 4)
            )
        assert law.batch_shape == (1,)

    @pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
    def test_narrow_logits_lose_no_digits_on_the_way(self, dtype):
        logits = torch.tensor([9, 1.1, -0.2, 0.5], dtype=dtype)
        law, exact = cmrf.ConstrainedBernoulli(PATH, logits), Law(VALID, logits)
        torch.testing.assert_close(law.log_prob(VALID.to(dtype)), exact.log_p.float())
        torch.testing.assert_close(law.entropy(), -(exact.p @ exact.log_p).float())
        torch.testing.assert_close(law.variance, exact.covariance.diag().to(dtype))
