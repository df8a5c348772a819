"""One network, with and without constraints: assign each of 4 jobs to its own one of 4 machines."""

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli, Distribution, Independent

import cmrf

SIZE, FEATURES = 4, 8

cells = torch.arange(1, SIZE * SIZE + 1).view(SIZE, SIZE)
builder = cmrf.ConstraintBuilder(SIZE * SIZE)
for line in cells.tolist() + cells.T.tolist():
    builder.exactly_one(line)
rules = builder.build()

torch.manual_seed(0)
inputs = torch.randn(6000, FEATURES)
targets = cmrf.sample(rules, inputs @ torch.randn(FEATURES, SIZE * SIZE) / 2, 1)[0].float()


def predict(logits: Tensor, constrained: bool) -> Distribution:
    return (
        cmrf.ConstrainedBernoulli(rules, logits)
        if constrained
        else Independent(Bernoulli(logits=logits), 1)
    )


def train_and_test(constrained: bool) -> tuple[float, float]:
    torch.manual_seed(1)
    network = nn.Sequential(nn.Linear(FEATURES, 64), nn.ReLU(), nn.Linear(64, SIZE * SIZE))
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(600):
        batch = torch.randint(5000, (256,))
        optimizer.zero_grad()
        predict(network(inputs[batch]), constrained).log_prob(
            targets[batch]
        ).mean().neg().backward()
        optimizer.step()
    held_out = predict(network(inputs[5000:]), constrained)
    return rules.satisfied(held_out.sample()).float().mean().item(), -held_out.log_prob(
        targets[5000:]
    ).mean().item()


valid, nll = train_and_test(constrained=True)
plain_valid, plain_nll = train_and_test(constrained=False)
print("                      valid predictions   held-out NLL")
print(f"with cmrf             {valid:17.1%} {nll:14.2f}")
print(f"independent sigmoids  {plain_valid:17.1%} {plain_nll:14.2f}")
assert valid == 1 and nll < plain_nll
