"""How true, steady and quick the measuring is."""
import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import KERNELS, MICROSECOND, Bench, Figure, at_most, size_text

MIB = 1 << 20


def truth(bench: Bench) -> Iterator[Figure]:
    """the stopwatch"""
    spins = bench.run("run bench/examples/spin.cu --args n,out:1 --size 1e4,1e5,1e6 --block 1 --grid 1 -i 51")
    floor_s = spins.report["machine"]["gpus"][0]["timer_floor_s"]
    yield Figure("timer floor", f"{floor_s / MICROSECOND:.2f} µs")
    for result in spins.results:
        error_s = abs(result["median_s"] - floor_s - result["size"] * 1e-9)
        yield at_most(f"error on a spin of {result['size'] // 1000} µs", error_s / MICROSECOND, 0.3, " µs")

    # Write-backs would add the same time to any read that fills the cache, so they would show as an intercept.
    total = bench.against_cub("sum")
    small, medium, large = (total.seconds(variant="tuned", type="i32", size=1 << power) for power in [13, 24, 28])
    yield at_most(
        "cold sum 2^24, beyond sum 2^13 plus its share of 2^28",
        (medium - small - (large - small) / 16) / MICROSECOND,
        2,
        " µs",
    )

    steady = bench.run("sum --size 2^13,2^28 --variant tuned --runs 10")
    small_runs, large_runs = (
        [statistics.median(run["samples_s"]) for run in result["runs"]] for result in steady.results
    )
    yield at_most("spread of 10 processes, sum 2^13", (max(small_runs) - min(small_runs)) / MICROSECOND, 0.6, " µs")
    yield at_most("spread of 10 processes, sum 2^28", 100 * (max(large_runs) / min(large_runs) - 1), 0.5, "%")

    from_file = bench.run("run bench/examples/add.cu")
    built_in = bench.run("add --variant textbook").seconds()
    yield at_most(
        "add's textbook kernel as a file, against the built-in", 100 * abs(from_file.seconds() / built_in - 1), 1, "%"
    )


def quickness(bench: Bench) -> Iterator[Figure]:
    """time and memory to get an answer"""
    sampling = [
        result["runs"][0]["sampling_s"]
        for kernel in KERNELS
        for result in bench.against_cub(kernel).results
        if result["variant"] in ("tuned", "cub") and result["median_s"] < 100 * MICROSECOND
    ]
    yield Figure("sampling a kernel of under 100 µs: the median", f"{1000 * statistics.median(sampling):.1f} ms")
    quick = sum(seconds <= 0.02 for seconds in sampling)
    yield Figure("sampling a kernel of under 100 µs: cases within 20 ms", f"{quick} of {len(sampling)}")
    yield at_most("sampling a kernel of under 100 µs: the longest", 1000 * max(sampling), 20, " ms", 1)
    sweep = bench.run("sum --variant tuned --block 32:1024:32", "sum-blocks")
    yield at_most("sum --variant tuned --block 32:1024:32", sweep.wall_s, 2, " s")
    for kernel in KERNELS:
        yield at_most(f"{kernel}, with no flags", bench.run(kernel).wall_s, 6, " s")
    yield at_most("suite", bench.run("suite", "suite").wall_s, 20, " s")
    yield at_most("suite --quick", bench.run("suite --quick").wall_s, 7, " s")
    yield at_most(
        "run saxpy.cu --block 32:1024:32", bench.run("run bench/examples/saxpy.cu --block 32:1024:32").wall_s, 3, " s"
    )

    arrays = 3 * 8 << 26
    yield at_most(
        "add: host memory beyond its arrays", (bench.run("add").peak_bytes - arrays) / MIB, 512, " MiB", 0
    )
    one, few, many = (
        bench.run(f"sum --variant tuned --size 2^16:{65536 + count - 1} -i 10") for count in [1, 100, 1000]
    )
    yield at_most("host memory: 1,000 sizes against 100", (many.peak_bytes - few.peak_bytes) / MIB, 32, " MiB", 0)
    yield Figure(
        "time beyond start-up: 1,000 sizes against 100",
        f"{(many.wall_s - one.wall_s) / (few.wall_s - one.wall_s):.1f}×",
        aim="10×",
    )

    energy = bench.run("sum --size 2^28 --variant tuned --energy").one()["energy"]
    if energy["joules_per_run"] is not None:
        yield Figure(
            "energy of sum i32 2^28",
            f"{energy['joules_per_run']:.3f} J at {energy['mean_watts']:.0f} W; idle {energy['idle_watts']:.0f} W",
        )


def gate(bench: Bench, baseline: list[Path], new: list[Path]) -> tuple[int, list[dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as before, tempfile.TemporaryDirectory() as after:
        for folder, files in [(before, baseline), (after, new)]:
            for file in files:
                shutil.copy(file, folder)
        command = [str(bench.build / "gpubench"), "compare", before, after, "--fail-slower", "5", "--json", "-"]
        done = subprocess.run(command, capture_output=True, check=False)
    return done.returncode, json.loads(done.stdout)["cases"]


def false_alarms(bench: Bench, runs: list[Path], each: int) -> tuple[int, str]:
    """Sets each of 20 stretches of runs against the stretch that follows it."""
    gates = [gate(bench, runs[i : i + each], runs[i + each : i + 2 * each]) for i in range(20)]
    slower = [case for _, cases in gates for case in cases if case["verdict"] == "slower"]
    culprits = {
        "transfers" if case["memory"] == "pinned" else f"{case['variant']} at {size_text(case['size'])}"
        for case in slower
    }
    failures = sum(code != 0 for code, _ in gates)
    return failures, f"{failures} ({', '.join(sorted(culprits))})" if culprits else str(failures)


def gating(bench: Bench) -> Iterator[Figure]:
    """compare --fail-slower 5, on the suite's GPU kernels"""
    command = "suite --variant tuned,cub"
    runs = [bench.run(command, again=True).path for _ in range(29)]
    for each, sides in [(5, "5 processes"), (1, "1 process")]:
        failures, text = false_alarms(bench, runs, each)
        yield Figure(f"false alarms in 20 comparisons, {sides} a side", text, "0", failures == 0)

    slowed = [bench.run(command, binary="bench/gpubench-slower", again=True).path for _ in range(5)]
    code, cases = gate(bench, runs[-5:], slowed)
    long_cases = [case for case in cases if case["baseline_s"] > 20 * MICROSECOND]
    caught = sum(case["verdict"] == "slower" for case in long_cases)
    ratios = [case["ratio"] for case in long_cases]
    yield Figure(
        "cases over 20 µs caught, with a tenth more work, 5 processes a side",
        f"{caught} of {len(long_cases)}, at {min(ratios):.2f}× to {max(ratios):.2f}×",
        "all",
        code == 1 and caught == len(long_cases),
    )
