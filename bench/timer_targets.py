"""How small a change can be seen, and whether none is seen where there is none."""
import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from harness_targets import false_alarms, gate
from measuring import MICROSECOND, Bench, Figure, Result, at_most


def _against(bench: Bench, new: str, old: str, size: int) -> list[Result]:
    """100 comparisons: 50 neighbouring sizes, each with arrays of its own, in each of 2 processes."""
    command = f"run bench/examples/{new}.cu --against bench/examples/{old}.cu --size {size}:{size + 49} --threshold 1"
    return [case for _ in range(2) for case in bench.run(command, again=True).report["cases"]]


def timers(bench: Bench) -> Iterator[Figure]:
    """--timer cupti, and run --against at a threshold of 1%"""
    small = bench.run("sum --size 2^13 --variant tuned --timer cupti --runs 6")
    yield Figure("cupti: timer floor", f"{small.report['machine']['gpus'][0]['timer_floor_s'] / MICROSECOND:.2f} µs")
    medians = [statistics.median(run["samples_s"]) for run in small.one()["runs"]]
    yield at_most("cupti: spread of 6 processes, sum 2^13", (max(medians) - min(medians)) / MICROSECOND, 0.1, " µs", 3)

    for new, old, size, wanted in [
        ("chain", "chain", 4096, 0),
        ("saxpy", "saxpy", 1 << 22, 0),
        ("chain_slower", "chain", 4096, 100),
    ]:
        cases = _against(bench, new, old, size)
        slower = sum(case["verdict"] == "slower" for case in cases)
        baseline_us = cases[0]["baseline_s"] / MICROSECOND
        changes = [100 * (case["ratio"] - 1) for case in cases]
        yield Figure(
            f"{new}.cu against {old}.cu: slower in 100 comparisons",
            f"{slower}, at {min(changes):+.1f}% to {max(changes):+.1f}% of {baseline_us:.0f} µs",
            str(wanted),
            slower == wanted and len(cases) == 100,
        )

    gain = bench.run("run bench/examples/launcher.cu --timer cupti").gain(over="launcher", of="bare")
    yield at_most("cupti: a call that allocates and waits, against its bare kernels", 100 * abs(gain - 1), 5, "%", 1)


def _with_halved_transfers(path: Path, bench: Bench) -> Path:
    report = json.loads(path.read_text(encoding="utf-8"))
    for result in report["results"]:
        if result["memory"] == "pinned":
            result["runs"] = [{"samples_s": [2 * seconds for seconds in result["runs"][0]["samples_s"]]}]
    halved = bench.scratch / "halved.json"
    halved.write_text(json.dumps(report), encoding="utf-8")
    return halved


def wander(bench: Bench) -> Iterator[Figure]:
    """compare --fail-slower 5 on suite --quick, one process a side"""
    runs = [bench.run("suite --quick", again=True).path for _ in range(21)]
    failures, text = false_alarms(bench, runs, 1)
    yield Figure("false alarms in 20 comparisons", text, "0", failures == 0)

    slowed = bench.run("suite --quick --variant tuned", binary="bench/gpubench-slower").path
    for name, memory, new in [
        ("kernels over 20 µs caught, with a tenth more work", "device", slowed),
        ("transfers caught, with another process's times doubled", "pinned", _with_halved_transfers(runs[-1], bench)),
    ]:
        _, cases = gate(bench, runs[:1], [new])
        chosen = [case for case in cases if case["memory"] == memory and case["baseline_s"] > 20 * MICROSECOND]
        caught = sum(case["verdict"] == "slower" for case in chosen)
        yield Figure(name, f"{caught} of {len(chosen)}", "all", 0 < caught == len(chosen))
