import os

import pytest
import torch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import cmrf

    if request.param == "cuda" and not cmrf.can_use_cuda():
        assert "CMRF_REQUIRE_GPU" not in os.environ, "there is no GPU that this build can use"
        pytest.skip("needs a GPU")
    return request.param
