"""Recovers the couplings of an Ising model on a grid in which no 2x2 square may be all ones."""

import torch

import cmrf

SIDE, STEPS = 16, 300

grid = torch.arange(SIDE * SIDE).view(SIDE, SIDE)
across = torch.stack([grid[:, :-1], grid[:, 1:]]).flatten(1)
down = torch.stack([grid[:-1], grid[1:]]).flatten(1)
pairs = torch.cat([across, down], 1)
squares = grid.unfold(0, 2, 1).unfold(1, 2, 1).reshape(-1, 4)
rules = cmrf.Constraints(SIDE * SIDE, (-(squares + 1)).tolist())

torch.manual_seed(0)
truth = cmrf.ConstrainedMRF(rules, pairs).requires_grad_(False)
truth.logits.normal_(-0.5, 0.5)
truth.couplings.uniform_(-0.8, 0.8)
data = truth.sample(50_000)

model = cmrf.ConstrainedMRF(rules, pairs)
optimizer = torch.optim.Adam(model.parameters(), 0.1)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
for _ in range(STEPS):
    optimizer.zero_grad()
    model(data[torch.randint(len(data), (4096,))], num_samples=1024).backward()
    optimizer.step()
    schedule.step()

error = (model.couplings - truth.couplings).square().mean().sqrt().item()
print(
    f"{pairs.shape[1]} couplings of size {truth.couplings.std():.3f} recovered to {error:.3f} (rms)"
)
assert error < 0.05
