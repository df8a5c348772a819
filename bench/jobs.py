"""One call of cmrf, timed in a new process through Python, TorchScript or C++."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

import cmrf
from settings import Settings
from timing import NOT_RUN, Missing, Timing, isolated, run_program, steady_seconds, timed
from workloads import check_samples, check_trees


@dataclass(frozen=True)
class Job:
    """throughput.cpp reads these fields by name."""

    operation: str
    method: str
    num_samples: int
    plan: list[Tensor]
    """Of the constraints. For "sample_spanning_trees", the edges alone."""
    logits: Tensor
    evidence: Tensor | None = None
    data: Tensor | None = None

    def to(self, device: str) -> "Job":
        """The plan stays on the host, as that of `Constraints` does."""
        moved = {k: v.to(device) for k, v in vars(self).items() if isinstance(v, Tensor)}
        return replace(self, **moved)  # type: ignore[arg-type]

    def check(self, result: Tensor) -> None:
        if self.operation == "sample_spanning_trees":
            check_trees(self.plan[0], result)
        elif self.operation == "sample":
            check_samples(cmrf.Constraints.from_plan(self.plan), result, self.num_samples)
            if self.evidence is not None:
                assert ((self.evidence < 0) | (self.evidence == result)).all()
        else:
            assert result.isfinite().all()


def python_call(job: Job) -> Callable[[], Tensor]:
    rules, logits, count = cmrf.Constraints.from_plan(job.plan), job.logits, job.num_samples
    method, evidence = job.method, job.evidence
    if job.data is not None:
        return partial(
            cmrf.contrastive_loss, rules, logits, job.data, count, method, evidence=evidence
        )
    calls: dict[str, Callable[[], Tensor]] = {
        "sample": partial(cmrf.sample, rules, logits, count, method, evidence=evidence),
        "marginals": partial(cmrf.marginals, rules, logits, count, method, evidence=evidence),
        "log_partition": lambda: cmrf.log_partition(rules, logits, count, method, None, evidence)[
            0
        ],
        "sample_spanning_trees": partial(
            cmrf.sample_spanning_trees, job.plan[0], logits, count, method=method
        ),
    }
    return calls[job.operation]


def _scriptable(
    operation: str,
    method: str,
    count: int,
    plan: list[Tensor],
    logits: Tensor,
    evidence: Tensor | None,
    data: Tensor | None,
) -> Tensor:
    if data is not None:
        result: Tensor = torch.ops.cmrf.contrastive_loss(
            plan, logits, data, count, method, None, evidence
        )
    elif operation == "sample":
        result = torch.ops.cmrf.sample(plan, logits, count, method, None, evidence)
    elif operation == "marginals":
        result = torch.ops.cmrf.marginals(plan, logits, count, method, None, evidence)
    elif operation == "log_partition":
        result = torch.ops.cmrf.log_partition(plan, logits, count, method, None, evidence)[0]
    else:
        result = torch.ops.cmrf.sample_spanning_trees(plan[0], logits, count, method=method)
    return result


def scripted_call(job: Job) -> Callable[[], Tensor]:
    return partial(torch.jit.script(_scriptable), *vars(job).values())


def warm_up(device: str) -> None:
    """Starts the device and the threads, which a first call should not be charged for."""
    for _ in range(100):
        torch.ones(2**17).sum()
    logits = torch.zeros(2, device=device, requires_grad=True)
    cmrf.marginals(cmrf.Constraints(2, [[1, 2]]), logits, method="cftp").sum().backward()


def _time_calls(
    bind: Callable[[Job], Callable[[], Tensor]], job: Job, settings: Settings
) -> Timing:
    warm_up(settings.device)
    job = job.to(settings.device)
    forward = bind(job)

    def gradient() -> Tensor:
        return torch.autograd.grad(forward(), job.logits)[0]

    job.logits.requires_grad_(job.data is not None)
    call = forward if job.data is None else gradient
    result, first = timed(call)
    job.check(result)
    del result
    return Timing(first, steady_seconds(call, settings.duration))


def through_python(job: Job, settings: Settings) -> Timing | Missing:
    return isolated(3 * settings.limit, partial(_time_calls, python_call, job, settings))


def through_torchscript(job: Job, settings: Settings) -> Timing | Missing:
    if not hasattr(torch.jit, "script"):
        return NOT_RUN
    return isolated(3 * settings.limit, partial(_time_calls, scripted_call, job, settings))


def through_cpp(job: Job, settings: Settings) -> Timing | Missing:
    with tempfile.NamedTemporaryFile() as file:
        torch.save(vars(job), file.name)
        program = settings.build / "bench/throughput"
        text = run_program(
            3 * settings.limit, program, file.name, settings.device, settings.duration
        )
    return text if isinstance(text, Missing) else Timing(*map(float, text.split()))
