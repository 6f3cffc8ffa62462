"""PyTorch on the same work, timed the same way: a cold cache, a held stream and CUDA events."""
import importlib
import importlib.util
import statistics
from collections.abc import Callable, Iterator
from typing import Any

from measuring import Bench, Figure

SIZE = 1 << 28


def _median_s(torch: Any, work: Callable[[], Any], reset: Callable[[], Any]) -> float:
    flush = torch.zeros(torch.cuda.get_device_properties(0).L2_cache_size, device="cuda")  # four bytes each
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    samples = []
    for _ in range(22):
        reset()
        flush.sum()
        torch.cuda._sleep(2_000_000)  # cycles: long enough to queue all of the work behind it
        start.record()
        work()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) / 1000)
    return float(statistics.median(samples[1:]))


def pytorch(bench: Bench) -> Iterator[Figure]:
    """tuned against eager PyTorch, f32 at 2^28 (two processes)"""
    if importlib.util.find_spec("torch") is None:
        yield Figure("PyTorch", "not installed")
        return
    torch: Any = importlib.import_module("torch")
    a, b = torch.rand(SIZE, device="cuda") + 1, torch.rand(SIZE, device="cuda") + 1
    whole = torch.randint(1, 256, (SIZE,), device="cuda").float()
    out = torch.empty_like(a)

    def midpoint_rule() -> Any:
        x = torch.arange(SIZE, out=out).add_(0.5).div_(SIZE)
        return x.square_().add_(1).reciprocal_().sum() * (4 / SIZE)

    # PyTorch keeps its f32 totals here: asked for f64 ones, it first makes an f64 copy of the array.
    jobs: dict[str, Callable[[], Any]] = {
        "square": lambda: torch.square(a, out=out),
        "square-sum": lambda: out.square_().sum(),
        "add": lambda: torch.add(a, b, out=out),
        "sum": whole.sum,
        "pi": midpoint_rule,
    }
    ours = {kernel: bench.against_cub(kernel).seconds(variant="tuned", type="f32", size=SIZE) for kernel in jobs}
    for kernel, work in jobs.items():
        theirs = _median_s(torch, work, lambda: out.copy_(whole))
        yield Figure(f"{kernel}, against PyTorch {torch.__version__}", f"{theirs / ours[kernel]:.2f}×")
