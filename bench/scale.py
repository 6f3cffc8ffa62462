#!/usr/bin/env python3
"""Time and peak memory of show, compare and fleet on large inputs, each beside its target. Needs no GPU.

usage: bench/scale.py [BINARY]
"""
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

Document = dict[str, Any]

SAMPLES = 20
SUITE_CASES = 38
TRIES = 3
MOST_GROWTH = 15  # for ten times the cases


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def write_report(path: Path, template: Document, cases: int, rng: random.Random) -> None:
    """A real report's layout with synthetic times, written a row at a time: a child's peak memory counts ours."""
    head: Document = {**template, "label": path.stem, "machine": {**template["machine"], "host": path.stem}}
    (row,) = head.pop("results")
    with path.open("w") as file:
        file.write(json.dumps(head)[:-1] + ', "results": [')
        for size in range(1, cases + 1):
            samples = [round(1e-3 * rng.uniform(1, 1.02), 9) for _ in range(SAMPLES)]
            file.write(("," if size > 1 else "") + json.dumps({**row, "size": size, "runs": [{"samples_s": samples}]}))
        file.write("]}")


def cost_of(*command: str | Path) -> Cost:
    """The best of a few tries, with the table going to /dev/null."""
    costs = []
    for _ in range(TRIES):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{command[1]} ended with exit code {process.returncode}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(costs)


def print_row(what: str, cost: Cost, target: str = "", met: bool = True) -> bool:
    verdict = f"{target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{what:<34}{cost.seconds:6.2f} s{cost.mebibytes:6.0f} MiB  {verdict}".rstrip(), flush=True)
    return met


def measure_cases(binary: str, folder: Path, template: Document, rng: random.Random) -> list[bool]:
    for cases in (1000, 10_000):
        for side in "ab":
            write_report(folder / f"{side}{cases}.json", template, cases, rng)
    met = []
    for command, sides in [("show", "a"), ("compare", "ab"), ("fleet", "ab")]:
        small, large = (
            cost_of(binary, command, *(folder / f"{side}{cases}.json" for side in sides)) for cases in (1000, 10_000)
        )
        growth = max(large.seconds / small.seconds, large.mebibytes / small.mebibytes)
        target, passed = f"grows {growth:.1f}×, under {MOST_GROWTH}×", growth < MOST_GROWTH
        if command == "compare":
            target, passed = target + ", and under 3 s", passed and large.seconds < 3
        print_row(f"{command}, {len(sides)} × 1,000 cases", small)
        met.append(print_row(f"{command}, {len(sides)} × 10,000 cases", large, target, passed))
    return met


def measure_files(binary: str, folder: Path, template: Document, rng: random.Random) -> bool:
    folder.mkdir()
    for node in range(1000):
        write_report(folder / f"node{node}.json", template, SUITE_CASES, rng)
    cost = cost_of(binary, "fleet", folder)
    return print_row(f"fleet, 1,000 files × {SUITE_CASES} cases", cost, "under 10 s", cost.seconds < 10)


def main() -> int:
    binary = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).resolve().parents[1] / "build" / "gpubench")
    template = json.loads(
        subprocess.check_output(
            [binary, "sum", "--size", "1000", "--variant", "cpu-scalar", "--iterations", "3", "--json", "-"]
        )
    )
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        met = measure_cases(binary, Path(name), template, rng)
        met.append(measure_files(binary, Path(name, "nodes"), template, rng))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
