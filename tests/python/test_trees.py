import itertools
import math
import os
import random
from pathlib import Path

import pytest
import torch

import cmrf
from exact_oracle import LOWEST_DOUBLE, ExactLaw, random_logits
from oracle import Law, mean_sigmas

METHODS = ["auto", "wilson", "elimination"]
# Five nodes, with parallel edges, opposite edges and a loop.
EDGES = torch.tensor([[0, 1, 2, 3, 4, 1, 2, 2, 3, 4, 1], [1, 2, 3, 4, 0, 3, 0, 1, 3, 2, 2]])


def all_trees(edges, root):
    """Sets of n - 1 edges by which every node reaches the root."""
    nodes, pairs, trees = int(edges.max()) + 1, edges.T.tolist(), []
    for chosen in itertools.combinations(range(len(pairs)), nodes - 1):
        arcs = [pairs[e] for e in chosen] + [pairs[e][::-1] for e in chosen if root is None]
        reached = {root or 0}
        for _ in range(nodes):
            reached |= {child for child, parent in arcs if parent in reached}
        if len(reached) == nodes:
            trees.append([e in chosen for e in range(len(pairs))])
    return torch.tensor(trees, dtype=torch.bool).view(-1, len(pairs))


@pytest.mark.parametrize("root", [None, 2])
@pytest.mark.parametrize("method", METHODS)
def test_each_row_follows_its_law(method, root, device):
    logits, trees = torch.randn(2, 11) / 2, all_trees(EDGES, root)
    # With one step a node, `auto` hands about half of the samples to elimination.
    budget = 1 if method == "auto" else None
    x = cmrf.sample_spanning_trees(
        EDGES, logits.to(device), 300_000, 1, None, root, method, budget
    ).cpu()
    assert max(Law(trees, logits[row]).sigmas(x[:, row]) for row in range(2)) < 5
    assert Law(trees, 0.9 * logits[0]).sigmas(x[:, 0]) > 10
    assert torch.equal(
        x[:50], cmrf.sample_spanning_trees(EDGES, logits, 50, 1, None, root, method, budget)
    )


def test_random_graphs_at_any_spread_of_weights():
    rng, feasible = random.Random(1), 0
    for trial in range(300):
        edges = torch.randint(rng.randint(2, 6), (2, rng.randint(1, 10)))
        root = rng.choice([None, int(edges.max())])
        # Equal large terms keep several trees in play.
        logits = torch.randn(edges.shape[1]).double() + rng.choice([0, 30, 1000]) * torch.randint(
            -1, 2, edges.shape[1:]
        )
        trees = all_trees(edges, root)
        if len(trees) == 0:
            with pytest.raises(cmrf.UnsatisfiableError, match="no path"):
                cmrf.sample_spanning_trees(edges, logits, 1, root=root)
            continue
        feasible += 1
        law, direction = Law(trees, logits), torch.randn_like(logits)
        logits.requires_grad_()
        torch.testing.assert_close(
            cmrf.spanning_tree_nll(edges, logits, trees, root=root), -law.log_p
        )
        mean = cmrf.spanning_tree_marginals(edges, logits, root=root)
        torch.testing.assert_close(mean, law.mean)
        torch.testing.assert_close(
            torch.autograd.grad(mean, logits, direction)[0], law.covariance @ direction
        )
        for method in ("auto", "elimination"):
            x = cmrf.sample_spanning_trees(edges, logits, 2000, trial, root=root, method=method)
            assert cmrf.spanning_tree_nll(edges, logits, x.unique(dim=0), root=root).max() < 25
            assert (x.double().mean(0) - law.mean).abs().max() < 0.06
    assert feasible > 100


def test_masks_of_any_size_give_the_exact_law(device):
    rng, feasible = random.Random(2), 0
    for _ in range(400):
        edges = torch.randint(rng.randint(3, 7), (2, rng.randint(4, 12)))
        root = rng.choice([None, int(edges.max()), int(edges.max())])
        logits, trees = random_logits(rng, edges.shape[1]), all_trees(edges, root)
        terms = logits.tolist()
        if rng.random() < 0.3:
            logits[0], trees = -math.inf, trees[~trees[:, 0]]
        if len(trees) == 0:
            continue
        feasible += 1
        law, direction = ExactLaw(trees, trees, terms), torch.randn_like(logits)
        logits = logits.to(device).requires_grad_()
        nll = cmrf.spanning_tree_nll(edges, logits, trees.to(device), root=root)
        (slope,) = torch.autograd.grad(nll[0], logits, create_graph=True)
        actual = [
            cmrf.spanning_tree_log_partition(edges, logits, root=root),
            nll,
            slope,
            torch.autograd.grad(slope, logits, direction.to(device))[0],
        ]
        expected = [law.log_z, -law.log_p, law.mean - law.features[0], law.covariance @ direction]
        torch.testing.assert_close(actual, expected, atol=1e-10, rtol=1e-13, check_device=False)
        for method in ("auto", "elimination"):
            x = cmrf.sample_spanning_trees(edges, logits, 2000, root=root, method=method)
            assert law.sigmas(x.cpu()) < 5
    assert feasible > 120


def test_a_mask_on_the_edges_of_the_root_leaves_it_one_child():
    pairs = torch.cartesian_prod(torch.arange(1, 31), torch.arange(31)).T
    logits = torch.randn(3, pairs.shape[1], dtype=torch.float64).masked_fill(pairs[1] == 0, 0)
    # Koo et al.: a first row of the root's weights makes the determinant count those trees.
    weights = logits.requires_grad_().view(3, 30, 31)[..., 1:].exp().mT
    laplacian = weights.sum(1).diag_embed() - weights
    log_z = torch.cat([torch.ones(3, 1, 30), laplacian[:, 1:]], 1).logdet()
    masked = logits.masked_fill(pairs[1] == 0, LOWEST_DOUBLE)
    trees = cmrf.sample_spanning_trees(pairs, masked, 4, root=0)
    assert (trees[..., pairs[1] == 0].sum(-1) == 1).all()
    torch.testing.assert_close(
        cmrf.spanning_tree_nll(pairs, masked, trees, root=0), log_z - (logits * trees).sum(-1)
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_grid_follows_the_matrix_tree_theorem(method):
    grid = torch.arange(144).view(12, 12)
    edges = torch.cat([torch.stack([g[:-1], g[1:]]).flatten(1) for g in (grid, grid.T)], 1)
    logits = torch.randn(edges.shape[1], dtype=torch.float64, requires_grad=True)
    incidence = (torch.eye(144)[edges[0]] - torch.eye(144)[edges[1]])[:, 1:].double()
    log_z = (incidence.T @ (logits.exp()[:, None] * incidence)).logdet()
    ours = cmrf.spanning_tree_log_partition(edges, logits)
    expected = torch.autograd.grad(log_z, logits)[0]
    torch.testing.assert_close((ours, torch.autograd.grad(ours, logits)[0]), (log_z, expected))
    assert (
        mean_sigmas(
            cmrf.sample_spanning_trees(edges, logits, 20_000, method=method).double(), expected
        )
        < 5
    )


def test_the_default_goes_on_where_cycle_popping_stalls():
    two_pairs, logits = torch.tensor([[0, 2, 1, 0], [1, 3, 2, 3]]), torch.tensor([40.0, 40, 0, 1])
    with pytest.raises(cmrf.BudgetError, match="wilson did not finish"):
        cmrf.sample_spanning_trees(two_pairs, logits, 1, method="wilson")
    share = cmrf.sample_spanning_trees(two_pairs, logits, 20_000)[:, 3].double().mean()
    assert share.item() == pytest.approx(1 / (1 + math.exp(-1)), abs=0.016)


def test_cycle_popping_goes_on_where_elimination_is_hard():
    nodes = torch.arange(5000)
    edges = torch.cat([torch.stack([nodes, nodes.roll(1)]), torch.randint(5000, (2, 15_000))], 1)
    logits = torch.randn(20_000)
    # One step a node never suffices, and the same coins give the same trees with any more.
    patient = cmrf.sample_spanning_trees(edges, logits, 3, seed=1, budget=1)
    assert torch.equal(
        patient, cmrf.sample_spanning_trees(edges, logits, 3, seed=1, method="wilson")
    )


def test_edge_weights_can_be_learned():
    hidden, logits = torch.randn(11), torch.zeros(11, requires_grad=True)
    data = cmrf.sample_spanning_trees(EDGES, hidden, 5000)
    optimizer = torch.optim.Adam([logits], 0.1)
    for _ in range(100):
        optimizer.zero_grad()
        cmrf.spanning_tree_nll(EDGES, logits, data).mean().backward()
        optimizer.step()
    assert (
        cmrf.spanning_tree_marginals(EDGES, logits) - cmrf.spanning_tree_marginals(EDGES, hidden)
    ).abs().max() < 0.04


def test_small_and_empty_cases():
    no_edges = torch.zeros(2, 0, dtype=torch.long)
    assert cmrf.sample_spanning_trees(no_edges, torch.zeros(0), 3).shape == (3, 0)
    assert cmrf.spanning_tree_log_partition(no_edges, torch.zeros(0)) == 0
    assert cmrf.sample_spanning_trees(EDGES, torch.zeros(0, 11), 3).shape == (3, 0, 11)
    assert cmrf.sample_spanning_trees(EDGES, torch.zeros(11), 0).shape == (0, 11)


def test_errors_say_where():
    path, logits = torch.tensor([[0, 1], [1, 2]]), torch.tensor([[0, 0], [0, -math.inf]])
    with pytest.raises(cmrf.UnsatisfiableError, match=r"no path leads between nodes [012] and 3"):
        cmrf.sample_spanning_trees(path, logits[0], 1, num_nodes=4)
    with pytest.raises(cmrf.UnsatisfiableError, match="from node 1 to the root 0"):
        cmrf.sample_spanning_trees(path, logits[0], 1, root=0)
    with pytest.raises(
        cmrf.UnsatisfiableError, match="in row 1: no path leads between nodes 1 and 2"
    ):
        cmrf.spanning_tree_marginals(path, logits)
    with pytest.raises(ValueError, match=r"logits\[1, 1\] is inf"):
        cmrf.sample_spanning_trees(path, -logits, 1)
    with pytest.raises(ValueError, match="data in row 1 is not a spanning tree"):
        cmrf.spanning_tree_nll(path, logits[0], torch.tensor([[1, 1], [1, 0]]))


def test_opcheck():
    logits, ops = torch.randn(2, 11, requires_grad=True), torch.ops.cmrf
    for operator, more in [
        (ops.sample_spanning_trees, (3, 1)),
        (ops.spanning_tree_marginals, ()),
        (ops.spanning_tree_nll, (all_trees(EDGES, None)[:2],)),
    ]:
        assert set(torch.library.opcheck(operator.default, (EDGES, logits, *more)).values()) == {
            "SUCCESS"
        }


def test_a_buffer_that_holds_graph_after_graph_gets_each_and_keeps_few():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    # A path with one more edge, which closes a cycle. Any edge of the cycle may be left out.
    nodes = torch.arange(2000)
    edges = torch.stack([nodes, (nodes + 1) % 2000])
    for length in range(3, 600):
        if length == 100:
            before = resident_bytes()
        edges[:, -1] = torch.tensor([0, length - 1])
        log_z = cmrf.spanning_tree_log_partition(edges, torch.zeros(2000, dtype=torch.float64))
        assert log_z.exp().item() == pytest.approx(length)
    assert resident_bytes() - before < 20 << 20  # Keeping them all takes several times that.
