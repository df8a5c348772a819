"""Draws a spanning tree, a sink-free orientation and an independent set of a grid, as SVG files."""

import argparse
from pathlib import Path

import torch

import cmrf

SIDE, STEP = 14, 20
INK, FAINT = "#1f5fa8", "#d5d9de"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, nargs="?", default=Path())
folder = parser.parse_args().folder

grid = torch.arange(SIDE * SIDE).view(SIDE, SIDE)
edges = torch.cat([torch.stack([g[:-1], g[1:]]).flatten(1) for g in (grid, grid.T)], 1)
places = STEP * (torch.cartesian_prod(torch.arange(SIDE), torch.arange(SIDE)) + 1)

torch.manual_seed(0)
tree = cmrf.sample_spanning_trees(edges, torch.zeros(edges.shape[1]), 1)[0]
forward = cmrf.sample(cmrf.Constraints.sink_free(edges, SIDE**2), torch.zeros(edges.shape[1]), 1)[0]
chosen = cmrf.sample(
    cmrf.Constraints.independent_sets(edges, SIDE**2), torch.full([SIDE**2], 2.0).log(), 1
)[0]
arrows = torch.where(forward, edges, edges.flip(0))
assert (
    tree.sum() == SIDE**2 - 1
    and len(arrows[0].unique()) == SIDE**2
    and not chosen[edges].all(0).any()
)


def lines(starts: torch.Tensor, ends: torch.Tensor, colour: str, width: float) -> str:
    path = "".join(
        f"M{x:g} {y:g}L{u:g} {v:g}" for x, y, u, v in torch.cat([starts, ends], 1).tolist()
    )
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>'


def save(name: str, *shapes: str) -> None:
    size = STEP * (SIDE + 1)
    (folder / f"{name}.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}">'
        f'<rect width="{size}" height="{size}" fill="white"/>'
        f"{lines(places[edges[0]], places[edges[1]], FAINT, 1)}{''.join(shapes)}</svg>\n"
    )


tail, head = places[arrows].float()
along = (head - tail) / STEP
tip, across = head - 4 * along, along.flip(1)
barbs = [lines(tip - 4 * along + side * across, tip, INK, 1.2) for side in (2.5, -2.5)]
save("tree", lines(places[edges[0, tree]], places[edges[1, tree]], INK, 4))
save("orientation", lines(tail + 3 * along, tip, INK, 1.2), *barbs)
save("independent_set", lines(places[chosen], places[chosen], INK, 12))
