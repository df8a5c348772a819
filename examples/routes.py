"""Learns when a traveller likes to visit each of 10 cities. A route is a permutation matrix."""

import torch

import cmrf

CITIES = 10

visits = torch.arange(1, CITIES * CITIES + 1).view(CITIES, CITIES)  # [day, city]
builder = cmrf.ConstraintBuilder(CITIES * CITIES)
for line in visits.tolist() + visits.T.tolist():
    builder.exactly_one(line)
rules = builder.build()
print(rules.explain())

torch.manual_seed(0)
favourite_day = torch.randperm(CITIES)
taste = -0.6 * (torch.arange(CITIES)[:, None] - favourite_day).abs().flatten()
routes = cmrf.sample(rules, taste, 6000)
train, held_out = routes[:5000], routes[5000:]

model = cmrf.ConstrainedMRF(rules)
uniform_nll = -model.log_prob(held_out).mean()
optimizer = torch.optim.Adam(model.parameters(), 0.1)
for _ in range(200):
    optimizer.zero_grad()
    model(train).backward()  # The circuit makes this gradient exact.
    optimizer.step()

nll, best_nll = -model.log_prob(held_out).mean(), -cmrf.log_prob(rules, taste, held_out).mean()
learned_day = model.marginals().view(CITIES, CITIES).argmax(0)
print(f"held-out NLL: {uniform_nll:.2f} untrained, {nll:.2f} trained, {best_nll:.2f} at best")
print("likeliest day of each city:", learned_day.tolist())
print("a new route:", model.sample(1).view(CITIES, CITIES).int().argmax(1).tolist())
assert nll < best_nll + 0.05 and torch.equal(learned_day, favourite_day)
