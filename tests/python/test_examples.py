"""Each example checks its own result, and exits with an error if that is wrong."""

import sys
from pathlib import Path

import pytest

import processes

EXAMPLES = Path(__file__).parents[2] / "examples"
TWO_PROCESSES = [
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
]


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_example(script, monkeypatch, tmp_path):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    launcher = TWO_PROCESSES if script.stem == "distributed" else []
    processes.run([sys.executable, *launcher, script], cwd=tmp_path)
