"""cmrf against plain PyTorch on the poster's workload.

Goals at a batch of 16,384: nelson 50 times and the exact default 15 times as fast as the baseline.
"""

import argparse
from functools import partial

import torch

import cmrf
from common import describe_machine, median_seconds, random_sat
from plain_nelson import PlainNelson


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=1, help="of the formula and the logits")
    parser.add_argument("--batches", type=int, nargs="+", default=[200, 16_384])
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    clauses = random_sat(5, 1000, 1000, args.seed)
    rules = cmrf.Constraints(1000, clauses)
    plain = PlainNelson(clauses, args.device)
    logits = torch.randn(1000).to(args.device)
    assert rules.satisfied(plain.sample(logits, 500)).all()
    print(describe_machine(args.device))

    for batch in args.batches:
        contenders = {"plain PyTorch": partial(plain.sample, logits, batch)} | {
            method: partial(cmrf.sample, rules, logits, batch, method)
            for method in ("nelson", "gibbs", "auto")
        }
        times = median_seconds(contenders, args.rounds)
        print(f"\nbatch {batch:<14,} {'ms':>9} {'samples/s':>12} {'speed-up':>9}")
        for name, time in times.items():
            speed_up = times["plain PyTorch"] / time
            print(f"{name:<20} {time * 1e3:9.2f} {batch / time:12,.0f} {speed_up:8.1f}x")


if __name__ == "__main__":
    main()
