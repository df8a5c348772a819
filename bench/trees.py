"""Spanning trees beside DPPy and NetworkX, all on one thread. trees_boost.cpp has the main peer."""

import signal
from collections.abc import Callable
from functools import partial

import networkx as nx
import torch
from dppy.exotic_dpps import UST

import cmrf
from common import median_seconds, seconds

LIMIT = 30


def one_sample(draw: Callable[[], object], ours: float) -> str:
    # A KeyboardInterrupt gets past the peers' own exception handlers.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(LIMIT)
    try:
        times = [seconds(draw)]
        while sum(times) < 2:
            times.append(seconds(draw))
    except KeyboardInterrupt:
        return f"over {LIMIT} s, over {LIMIT / ours:,.0f} times"
    finally:
        signal.alarm(0)
    mean = sum(times) / len(times)
    return f"{mean * 1e3:.2f} ms, {mean / ours:,.0f} times"


def compare(name: str, graph: nx.Graph, weighted: bool, samples: int) -> None:
    edges = torch.tensor(list(graph.edges)).T
    logits = torch.randn(edges.shape[1]) * weighted
    nx.set_edge_attributes(graph, dict(zip(graph.edges, logits.exp().tolist(), strict=True)), "w")
    draw = partial(cmrf.sample_spanning_trees, edges, logits, samples)
    ours = median_seconds({"cmrf": draw}, 3)["cmrf"] / samples
    print(f"{name}: cmrf {ours * 1e6:.1f} us a tree")
    print(
        "  DPPy (it has no weights):", one_sample(partial(UST(graph).sample, mode="Wilson"), ours)
    )
    print(
        "  NetworkX:",
        one_sample(partial(nx.random_spanning_tree, graph, "w" if weighted else None), ours),
    )


if __name__ == "__main__":
    torch.manual_seed(1)
    torch.set_num_threads(1)
    compare(
        "100x100 grid", nx.convert_node_labels_to_integers(nx.grid_2d_graph(100, 100)), False, 256
    )
    compare("weighted complete, 100", nx.complete_graph(100), True, 16_384)
