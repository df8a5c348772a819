"""Some builds of torch.compile accept only the operators that are tagged as fit for it."""

import torch

import cmrf
from oracle import PATH_OF_FOUR

PATH = cmrf.Constraints(4, PATH_OF_FOUR)
SQUARE = torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]])


def every_function(logits, x, tree):
    mask = cmrf.variable_mask(PATH, cmrf.violations(PATH, x))
    return [
        cmrf.sample(PATH, logits, 2, seed=1),
        cmrf.float_sample(PATH, logits, 2, seed=1),
        cmrf.marginals(PATH, logits),
        cmrf.log_partition(PATH, logits)[0],
        cmrf.log_prob(PATH, logits, x),
        cmrf.contrastive_loss(PATH, logits, x, 2),
        cmrf.resample(x, mask, logits, seed=1),
        PATH.satisfied(x),
        cmrf.sample_spanning_trees(SQUARE, logits, 2, seed=1),
        cmrf.spanning_tree_marginals(SQUARE, logits),
        cmrf.spanning_tree_log_partition(SQUARE, logits),
        cmrf.spanning_tree_nll(SQUARE, logits, tree),
        torch.ops.cmrf.log_weight(PATH.plan, logits, x),
        torch.ops.cmrf.linear_log_weight(PATH.plan, logits, x),
        torch.ops.cmrf.sample_with_statistics(PATH.plan, logits, 2, "auto", 1)[0],
    ]


def test_every_function_compiles_where_only_compliant_operators_may():
    inputs = torch.randn(4), torch.tensor([1, 0, 0, 1]).bool(), torch.tensor([1, 1, 0, 1]).bool()
    with torch._dynamo.config.patch(only_allow_pt2_compliant_ops=True):
        compiled = torch.compile(every_function, fullgraph=True, backend="aot_eager")(*inputs)
    torch.testing.assert_close(compiled, every_function(*inputs))
