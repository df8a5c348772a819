"""Hard constraints. Literals are as in DIMACS: k or -k, for variable k in column k - 1."""

import os
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from ._native import Builder

Clauses = Iterable[Iterable[int]]


def _as_lists(clauses: Clauses) -> list[list[int]]:
    return [list(clause) for clause in clauses]


class Constraints:
    """Clauses over Boolean variables. Immutable, picklable, and usable with any device."""

    plan: list[Tensor]
    """What the operators in `torch.ops.cmrf` take, and what checkpoints store."""

    def __init__(self, num_vars: int, clauses: Clauses) -> None:
        self.plan = torch.ops.cmrf.from_clauses(num_vars, _as_lists(clauses))

    @staticmethod
    def from_plan(plan: Sequence[Tensor]) -> "Constraints":
        """The constraints that `plan` came from."""
        rules = object.__new__(Constraints)
        rules.plan = list(plan)
        return rules

    @staticmethod
    def from_dimacs(
        path: str | os.PathLike[str], *, weights: bool = True, projection: bool = True
    ) -> "Constraints":
        """Reads DIMACS CNF, plain or gzipped. Weights and projection apply unless turned off."""
        return Constraints.from_plan(
            torch.ops.cmrf.from_dimacs(os.fspath(path), weights, projection)
        )

    @staticmethod
    def from_circuit(path: str | os.PathLike[str], num_vars: int | None = None) -> "Constraints":
        """The models of a circuit that d4, c2d or the SDD package wrote, plain or gzipped.

        Only c2d states `num_vars`. For the others, the default is the highest variable in the file.
        """
        return Constraints.from_plan(torch.ops.cmrf.from_circuit(os.fspath(path), num_vars))

    @staticmethod
    def from_dense(w: Tensor, b: Tensor, v: Tensor | None = None) -> "Constraints":
        """From the poster's tensors, as `to_dense` gives them. V follows from W, and is checked."""
        return Constraints.from_plan(torch.ops.cmrf.from_dense(w, b, v))

    @staticmethod
    def independent_sets(edge_index: Tensor, num_nodes: int) -> "Constraints":
        """A variable for each node. `edge_index` is [2, E], with each edge once."""
        return Constraints.from_plan(torch.ops.cmrf.independent_sets(edge_index, num_nodes))

    @staticmethod
    def sink_free(edge_index: Tensor, num_nodes: int) -> "Constraints":
        """A variable for each edge: 1 if it points from its node in row 0 to that in row 1."""
        return Constraints.from_plan(torch.ops.cmrf.sink_free(edge_index, num_nodes))

    def project(self, variables: Iterable[int]) -> "Constraints":
        """Shows only `variables`, which become 1, 2, ... in that order.

        Each of their assignments that extends to a solution counts once.
        """
        return Constraints.from_plan(torch.ops.cmrf.project(self.plan, list(variables)))

    def with_potentials(
        self, pairs: Tensor | None = None, soft_clauses: Clauses = ()
    ) -> "Constraints":
        """Adds features: x_i x_j for each column of `pairs`, then each soft clause's violation.

        Logits then have one more entry for each, its weight.
        """
        return Constraints.from_plan(
            torch.ops.cmrf.with_potentials(self.plan, pairs, _as_lists(soft_clauses))
        )

    def with_circuit(self, path: str | os.PathLike[str]) -> "Constraints":
        """Uses the .nnf file that d4, Ganak or c2d compiled from these constraints.

        It is a ValueError unless cmrf can prove that the circuit has exactly their solutions.
        """
        return Constraints.from_plan(torch.ops.cmrf.with_circuit(self.plan, os.fspath(path)))

    @property
    def num_vars(self) -> int:
        return self.plan[1].numel()

    @property
    def num_clauses(self) -> int:
        return self.plan[2].numel() - 1

    @property
    def num_features(self) -> int:
        """The length of a row of logits: the variables, pairs and soft clauses."""
        return self.num_vars + self.plan[3].numel() - 1

    @property
    def variables(self) -> list[int]:
        """For each column, its variable's number before projection."""
        return self.plan[1].tolist()

    @property
    def names(self) -> list[str]:
        """For each column, its variable's name in the DIMACS file, or "".

        Bytes that are not UTF-8 show as escapes.
        """
        text = bytes(torch.ops.cmrf.names(self.plan).tolist()).decode(errors="backslashreplace")
        return text.split("\n")[:-1]

    @property
    def clauses(self) -> list[list[int]]:
        """As they were given. Hidden variables are numbered after the others."""
        clauses: list[list[int]] = torch.ops.cmrf.clauses(self.plan)
        return clauses

    @property
    def is_extremal(self) -> bool:
        """Whether no two clauses that share a variable can be violated together."""
        return bool(torch.ops.cmrf.is_extremal(self.plan))

    def to_dense(self) -> tuple[Tensor, Tensor, Tensor]:
        """The poster's W [L, K, n], b [L, K] and V [L, n]. Shorter clauses are padded with 0."""
        w, b, v = torch.ops.cmrf.to_dense(self.plan)
        return w, b, v

    def satisfied(self, x: Tensor) -> Tensor:
        """From assignments [..., num_vars] to bool [...]."""
        valid: Tensor = torch.ops.cmrf.satisfied(self.plan, x)
        return valid

    def explain(self) -> str:
        """The plan of `auto` in words, a line for each part of the formula."""
        return str(torch.ops.cmrf.explain(self.plan))

    def __repr__(self) -> str:
        return f"Constraints(num_vars={self.num_vars}, num_clauses={self.num_clauses})"


class ConstraintBuilder(Builder):
    """Collects constraints without writing CNF. Each method returns the builder.

    The helper variables that some constraints need show in no sample and change no probability.
    """

    def build(self) -> Constraints:
        return Constraints.from_plan(
            torch.ops.cmrf.from_clauses(self.num_vars, self.clauses(), self.num_hidden)
        )


torch.serialization.add_safe_globals([Constraints])
