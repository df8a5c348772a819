"""Data-parallel training: torchrun --standalone --nproc-per-node=2 examples/distributed.py"""

import gc

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

import cmrf


def from_every_rank(tensor: Tensor) -> Tensor:
    gathered = [torch.empty_like(tensor) for _ in range(dist.get_world_size())]
    dist.all_gather(gathered, tensor)
    return torch.stack(gathered)


def main() -> None:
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

    error = (model.logits - hidden).abs().max().item()
    print(f"rank {rank}: logits within {error:.3f}")
    assert error < 0.15
    assert len(from_every_rank(model.logits.detach()).unique(dim=0)) == 1
    assert len(from_every_rank(model.sample(10)).unique(dim=0)) == ranks


if __name__ == "__main__":
    dist.init_process_group("gloo")
    main()
    dist.destroy_process_group()
    gc.collect()  # Gloo's threads end with the last wrapper, and must do so before Python does.
