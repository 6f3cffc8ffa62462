"""gpubench exec with the real driver and CUPTI."""
import importlib.util
import subprocess
import sys

import pytest
from conftest import BINARY, ROOT

ENDINGS = r"""
#include <unistd.h>
#include <string>
template <int N> __global__ void tile(float* x) {
  __shared__ float s[N];
  s[threadIdx.x] = *x;
  __syncthreads();
  *x = s[1];
}
int main(int, char** words) {
  float* x;
  cudaMalloc(&x, 4);
  for (int i = 0; i < 7; ++i) tile<64><<<dim3(2, 3), dim3(8, 4, 2), 128>>>(x);
  cudaDeviceSynchronize();
  if (words[1] == std::string("_exit")) _exit(0);
}
"""

MODEL = """
import torch, triton, triton.language as tl

@triton.jit
def double(x, n: tl.constexpr):
    at = x + tl.arange(0, n)
    tl.store(at, 2 * tl.load(at))

nn = torch.nn
model = nn.Sequential(nn.Conv2d(3, 32, 3), nn.ReLU(), nn.Flatten(), nn.Linear(32 * 30 * 30, 256)).cuda()
images = torch.randn(64, 3, 32, 32).cuda()
for _ in range(9):
    model(images).square().mean().backward()
    double[(1,)](images, 64)
print(images.sum().item())
"""

pytestmark = pytest.mark.usefixtures("gpu")
needs_torch = pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="PyTorch is not installed")


def compiled(source, program, *flags):
    subprocess.run(["nvcc", "-arch=native", *flags, source, "-o", program], check=True)
    return program


def recorded(gpubench, *program, code=0):
    done = gpubench("exec", "--runs", 1, "--json", "out.json", "--", *program, code=code)
    return gpubench.load("out.json")["results"], done


@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_streams_graphs_and_children_are_counted_exactly(gpubench, runtime):
    program = compiled(ROOT / "bench" / "whole_program.cu", gpubench.folder / "a.out", f"-cudart={runtime}")
    results, _ = recorded(gpubench, "sh", "-c", f"{program} 4096 1000 10 & {program} 4096 500 10; wait")
    transfers = ["copy host to device", "copy device to device", "copy device to host", "memset"]
    counts = {result["kernel"]: result["launches"] for result in results}
    assert counts == {"add": 1500, "churn": 80, **dict.fromkeys(transfers, 2)}
    assert all(result["bytes"] == 8 * 4096 for result in results if result["kernel"] in transfers)
    assert all(1e-7 < result["median_s"] < 1e-3 for result in results)


def test_shapes_and_endings(gpubench):
    (gpubench.folder / "a.cu").write_text(ENDINGS, encoding="utf-8")
    program = compiled(gpubench.folder / "a.cu", gpubench.folder / "a.out")
    (tile,), _ = recorded(gpubench, program, "return")
    assert (tile["kernel"], tile["launches"]) == ("tile<64>", 7)
    assert (tile["grid_shape"], tile["block_shape"]) == ([2, 3, 1], [8, 4, 2])
    assert tile["params"] == {"shared": 256 + 128} and 4 <= tile["launch"]["registers"] <= 32
    assert "_exit" in gpubench("exec", "--", program, "_exit", code=3).stderr


def test_a_program_that_uses_cupti_is_told_apart(gpubench):
    words = [BINARY, "sum", "--variant", "tuned", "--size", 1024, "--timer", "cupti"]
    assert "already uses CUPTI" in gpubench("exec", "--", *words, code=3).stderr


@needs_torch
def test_pytorch_with_cublas_cudnn_and_triton(gpubench):
    (gpubench.folder / "model.py").write_text(MODEL, encoding="utf-8")
    results, _ = recorded(gpubench, sys.executable, "model.py")
    assert [result["launches"] for result in results if result["kernel"] == "double"] == [9]
    assert all(any(part in result["kernel"] for result in results) for part in ["gemm", "cudnn", "at::native"])
