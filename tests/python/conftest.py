import pytest
import torch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import cmrf

    if request.param == "cuda" and not (cmrf.has_cuda_kernels() and torch.cuda.is_available()):
        pytest.skip("needs a GPU")
    return request.param
