"""Data-parallel training: torchrun --standalone --nproc-per-node=2 examples/distributed.py"""

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

import cmrf

dist.init_process_group("gloo")
rank, ranks = dist.get_rank(), dist.get_world_size()

torch.manual_seed(0)
rules = cmrf.Constraints(20, [[-v, -(v + 1)] for v in range(1, 20)])
hidden = torch.randn(20) / 2
shard = cmrf.sample(rules, hidden, 20_000)[rank::ranks]
model = cmrf.ConstrainedMRF(rules)
parallel = DistributedDataParallel(model)

torch.manual_seed(1 + rank)  # Ranks with one seed would draw the same samples.

optimizer = torch.optim.Adam(parallel.parameters(), 0.1)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 200)
for _ in range(200):
    optimizer.zero_grad()
    parallel(shard, num_samples=1000, method="cftp").backward()
    optimizer.step()
    schedule.step()

results: list[tuple[list[float], list[list[bool]]] | None] = [None] * ranks
dist.all_gather_object(results, (model.logits.tolist(), model.sample(10).tolist()))
dist.destroy_process_group()

error = (model.logits - hidden).abs().max().item()
print(f"rank {rank}: logits within {error:.3f}")
assert error < 0.15
for other, result in enumerate(results):
    mine = results[rank]
    assert result and mine and result[0] == mine[0] and (result[1] == mine[1]) == (other == rank)
