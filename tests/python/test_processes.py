"""Forked children, and the bounds on the processes that tests start."""

import resource
import signal
import sys

import processes

# The formula keeps the compiler busy for about a second, and the child needs the same circuit.
FORK_DURING_A_COMPILE = """
import os, signal, sys, threading, time, torch, cmrf
from oracle import random_sat

torch.set_num_threads(1)
rules = cmrf.Constraints(42, random_sat(5, 42, 50, 1))
def marginals():
    return cmrf.marginals(rules, torch.zeros(42), method="circuit")

compiling = threading.Thread(target=marginals)
compiling.start()
time.sleep(0.1)
assert compiling.is_alive()
if os.fork() == 0:
    signal.alarm(100)
    print(marginals().sum().item(), flush=True)
    os._exit(0)
assert os.wait()[1] == 0
print(marginals().sum().item())
"""


def test_a_child_forked_during_a_compile_compiles_for_itself(request):
    output = processes.run([sys.executable, "-c", FORK_DURING_A_COMPILE], cwd=request.path.parent)
    in_child, in_parent = output.stdout.split()
    assert in_child == in_parent


def test_a_process_is_stopped_in_time():
    processes.run(["sleep", 100], seconds=1, status=-signal.SIGALRM)


def test_endless_output_is_cut_off():
    output = processes.run(["yes"], limits={resource.RLIMIT_FSIZE: 10}, status=-signal.SIGXFSZ)
    assert output.stdout == "y\n" * 5


def test_an_ignored_signal_is_not_inherited():
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        processes.run(["sh", "-c", "kill -INT $$"], status=-signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, previous)
