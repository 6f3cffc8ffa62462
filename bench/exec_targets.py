"""How accurate `gpubench exec` is, whether its gate is right, and what it costs the program."""
import importlib.util
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import MICROSECOND, ROOT, Bench, Figure, Outcome, at_most, size_text

ROUNDS = 50_000


def _timed(*words: object) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.monotonic()
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{words} exited with {done.returncode}\n{done.stderr}")
    return time.monotonic() - start, done


def _record(bench: Bench, runs: int, *program: object) -> tuple[Outcome, str]:
    """The report, and what the program printed."""
    path = bench.scratch / f"{time.monotonic_ns()}.json"
    flags = ["--runs", runs, "--show-output", "--json", path]
    wall_s, done = _timed(bench.build / "gpubench", "exec", *flags, "--", *program)
    return Outcome(json.loads(path.read_text(encoding="utf-8")), wall_s, 0, path), done.stderr


def _agreement(bench: Bench, program: Path) -> Iterator[Figure]:
    for size in [1 << 10, 1 << 20, 1 << 25]:
        alone = bench.run(f"run bench/examples/add.cu --size {size} --block 256 --timer cupti --cache warm").seconds()
        error_s = abs(_record(bench, 1, program, size, 100, 1)[0].seconds(kernel="add") - alone)
        yield Figure(
            f"add {size_text(size)} in a program, against --timer cupti --cache warm",
            f"{error_s / MICROSECOND:.2f} µs off {alone / MICROSECOND:.1f} µs",
            "≤ 1 µs or 1%",
            error_s <= max(MICROSECOND, alone / 100),
        )


def _gate(bench: Bench, program: Path) -> Figure:
    sides = [_record(bench, 5, program, 1 << 20, 50, rounds)[0].path for rounds in [ROUNDS, ROUNDS * 11 // 10]]
    cases = json.loads(_timed(bench.build / "gpubench", "compare", *sides, "--json", "-")[1].stdout)["cases"]
    flagged = ", ".join(f"{case['kernel']} {case['verdict']}" for case in cases if case["verdict"] != "same")
    return Figure("flagged after a tenth more work in one kernel", flagged, "churn slower", flagged == "churn slower")


def _gate_code(bench: Bench, before: Path, after: Path, expected: int = 0) -> int:
    """The gate's exit code. If that is not the expected one, its page goes to the log."""
    words = [bench.build / "gpubench", "compare", before, after, "--fail-slower", "5"]
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
    if done.returncode != expected:
        print(done.stdout, done.stderr, file=sys.stderr)
    return done.returncode


def _passes(bench: Bench, name: str, pairs: Iterable[tuple[Path, ...]]) -> Figure:
    codes = [_gate_code(bench, before, after) for before, after in pairs]
    return Figure(f"passes of the gate: {name}", f"{codes.count(0)} in {len(codes)}", "20 in 20", codes == [0] * 20)


def _unchanged_copies(bench: Bench, program: Path) -> Figure:
    reports = [_record(bench, 5, program, 1 << 22, 50, ROUNDS)[0].path for _ in range(21)]
    return _passes(bench, "an unchanged program, half pageable copies", itertools.pairwise(reports))


def _record_training(bench: Bench, folder: Path, run: int, edit: str) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / f"{run}.json"
    program = [sys.executable, ROOT / "bench" / "training_steps.py", bench.scratch / "gpu.lock", edit]
    _timed(bench.build / "gpubench", "exec", "--runs", 1, "-q", "--json", path, "--", *program)
    return path


def _training(bench: Bench) -> Iterator[Figure]:
    if importlib.util.find_spec("torch") is None:
        yield Figure("the gate on a PyTorch program", "not measured: PyTorch is not installed")
        return
    unchanged = [bench.scratch / f"unchanged-{i}" for i in range(5)]
    edits = {"twice": ("twice the launches", 1), "copy": ("a copy in each step", 1), "fused": ("a fused optimiser", 0)}
    jobs = [(folder, run, "") for folder in unchanged for run in range(4)]
    jobs.append((bench.scratch / "unchanged-last", 0, ""))
    jobs += [(bench.scratch / edit, run, edit) for edit in edits for run in range(4)]
    with ThreadPoolExecutor(max(1, len(os.sched_getaffinity(0)) - 3)) as pool:
        runs = list(pool.map(lambda job: _record_training(bench, *job), jobs))
    yield _passes(bench, "unchanged PyTorch, consecutive single runs", itertools.pairwise(runs[:21]))
    yield _passes(bench, "unchanged PyTorch, each pair of 5 sets of 4 runs", itertools.permutations(unchanged, 2))
    for edit, (change, right_code) in edits.items():
        sides = [unchanged[0], bench.scratch / edit]
        compared = json.loads(_timed(bench.build / "gpubench", "compare", *sides, "--json", "-")[1].stdout)
        busy = compared["totals"][0]["busy"]
        code = _gate_code(bench, sides[0], sides[1], right_code)
        measured = f"exit {code}, busy {1000 * busy['baseline_s']:.1f} to {1000 * busy['new_s']:.1f} ms"
        yield Figure(f"the gate on PyTorch with {change}", measured, f"exit {right_code}", code == right_code)


def _costs(bench: Bench, program: Path) -> Iterator[Figure]:
    small = [program, 1 << 20, 50, ROUNDS]
    added_s = statistics.median(_record(bench, 1, *small)[0].wall_s - _timed(*small)[0] for _ in range(5))
    yield at_most("added to one run of a small program, with gpubench's own start", added_s, 0.3, " s")

    launches = 1_000_000
    bare_s = float(_timed(program, 32, launches, 1)[1].stdout) / launches
    recorded, printed = _record(bench, 1, program, 32, launches, 1)
    counts = " and ".join(f"{recorded.one(kernel=kernel)['launches']:,}" for kernel in ["add", "churn"])
    exact = f"{launches:,} and 40"
    yield Figure("launches counted: in a loop, and on two streams with a graph", counts, exact, counts == exact)
    yield Figure(
        "cost of each launch, in a loop of nothing else",
        f"{(float(printed) / launches - bare_s) / MICROSECOND:.2f} µs, on top of {bare_s / MICROSECOND:.2f} µs",
    )


def programs(bench: Bench) -> Iterator[Figure]:
    """gpubench exec"""
    program = bench.scratch / "whole_program"
    _timed("nvcc", "-O3", "-arch=native", ROOT / "bench" / "whole_program.cu", "-o", program)
    # A program starts sooner while any process has the driver open, as gpubench has. So must the bare one.
    holder = "import ctypes, sys; ctypes.CDLL('libcuda.so.1').cuInit(0); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE):
        yield from _agreement(bench, program)
        yield _gate(bench, program)
        yield _unchanged_copies(bench, program)
        yield from _training(bench)
        yield from _costs(bench, program)
