"""Modules. They keep their constraints as buffers, so checkpoints and archives hold them."""

from typing import Any

import torch
from torch import Tensor, nn

from .constraints import Clauses, Constraints
from .functions import DEFAULT_SAMPLES


def _damage(plan: list[Tensor]) -> str | None:
    """What is wrong with a plan, if anything."""
    if any(part.is_meta for part in plan):
        return "the constraints are on the meta device"
    try:
        torch.ops.cmrf.names(plan)
    except ValueError as error:
        return str(error)
    return None


class _ConstrainedModule(nn.Module):
    __jit_unused_properties__ = ("rules",)

    plan_0: Tensor
    plan_1: Tensor
    plan_2: Tensor
    plan_3: Tensor

    def __init__(self, rules: Constraints) -> None:
        super().__init__()
        # Copies, since loading a checkpoint writes to buffers in place.
        for index, part in enumerate(rules.plan):
            self.register_buffer(f"plan_{index}", part.clone())

    def _plan(self) -> list[Tensor]:
        return [self.plan_0, self.plan_1, self.plan_2, self.plan_3]

    @property
    def rules(self) -> Constraints:
        return Constraints.from_plan(self._plan())

    @torch.jit.unused
    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *args: Any) -> None:  # noqa: ANN401
        """Loads all or nothing. Torch alone would copy what fits, and mix two plans."""
        errors: list[str] = args[-1]
        errors_before = len(errors)
        names = [f"plan_{index}" for index in range(4)]
        own = dict(self.named_parameters(recurse=False)) | dict(self.named_buffers(recurse=False))
        backups = {name: tensor.detach().clone() for name, tensor in own.items()}

        # Version 2 of a plan adds names, so one file can give first tensors of two lengths.
        # A module from `to_empty` no longer knows its version.
        stored = state.get(prefix + "plan_0")
        if (
            isinstance(stored, Tensor)
            and stored.shape != self.plan_0.shape
            and (
                _damage([own[name] for name in names])
                or stored[:1].tolist() != self.plan_0[:1].tolist()
            )
        ):
            self.plan_0 = self.plan_0.new_empty(stored.shape)
        nn.Module._load_from_state_dict(self, state, prefix, *args)

        plan = [getattr(self, name) for name in names]
        has_new_plan = any(prefix + name in state for name in names) and not plan[0].is_meta
        if len(errors) == errors_before and has_new_plan and (damage := _damage(plan)):
            errors.append(f"{prefix}plan_0 to {prefix}plan_3 are no whole plan: {damage}")
        if len(errors) > errors_before:
            with torch.no_grad():
                for name, tensor in own.items():
                    setattr(self, name, tensor.copy_(backups[name]))

    def extra_repr(self) -> str:
        return _damage(self._plan()) or repr(self.rules)


class ConstrainedSampler(_ConstrainedModule):
    """A layer from logits [..., n] to float samples [num_samples, ..., n]. See `float_sample`."""

    budget: int | None
    gradient_samples: int | None

    def __init__(
        self,
        rules: Constraints,
        num_samples: int,
        method: str = "auto",
        budget: int | None = None,
        gradient_samples: int | None = None,
    ) -> None:
        super().__init__(rules)
        self.num_samples = num_samples
        self.method = method
        self.budget = budget
        self.gradient_samples = gradient_samples

    def forward(self, logits: Tensor, evidence: Tensor | None = None) -> Tensor:
        x: Tensor = torch.ops.cmrf.float_sample(
            self._plan(),
            logits,
            self.num_samples,
            self.method,
            None,
            evidence,
            self.budget,
            self.gradient_samples,
        )
        return x


class ConstrainedMRF(_ConstrainedModule):
    """A model that owns its parameters, all 0 at first. Among the solutions, log P(x) + log Z is

        logits . x + sum_e couplings_e x_i x_j - sum_c penalties_c [x violates soft clause c]

    `pairs` is [2, E] columns, and `soft_clauses` are DIMACS clauses. Weights may take either sign.
    The methods are the functions of the same names, at the model's parameters.
    """

    def __init__(
        self, rules: Constraints, pairs: Tensor | None = None, soft_clauses: Clauses = ()
    ) -> None:
        rules = rules.with_potentials(pairs, soft_clauses)
        super().__init__(rules)
        num_pairs = 0 if pairs is None else pairs.shape[1]
        self.logits = nn.Parameter(torch.zeros(rules.num_vars))
        self.couplings = nn.Parameter(torch.zeros(num_pairs))
        self.penalties = nn.Parameter(torch.zeros(rules.num_features - rules.num_vars - num_pairs))

    @torch.jit.export
    def weights(self) -> Tensor:
        """The parameters as one row of logits for `self.rules`."""
        return torch.cat([self.logits, self.couplings, -self.penalties])

    def forward(
        self,
        data: Tensor,
        num_samples: int = DEFAULT_SAMPLES,
        method: str = "auto",
        seed: int | None = None,
        evidence: Tensor | None = None,
        budget: int | None = None,
    ) -> Tensor:
        """The contrastive loss of `data`."""
        loss: Tensor = torch.ops.cmrf.contrastive_loss(
            self._plan(), self.weights(), data, num_samples, method, seed, evidence, budget
        )
        return loss

    @torch.jit.export
    def sample(
        self,
        num_samples: int,
        method: str = "auto",
        seed: int | None = None,
        evidence: Tensor | None = None,
        budget: int | None = None,
    ) -> Tensor:
        x: Tensor = torch.ops.cmrf.sample(
            self._plan(), self.weights(), num_samples, method, seed, evidence, budget
        )
        return x

    @torch.jit.export
    def marginals(
        self,
        num_samples: int = DEFAULT_SAMPLES,
        method: str = "auto",
        seed: int | None = None,
        evidence: Tensor | None = None,
        budget: int | None = None,
    ) -> Tensor:
        """Of the variables alone."""
        mean: Tensor = torch.ops.cmrf.marginals(
            self._plan(), self.weights(), num_samples, method, seed, evidence, budget
        )
        return mean[..., : self.logits.numel()]

    @torch.jit.export
    def log_partition(
        self,
        num_samples: int = DEFAULT_SAMPLES,
        method: str = "auto",
        seed: int | None = None,
        evidence: Tensor | None = None,
        budget: int | None = None,
    ) -> tuple[Tensor, Tensor]:
        value, error = torch.ops.cmrf.log_partition(
            self._plan(), self.weights(), num_samples, method, seed, evidence, budget
        )
        return value, error

    @torch.jit.export
    def log_prob(
        self,
        x: Tensor,
        num_samples: int = DEFAULT_SAMPLES,
        method: str = "auto",
        seed: int | None = None,
        evidence: Tensor | None = None,
        budget: int | None = None,
    ) -> Tensor:
        value: Tensor = torch.ops.cmrf.log_prob(
            self._plan(), self.weights(), x, num_samples, method, seed, evidence, budget
        )
        return value
