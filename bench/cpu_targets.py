"""Whether cpu-simd is a fair baseline."""
import platform
import subprocess
from collections.abc import Iterator

from measuring import KERNELS, RIVALS, ROOT, Bench, Figure, at_least, size_text

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}  # which saves each process the driver's start

# A total vectorises only if its terms may be added in any order.
NATIVE = "-O3 -march=native -fassociative-math -fno-signed-zeros -fno-trapping-math".split()
UNROLLED = ["-funroll-loops", "-fvariable-expansion-in-unroller"]
WIDEST = ["-mprefer-vector-width=512"] if platform.machine() == "x86_64" else []
BUILDS = {"native": NATIVE, "native-unrolled": NATIVE + UNROLLED, "native-widest": NATIVE + UNROLLED + WIDEST}


def _chosen_threads(bench: Bench, kernel: str) -> Figure:
    """Sets the count that cpu-simd chose against the best of a sweep, by their times in that sweep."""
    kind = "i32" if kernel == "sum" else "f32"
    losses = []
    for sizes in ["2^8:2^22:x2 --max-time 0.01", "2^24:2^28:x4 --max-time 0.03 --warmup 0"]:
        common = f"{kernel} --variant cpu-simd --type {kind} --size {sizes}"
        chosen = bench.run(f"{common} -i 1", environment=NO_GPU)
        most = chosen.report["machine"]["cpu"]["threads"]
        counts = [1 << power for power in range((most - 1).bit_length())] + [most]
        sweep = bench.run(f"{common} --threads {','.join(map(str, counts))}", environment=NO_GPU)
        for choice in chosen.results:
            times = {r["launch"]["threads"]: r["median_s"] for r in sweep.results if r["size"] == choice["size"]}
            losses.append((times[choice["launch"]["threads"]] / min(times.values()) - 1, choice["size"]))
    loss, size = max(losses)
    within = sum(each <= 0.1 for each, _ in losses)
    return Figure(
        f"{kernel} {kind}, 2^8 to 2^28: the chosen threads' worst loss",
        f"{100 * loss:.0f}% at {size_text(size)}; {within} of {len(losses)} sizes within 10%",
        "≤ 10%",
        loss <= 0.1,
    )


def _one_core(bench: Bench) -> Iterator[Figure]:
    folder = bench.scratch / "native"
    folder.mkdir()
    compiler = ["g++", "-std=c++20", "-shared", "-fPIC", f"-I{ROOT / 'src'}", str(ROOT / "bench" / "native_loops.cpp")]
    for name, flags in BUILDS.items():
        subprocess.run([*compiler, *flags, "-o", str(folder / f"{name}.so")], check=True)
    for kernel in KERNELS:
        loops = bench.run(
            f"{kernel} --type all --size 2^10:2^16:x4 --variant cpu-simd,{','.join(BUILDS)} --threads 1"
            " -i 200 --warmup 200 --runs 7",
            binary=RIVALS,
            environment={**NO_GPU, "GPUBENCH_NATIVE_LOOPS": str(folder)},
        )
        gains = sorted(
            (
                min(loops.gain(build, "cpu-simd", type=ours["type"], size=ours["size"]) for build in BUILDS),
                f"{ours['type']} {size_text(ours['size'])}",
            )
            for ours in loops.matching(variant="cpu-simd")
        )
        (least, where), (most, _) = gains[0], gains[-1]
        target = 0.95 if kernel in ("add", "square") else 0.91
        yield Figure(
            f"{kernel} on one core, 2^10 to 2^16, against the best native loop",
            f"{least:.2f}× ({where}) to {most:.2f}×",
            f"≥ {target}×",
            least >= target,
        )


def cpu(bench: Bench) -> Iterator[Figure]:
    """cpu-simd against other thread counts and plain loops"""
    for kernel in KERNELS:
        yield _chosen_threads(bench, kernel)
    yield from _one_core(bench)
    loops = bench.run("add --size 2^27 --variant cpu-openmp,cpu-simd", binary=RIVALS, environment=NO_GPU)
    yield at_least("add f64 2^27, against a plain OpenMP loop", loops.gain("cpu-openmp", "cpu-simd"), 1.2, digits=2)
    yield Figure("add f64 2^27", f"{loops.one(variant='cpu-simd')['bytes_per_s'] / 1e9:.0f} GB/s")
