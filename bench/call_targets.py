"""How quickly `gpubench run` gets from a user's calls to a table, and how well it tunes them."""
import os
import shlex
import subprocess
import time
from collections.abc import Iterator

from measuring import MICROSECOND, ROOT, Bench, Figure, Outcome, at_least, at_most, size_text

ADD = (
    "run bench/examples/add.cu --data 'const double a[n]' --data 'const double b[n]' --data 'double c[n]'"
    " --call 'add<<<cover(n), block>>>(a, b, c, n)'"
)


def _winner_s(sweep: Outcome, timed_in: Outcome) -> float:
    return timed_in.seconds(params=sweep.one(best=True)["params"])


def _compiling(bench: Bench) -> Figure:
    def seconds(macro: str) -> float:
        start = time.monotonic()
        words = shlex.split(f"{ADD} --dry-run -D {macro} --flops {macro.partition('=')[0]}")
        subprocess.run([bench.build / "gpubench", *words], cwd=ROOT, capture_output=True, check=True)
        return time.monotonic() - start

    cores = os.sched_getaffinity(0)
    together_s = seconds("TOGETHER=1:64")
    os.sched_setaffinity(0, {min(cores)})
    each_s = (seconds("APART=1:5") - seconds("ALONE")) / 4
    os.sched_setaffinity(0, cores)
    name = f"64 builds on {len(cores)} cores, against 64 times one build on one core"
    return at_most(name, together_s / (64 * each_s), 0.25, "×")


def calls(bench: Bench) -> Iterator[Figure]:
    """your own calls, and tuning"""
    os.environ["XDG_CACHE_HOME"] = str(bench.scratch)  # an empty cache
    on_gpu = "run bench/examples/matmul.cu --variant gpu --reference cublas"
    yield at_most("matmul.cu without its CPU loop", bench.run(on_gpu).wall_s, 4, " s")
    yield at_most("the same again, from the cache", bench.run(on_gpu, again=True).wall_s, 1.5, " s")
    example = bench.run("run bench/examples/matmul.cu", "matmul")
    yield Figure("matmul.cu with its CPU loop, from the cache", f"{example.wall_s:.2f} s")

    sizes = "--size 2^10,2^20"
    called, launched = bench.run(f"{ADD} {sizes}"), bench.run(f"run bench/examples/add.cu {sizes}")
    for size in [1 << 10, 1 << 20]:
        gap_s = abs(called.seconds(size=size) - launched.seconds(size=size))
        yield at_most(f"add {size_text(size)} as a --call, against --kernel", gap_s / MICROSECOND, 0.3, " µs")

    yield _compiling(bench)
    whole = bench.run("run bench/examples/tunable.cu")
    search = bench.run("run bench/examples/tunable.cu --budget 32")
    yield Figure("tunable.cu: every combination", f"{len(whole.results)} in {whole.wall_s:.0f} s")
    share = _winner_s(whole, whole) / _winner_s(search, whole)
    yield at_least("tunable.cu: the best of 32 tries, against the best of all", share, 0.9)
