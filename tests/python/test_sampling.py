import math
import os
import signal
import sys
import threading
import time

import pytest
import torch

import cmrf
import processes
from oracle import PATH_OF_FOUR, POSTER, Law, random_sat, solutions

EXACT = ["auto", "prs", "cftp", "circuit"]
PATH = cmrf.Constraints(4, PATH_OF_FOUR)
HOPELESS = cmrf.Constraints(500, random_sat(5, 500, 1500, 1))


@pytest.mark.parametrize("method", [*EXACT, "nelson"])
def test_each_row_follows_its_own_logits_and_evidence(method, device):
    logits = torch.randn(3, 4)
    evidence = torch.tensor([[-1, -1, -1, -1], [0, -1, -1, -1], [-1, -1, -1, 1]], dtype=torch.int8)
    x = cmrf.sample(PATH, logits.to(device), 200_000, method, evidence=evidence.to(device)).cpu()
    assert x.shape == (200_000, 3, 4)
    assert x.dtype == torch.bool
    valid = solutions(4, PATH_OF_FOUR)
    supports = [valid, valid[~valid[:, 0]], valid[valid[:, 3]]]
    worst = max(Law(support, logits[row]).sigmas(x[:, row]) for row, support in enumerate(supports))
    assert worst > 10 if method == "nelson" else worst < 5


@pytest.mark.parametrize("method", [*EXACT, "nelson"])
def test_rows_of_one_sample_are_independent_draws(method):
    logits = torch.randn(2, 4)
    x = cmrf.sample(PATH, logits.expand(100_000, 2, 4), 1, method)[0]
    valid = solutions(4, PATH_OF_FOUR)
    pairs = torch.cat([valid.repeat_interleave(len(valid), 0), valid.repeat(len(valid), 1)], 1)
    sigmas = Law(pairs, logits.flatten()).sigmas(x.flatten(1))
    assert sigmas > 10 if method == "nelson" else sigmas < 5


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("method", ["cftp", "circuit"])
def test_type_and_strides_do_not_change_the_samples(dtype, method, device):
    logits = torch.randn(8, 5).to(device, dtype).T[:, ::2]
    expected = cmrf.sample(PATH, logits.double().contiguous().cpu(), 50, method, seed=1)
    assert torch.equal(cmrf.sample(PATH, logits, 50, method, seed=1).cpu(), expected)


@pytest.mark.parametrize("method", ["cftp", "circuit"])
def test_empty_batches(method):
    assert cmrf.sample(PATH, torch.zeros(4), 0, method).shape == (0, 4)
    assert cmrf.sample(cmrf.Constraints(0, []), torch.zeros(0), 3, method).shape == (3, 0)
    logits = torch.zeros(0, 4, requires_grad=True)
    assert cmrf.sample(PATH, logits, 3, method).shape == (3, 0, 4)
    assert cmrf.marginals(PATH, logits, method=method).shape == (0, 4)
    assert cmrf.log_partition(PATH, logits, method=method)[0].shape == (0,)
    assert cmrf.contrastive_loss(PATH, logits, torch.zeros(0, 4), 5, method) == 0
    cmrf.float_sample(PATH, logits, 1, method).sum().backward()
    assert logits.grad.shape == (0, 4)


def test_one_row_of_logits_serves_many_rows_of_evidence():
    evidence = torch.tensor([[1, -1, -1, 1], [-1, 1, -1, 0]])
    x = cmrf.sample(PATH, torch.zeros(4), 10, evidence=evidence)
    assert (x == torch.tensor([[1, 0, 0, 1], [0, 1, 0, 0]])).all()


@pytest.mark.parametrize("method", [*EXACT, "nelson", "gibbs"])
def test_infinite_logits_pin(method):
    x = cmrf.sample(PATH, torch.tensor([math.inf, 30.0, 0.0, -math.inf]), 1000, method)
    assert x.sum(0)[[0, 1, 3]].tolist() == [1000, 0, 0]
    assert 400 < x[:, 2].sum() < 600


def test_logits_of_a_thousand():
    logits = torch.tensor([1000.0, 1000.5, -1000.0, -1000.0], dtype=torch.float64)
    law = Law(solutions(4, PATH_OF_FOUR), logits)
    torch.testing.assert_close(cmrf.log_partition(PATH, logits)[0], law.log_z)
    torch.testing.assert_close(cmrf.marginals(PATH, logits), law.mean)
    assert (cmrf.sample(PATH, logits, 100_000).double().mean(0) - law.mean).abs().max() < 0.008


def test_masks_of_the_lowest_float_swallow_no_other_logit():
    rules = cmrf.ConstraintBuilder(6).exactly_one([1, 2, 3]).exactly_one(torch.arange(4, 7)).build()
    logits = torch.tensor([1.0, 0, -1, *[torch.finfo().min] * 3])
    expected = torch.cat([logits[:3].softmax(0), torch.full([3], 1 / 3)])
    torch.testing.assert_close(cmrf.marginals(rules, logits), expected)
    torch.testing.assert_close(
        cmrf.log_prob(rules, logits, torch.tensor([0, 0, 1, 1, 0, 0])), (expected[2] / 3).log()
    )


def test_pins_of_either_kind_make_a_sudoku_easy():
    cells = torch.arange(1, 730).view(9, 9, 9)  # [row, column, digit]
    boxes = cells.view(3, 3, 3, 3, 9).permute(0, 2, 4, 1, 3)
    builder = cmrf.ConstraintBuilder(729)
    for groups in (cells, cells.transpose(0, 2), cells.transpose(1, 2), boxes):
        for group in groups.reshape(81, 9):
            builder.exactly_one(group)
    rules, index = builder.build(), torch.arange(9)
    digits = (3 * index[:, None] + index[:, None] // 3 + index) % 9
    evidence = torch.nn.functional.one_hot(digits).repeat(2, 1, 1, 1)
    evidence[1][(digits == 0) | (digits == 1)] = -1
    evidence = evidence.view(2, 729)

    logits = torch.zeros(729, dtype=torch.float64, requires_grad=True)
    x = cmrf.sample(rules, logits, 2000, evidence=evidence)
    assert rules.satisfied(x).all()
    assert ((x == evidence) | (evidence < 0)).all()
    solutions_seen = [len(x[:, row].unique(dim=0)) for row in range(2)]
    assert solutions_seen[0] == 1 < solutions_seen[1]
    log_z, _ = cmrf.log_partition(rules, logits, evidence=evidence)
    assert log_z.exp().tolist() == pytest.approx(solutions_seen)
    assert (torch.autograd.grad(log_z[1], logits)[0] - x[:, 1].double().mean(0)).abs().max() < 0.06

    def as_logits(pins):
        return torch.tensor([-math.inf, math.inf, 0], dtype=torch.float64)[pins]

    # All pins as logits, and then every other one.
    half = evidence.masked_fill(torch.arange(729) % 2 == 0, -1)
    for pinned, rest in [(evidence, None), (evidence.masked_fill(half >= 0, -1), half)]:
        assert torch.equal(
            cmrf.sample(rules, as_logits(pinned), 50, seed=1, evidence=rest),
            cmrf.sample(rules, logits, 50, seed=1, evidence=evidence),
        )
        value, error = cmrf.log_partition(rules, as_logits(pinned), evidence=rest)
        assert (value.tolist(), error.tolist()) == (log_z.tolist(), [0, 0])

    # Each cell takes one digit, so a mask on all of them changes no probability.
    masked = cmrf.ConstrainedBernoulli(rules, logits + torch.tensor([[0], [-1e30]]), evidence)
    torch.testing.assert_close((masked.entropy(), -masked.log_prob(x[0])), (log_z, log_z))

    clash = evidence.clone()
    clash[1, :9] = 1
    for arguments in [(logits, clash), (as_logits(clash), None), (as_logits(clash), evidence)]:
        with pytest.raises(cmrf.UnsatisfiableError, match="in row 1"):
            cmrf.sample(rules, arguments[0], 1, evidence=arguments[1])


def test_strong_couplings_on_a_small_grid_get_a_circuit():
    grid = torch.arange(64).view(8, 8)
    pairs = torch.cat([torch.stack([g[:-1], g[1:]]).flatten(1) for g in (grid, grid.T)], 1)
    weights = torch.cat([-2.0 * pairs.flatten().bincount(), torch.full([112], 4.0)]).double()
    rules = cmrf.Constraints(64, []).with_potentials(pairs)
    assert cmrf.log_partition(rules, weights)[1] == 0
    torch.testing.assert_close(cmrf.marginals(rules, weights)[:64], torch.full([64], 0.5).double())


def test_seeds():
    logits = torch.zeros(4)
    first, second = cmrf.sample(PATH, logits, 100), cmrf.sample(PATH, logits, 100)
    assert not torch.equal(first, second)
    torch.manual_seed(0)
    seeded = cmrf.sample(PATH, logits, 100, seed=-5)
    assert torch.equal(cmrf.sample(PATH, logits, 100), first)
    assert torch.equal(cmrf.sample(PATH, logits, 40, seed=-5), seeded[:40])


def test_the_keyed_operator_streams_and_reports():
    def draw(count, offset):
        return torch.ops.cmrf.sample_keyed(
            PATH.plan, torch.zeros(4), None, torch.tensor(3), count, "cftp", None, offset
        )

    whole, statistics = draw(100, 0)
    assert torch.equal(draw(63, 37)[0], whole[37:])
    assert statistics[:3].tolist() == [0, 100, 0]


def test_the_instruction_set_can_be_named():
    script = "import cmrf; print(cmrf.cpu_instruction_set())"
    environment = os.environ | {"CMRF_CPU": "portable"}
    assert processes.run([sys.executable, "-c", script], env=environment).stdout == "portable\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"logits": torch.tensor([[0, 0, 0, 0], [0, 0, math.nan, 0]])}, r"logits\[1, 2\] is NaN"),
        ({"logits": torch.zeros(2, 5)}, r"shape \[..., 4\].*got \[2, 5\]"),
        ({"logits": torch.zeros(4, dtype=torch.long)}, "floating point"),
        ({"evidence": torch.tensor([0, 2, 0, 0])}, r"evidence\[1\] is 2"),
        ({"evidence": torch.zeros(4, dtype=torch.bool)}, "evidence must be int8"),
        ({"logits": torch.zeros(2, 4), "evidence": torch.zeros(3, 4).long()}, "rows of evidence"),
        ({"num_samples": -1}, "num_samples must be"),
        ({"num_samples": 2**40}, "num_samples must be"),
        ({"method": "exact"}, 'unknown method "exact"'),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        cmrf.sample(PATH, **({"logits": torch.zeros(4), "num_samples": 1} | arguments))


@pytest.mark.parametrize("method", EXACT)
def test_impossible_evidence_names_its_row(method):
    # With x1 = 1 the clauses on x2 and x3 have no solution, and no unit clause shows that.
    rules = cmrf.Constraints(3, [[-1, a, b] for a in (2, -2) for b in (3, -3)])
    evidence = torch.full((70, 3), -1, dtype=torch.int8)
    evidence[:, 0] = 0
    evidence[41, 0] = 1
    with pytest.raises(cmrf.UnsatisfiableError, match="in row 41"):
        cmrf.sample(rules, torch.zeros(70, 3), 2, method, evidence=evidence, budget=100)
    with pytest.raises(cmrf.UnsatisfiableError, match="in row 0"):
        cmrf.sample(
            cmrf.Constraints(3, POSTER),
            torch.zeros(1, 3),
            2,
            method,
            evidence=torch.tensor([[1, -1, 0]]),
        )


@pytest.mark.parametrize("method", EXACT)
def test_out_of_budget_is_not_unsatisfiable(method):
    with pytest.raises(cmrf.BudgetError, match="gibbs"):
        cmrf.sample(HOPELESS, torch.zeros(500), 100, method, budget=300)
    assert HOPELESS.satisfied(cmrf.sample(HOPELESS, torch.zeros(500), 100, "gibbs")).all()


def test_a_long_call_releases_the_interpreter_and_answers_ctrl_c():
    def press_ctrl_c():
        time.sleep(0.3)  # Returning from this needs the interpreter lock.
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        cmrf.sample(HOPELESS, torch.zeros(500), 1, "prs", budget=2**24)
    signal.signal(signal.SIGINT, previous)
    assert cmrf.sample(PATH, torch.zeros(4), 1).shape == (1, 4)


def test_a_few_pins_use_the_circuit_of_the_whole_formula():
    """This formula compiles, but only after some seconds, which each call must not spend again."""
    rules = cmrf.Constraints(42, random_sat(5, 42, 50, 1))
    logits = torch.zeros(17, 42)
    logits[:, 0] = -math.inf
    # So many rows always share one circuit. A row with its own circuit would get other coins.
    shared = cmrf.sample(rules, logits, 1, "circuit", seed=1)
    assert torch.equal(cmrf.sample(rules, logits[:2], 1, "circuit", seed=1), shared[:, :2])
