import copy
import inspect
import io
import pickle
import sys
from pathlib import Path

import pytest
import torch
from torch import nn
from torch._subclasses.fake_tensor import FakeTensorMode

import cmrf
import processes
from oracle import PATH_OF_FOUR, POSTER, Law, solutions

PATH = cmrf.Constraints(4, PATH_OF_FOUR)
DATA = Path(__file__).parents[1] / "data"


def need_torchscript():
    if not hasattr(torch.jit, "script"):
        pytest.skip("this torch has no TorchScript")


class TwoDraws(nn.Module):
    """Two equal calls with constant inputs: what optimizers like to merge and to fold."""

    def __init__(self):
        super().__init__()
        self.layer = cmrf.ConstrainedSampler(PATH, 64)
        self.logits = nn.Parameter(torch.zeros(4))

    def forward(self):
        return self.layer(self.logits), self.layer(self.logits)


def through_file(save, load, value):
    file = io.BytesIO()
    save(value, file)
    file.seek(0)
    return load(file)


CONVERSIONS = {
    "script": lambda m: through_file(torch.jit.save, torch.jit.load, torch.jit.script(m)),
    "freeze": lambda m: torch.jit.freeze(torch.jit.script(m.eval())),
    "trace": lambda m: torch.jit.trace(m, (), check_trace=False),
    "export": lambda m: through_file(
        torch.export.save, torch.export.load, torch.export.export(m, ())
    ).module(),
    "decomposed export": lambda m: torch.export.export(m, ()).run_decompositions().module(),
    "compile": lambda m: torch.compile(m, fullgraph=True),
}


@pytest.mark.parametrize("name", CONVERSIONS)
def test_every_call_draws_fresh_samples(name, device):
    if name in ("script", "freeze", "trace"):
        need_torchscript()
    module = CONVERSIONS[name](TwoDraws().to(device))
    draws = torch.stack([x for _ in range(5) for x in module()]).detach()
    assert len(draws.unique(dim=0)) == 10
    assert PATH.satisfied(draws).all()
    torch.manual_seed(1)
    first = module()[0]
    torch.manual_seed(1)
    assert torch.equal(module()[0], first)


def test_compiled_functions_have_the_eager_gradients(device):
    def loss(logits, data):
        value = (
            cmrf.contrastive_loss(PATH, logits, data, 10) + cmrf.log_prob(PATH, logits, data).sum()
        )
        return (
            value
            + cmrf.marginals(PATH, logits).square().sum()
            + cmrf.float_sample(PATH, logits, 2)[..., 0].sum()
        )

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for rows in (3, 5):
        logits = torch.randn(rows, 4, device=device, requires_grad=True)
        data = cmrf.sample(PATH, logits, 1)[0]
        torch.testing.assert_close(
            *(torch.autograd.grad(f(logits, data), logits) for f in (compiled, loss))
        )


def test_tracing_accepts_constraints_on_the_cpu_beside_cuda_logits():
    with FakeTensorMode() as mode:
        rules = cmrf.Constraints.from_plan([mode.from_tensor(part) for part in PATH.plan])
        x = cmrf.sample(rules, torch.empty(2, 4, device="cuda"), 3)
    assert (x.shape, x.device.type) == ((3, 2, 4), "cuda")


def test_opcheck():
    ops, plan, key = torch.ops.cmrf, PATH.plan, torch.tensor(1)
    logits = torch.randn(2, 4, requires_grad=True)
    x = torch.tensor([[1.0, 0, 0, 1], [0, 1, 0, 0]])
    keyed = (plan, logits, torch.full((2, 4), -1, dtype=torch.int8), key, 3, "cftp", None)
    for operator, arguments in [
        (ops.sample_keyed, (*keyed, 0)),
        (ops.float_sample_keyed, (*keyed, 2)),
        (ops.marginals_keyed, keyed),
        (ops.log_partition_keyed, keyed),
        (ops.covariance_keyed, (plan, logits.detach(), *keyed[2:], x)),
        (ops.coins_keyed, (logits, key, 3)),
        (ops.violations, (plan, x.clone().requires_grad_())),
        (ops.violations_backward, (plan, x, torch.ones(2, 3))),
        (ops.variable_mask, (plan, torch.ones(2, 3))),
        (ops.satisfied, (plan, x)),
        (ops.features, (plan, x)),
        (ops.data_mean, (plan, logits, None, x)),
        (ops.log_prob_keyed, (plan, logits.detach().double().requires_grad_(), *keyed[2:], x > 0)),
        (ops.contrast_keyed, (*keyed, x)),
        (ops.entropy_keyed, keyed),
        (ops.entropy_gradient_keyed, (plan, logits.detach(), *keyed[2:])),
        (ops.entropy, (plan, logits, 3, "auto", 1)),
        (ops.file_log_weights, (plan,)),
        (ops.sample, (plan, logits, 3, "auto", 1)),
        (ops.contrastive_loss, (plan, logits, x, 3, "auto", 1)),
    ]:
        assert set(torch.library.opcheck(operator.default, arguments).values()) == {"SUCCESS"}


def new_model(rules=None):
    return cmrf.ConstrainedMRF(
        rules or cmrf.Constraints(3, POSTER), torch.tensor([[0], [2]]), [[2, 3]]
    )


def trained_model():
    model = new_model()
    with torch.no_grad():
        model.logits.copy_(torch.tensor([0.5, -1, 0.25]))
        model.couplings.fill_(1.5)
        model.penalties.fill_(0.75)
    return model


def assert_is_the_trained_model(model):
    # The solutions 010, 011, 101 and 111.
    expected = torch.tensor([-1, -0.75, 2.25, 1.25]).log_softmax(0)
    torch.testing.assert_close(
        model.log_prob(solutions(3, POSTER).to(model.logits.device)).float().cpu(), expected
    )


def test_a_model_survives_every_way_of_copying(device):
    model = trained_model()
    other_rules = cmrf.Constraints(3, [[1, 2], [2, 3]])
    loaded = cmrf.ConstrainedMRF(other_rules, torch.tensor([[1], [2]]), [[1, 3]])
    loaded.load_state_dict(through_file(torch.save, torch.load, model.state_dict()))
    assert other_rules.clauses == [[1, 2], [2, 3]]
    for copied in (
        loaded,
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model).half(),
    ):
        assert_is_the_trained_model(copied.to(device))
    assert through_file(torch.save, torch.load, PATH).clauses == PATH_OF_FOUR


@pytest.mark.parametrize("scripted", [False, True])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_checkpoints_of_each_version_open_with_or_without_names(version, named, scripted):
    model = new_model(cmrf.Constraints.from_dimacs(DATA / "named.cnf") if named else None)
    if scripted:
        need_torchscript()
        model = torch.jit.script(model)
    model.load_state_dict(torch.load(DATA / f"version_{version}_state_dict.pt"))
    assert_is_the_trained_model(model)
    rules = cmrf.Constraints.from_plan(list(model.buffers()))
    assert rules.names == (["Base", "Dark mode", ""] if version == 2 else ["", "", ""])


def state_of(clauses, **changes):
    state = new_model(cmrf.Constraints(3, clauses)).state_dict() | changes
    return {name: value for name, value in state.items() if value is not None}


@pytest.mark.parametrize("way", ["copy", "assign", "scripted", "nested"])
@pytest.mark.parametrize(
    ("state", "message"),
    [
        (state_of([[1], [2]]), "size mismatch for .*plan_0"),
        (state_of([[1, 2, 3, -1]]), "size mismatch for .*plan_2"),
        (state_of([[1, 3], [2, 3]], logits=torch.zeros(4)), "size mismatch for .*logits"),
        (state_of([[1], [1, 2, 3]], plan_2=None), "checksum is wrong"),
        (state_of(POSTER, plan_1=torch.tensor([1, 2, 4]).int()), "checksum is wrong"),
        (
            torch.load(DATA / "version_2_state_dict.pt") | {"couplings": torch.zeros(2)},
            "size mismatch for .*couplings",
        ),
    ],
)
def test_a_refused_checkpoint_changes_nothing(state, message, way):
    model = target = trained_model()
    if way == "scripted":
        need_torchscript()
        model = target = torch.jit.script(model)
    if way == "nested":
        target, state = nn.Sequential(model), {f"0.{name}": state[name] for name in state}
    logits = model.logits
    with pytest.raises(RuntimeError, match=message):
        target.load_state_dict(state, strict=False, assign=way == "assign")
    assert_is_the_trained_model(model)
    assert model.logits is logits


@pytest.mark.parametrize("assign", [False, True])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_a_model_loads_after_the_meta_device(version, named, assign):
    model = new_model(cmrf.Constraints.from_dimacs(DATA / "named.cnf") if named else None)
    assert "meta" in repr(model.to("meta"))
    if not assign:
        # Fresh memory may hold anything, such as the version of the checkpoint.
        for buffer in model.to_empty(device="cpu").buffers():
            buffer.fill_(version)
        assert "damaged" in repr(model)
    model.load_state_dict(torch.load(DATA / f"version_{version}_state_dict.pt"), assign=assign)
    assert_is_the_trained_model(model)


def test_parameters_alone_can_be_loaded():
    model = new_model()
    model.load_state_dict(dict(trained_model().named_parameters()), strict=False)
    assert_is_the_trained_model(model)


def test_archives_of_the_model(device):
    need_torchscript()
    for version in (1, 2):
        archive = torch.jit.load(DATA / f"version_{version}_torchscript.pt")
        assert_is_the_trained_model(archive.to(device))
    scripted = through_file(torch.jit.save, torch.jit.load, torch.jit.script(trained_model()))
    assert_is_the_trained_model(scripted.to(device))
    with pytest.raises(RuntimeError, match="breaks clauses"):
        scripted(torch.zeros(1, 3, device=device))


def test_a_compiled_function_takes_any_seed():
    compiled = torch.compile(
        lambda seed: cmrf.sample(PATH, torch.zeros(4), 20, seed=seed),
        fullgraph=True,
        backend="aot_eager",
    )
    for seed in range(2, 14):
        assert torch.equal(compiled(seed), cmrf.sample(PATH, torch.zeros(4), 20, seed=seed))


def test_an_archive_needs_only_the_library(tmp_path):
    need_torchscript()
    torch.jit.script(TwoDraws().eval()).save(tmp_path / "module.pt")
    script = f"""
import sys, torch
torch.ops.load_library({cmrf.LIBRARY_PATH!r})
module = torch.jit.load({str(tmp_path / "module.pt")!r})
draws = [x for m in (module, torch.jit.freeze(module)) for _ in range(4) for x in m()]
print("cmrf" in sys.modules, len(torch.stack(draws).unique(dim=0)))
"""
    assert processes.run([sys.executable, "-c", script]).stdout == "False 16\n"


def test_autocast_and_inference_mode(device):
    network = nn.Linear(3, 4).to(device)
    with torch.autocast(device, torch.bfloat16):
        logits = network(torch.randn(3, device=device))
        x = cmrf.ConstrainedSampler(PATH, 5)(logits)
        log_z, _ = cmrf.log_partition(PATH, logits)
        loss = cmrf.contrastive_loss(PATH, logits, x.detach(), 10)
    assert (x.dtype, log_z.dtype, loss.dtype) == (torch.bfloat16, torch.float32, torch.float32)
    torch.testing.assert_close(
        log_z.cpu(), Law(solutions(4, PATH_OF_FOUR), logits.cpu()).log_z.float()
    )
    (x.sum() + log_z + loss).backward()
    assert network.bias.grad.abs().min() > 0
    with torch.inference_mode():
        assert_is_the_trained_model(trained_model())


def test_another_torch_is_a_clear_error_at_import():
    script = "import torch; torch.__version__ = '2.99.0+cpu'; import cmrf"
    result = processes.run([sys.executable, "-c", script], status=1)
    assert "ImportError: cmrf was built for torch" in result.stderr
    assert "this is torch 2.99.0" in result.stderr


@pytest.mark.parametrize(
    "name", ["sample", "float_sample", "marginals", "log_partition", "log_prob", "contrastive_loss"]
)
def test_functions_and_methods_have_the_order_of_the_operators(name):
    schema = getattr(torch.ops.cmrf, name).default._schema
    expected = [argument.name for argument in schema.arguments][2:]
    assert list(inspect.signature(getattr(cmrf, name)).parameters)[2:] == expected
    if hasattr(cmrf.ConstrainedMRF, name):
        assert (
            list(inspect.signature(getattr(cmrf.ConstrainedMRF, name)).parameters)[1:] == expected
        )
