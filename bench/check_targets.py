"""How well the check tells right kernels from the mutants in bench/mutants, and what it costs.

What a call really did comes from bench/mutants/audit.cuh. GPUBENCH_BEFORE may name an older gpubench, to compare the
cost with.
"""
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measuring import ROOT, Bench, Figure, Outcome, Result, at_least, at_most

TOLERANCES = {"f32": 1e-4, "f16": 1e-2, "bf16": 2e-2}
ALLCLOSE = {
    "torch.allclose": "allclose at PyTorch's defaults",
    "assert_close": "allclose at assert_close's defaults for the type",
    "KernelBench": "allclose at KernelBench's settings",
}
SWEEP = "run bench/examples/saxpy.cu --block 32:1024:32"
CALLS = "run bench/examples/softmax.cu --size rows=4096 --variant gpu"


@dataclass
class Row:
    """One call in one type: what the audit found, and gpubench's result."""

    operation: str
    type: str
    variant: str
    kind: str  # right, lower (in precision) or mutant
    error: float  # the largest, over the larger of the element's size and the array's mean size
    update_error: float  # the largest that is over two steps, as a share of the mean update
    bias_steps: float  # the steady error, upwards or away from zero
    passes: dict[str, bool]
    result: Result

    @property
    def status(self) -> str:
        return str(self.result["status"])

    @property
    def over_tolerance(self) -> bool:
        return self.error > TOLERANCES[self.type]

    @property
    def harmful(self) -> bool:
        return self.over_tolerance or self.update_error > 0.1 or (self.type != "f32" and self.bias_steps > 2)

    @property
    def excused(self) -> bool:
        return self.result.get("cause") == "lower-precision"

    @property
    def has_way_out(self) -> bool:
        return self.excused and f"--tolerance {self.variant}=" in self.result["reason"]

    def __str__(self) -> str:
        return (
            f"{self.operation} {self.type} {self.variant}: {self.status}, relative_error "
            f"{self.result.get('relative_error')} (audit: error {self.error:.2g}, update {self.update_error:.2g}, "
            f"bias {self.bias_steps:.2g} steps): {self.result['reason']}"
        )


def _judge(bench: Bench, file: Path, data_type: str) -> tuple[list[Row], list[str]]:
    """The rows of one operation in one type, and what kept any call from having one."""
    name = f"{file.stem} {data_type}"
    audit = bench.scratch / f"{file.stem}-{data_type}.jsonl"
    audit.write_text("", encoding="utf-8")
    flags = f"-D DATA={data_type} --variant gpu --warmup 1 --iterations 10 --timeout 20 -q --json -"
    done = subprocess.run(
        [str(bench.build / "gpubench"), "run", str(file), *flags.split()],
        cwd=ROOT,
        env={**os.environ, "MUTANTS_AUDIT": str(audit)},
        capture_output=True,
        text=True,
    )
    grades = {grade["variant"]: grade for grade in map(json.loads, audit.read_text(encoding="utf-8").splitlines())}
    rows, faults = [], []
    if done.returncode not in (0, 1) or not done.stdout:
        faults.append(f"{name}: exit code {done.returncode}: {done.stderr.strip()}")
    for result in json.loads(done.stdout)["results"] if done.stdout else []:
        if result["variant"] in grades and result["status"] in ("ok", "unchecked", "wrong"):
            rows.append(Row(file.stem, data_type, **grades[result["variant"]], result=result))
        else:
            faults.append(f"{name} {result['variant']}: {result['status']}, and not graded: {result['reason']}")
    return rows, faults


def _count(name: str, found: list[Row], among: list[Row], must_be_none: bool = True) -> Figure:
    """Also prints the rows that it counts."""
    for row in found:
        print(f"[{name}] {row}", file=sys.stderr)
    measured = f"{len(found)} of {len(among)}"
    return Figure(name, measured, "0", not found) if must_be_none else Figure(name, measured)


def verdicts(rows: list[Row]) -> Iterator[Figure]:
    right, lower, mutants = ([row for row in rows if row.kind == kind] for kind in ("right", "lower", "mutant"))
    harmful = [row for row in mutants if row.harmful]
    lossy = [row for row in lower if row.over_tolerance]

    def having(status: str, among: list[Row]) -> list[Row]:
        return [row for row in among if row.status == status]

    yield _count("right versions that the audit itself faults", [row for row in right if row.harmful], right)
    yield _count("right versions `wrong`", having("wrong", right), right)
    yield _count("right versions `unchecked`", having("unchecked", right), right, must_be_none=False)
    yield at_least("right versions `ok`", 100 * len(having("ok", right)) / len(right), 95, unit="%", digits=1)
    unnamed = [row for row in having("wrong", lower) if not row.has_way_out]
    yield _count("lower precision `wrong`, with no precision named", unnamed, lower)
    yield _count("lower precision over the tolerance, and `ok`", having("ok", lossy), lossy)
    yield Figure("mutants that did harm", f"{len(harmful)} of {len(mutants)}")
    yield _count("harmful mutants `ok`", having("ok", harmful), harmful)
    yield Figure("harmful mutants `unchecked`", f"{len(having('unchecked', harmful))} of {len(harmful)}")
    excused = [row for row in mutants if row.excused]
    yield _count("mutants excused as lower precision", excused, mutants, must_be_none=False)
    for key, rival in ALLCLOSE.items():
        for what, among, passed in [
            ("right versions failed", right, False),
            ("lower precision failed", lower, False),
            ("harmful mutants passed", harmful, True),
        ]:
            yield Figure(f"{rival}: {what}", f"{sum(row.passes[key] == passed for row in among)} of {len(among)}")


def _largest_shift(now: Outcome, before: Outcome) -> float:
    """Of any case's median, in units of its resolution."""
    shifts: list[float] = []
    for result in now.results:
        old = before.one(variant=result["variant"], block=result["block"])
        shifts.append(abs(result["median_s"] - old["median_s"]) / max(result["resolution_s"], old["resolution_s"]))
    return max(shifts)


def _price(bench: Bench) -> Iterator[Figure]:
    sweep = bench.run(SWEEP, again=True)
    yield Figure("saxpy.cu at 32 block sizes", f"{sweep.wall_s:.2f} s")
    if "GPUBENCH_BEFORE" not in os.environ:
        return
    before = str(Path(os.environ["GPUBENCH_BEFORE"]).resolve())
    old_sweep = bench.run(SWEEP, binary=before)
    yield at_most("the same, against the older gpubench", sweep.wall_s / old_sweep.wall_s, 1.3, "×")
    for name, now, old in [
        ("saxpy.cu", sweep, old_sweep),
        ("softmax.cu", bench.run(CALLS), bench.run(CALLS, binary=before)),
    ]:
        yield at_most(f"{name}: the largest shift of a median, over its resolution", _largest_shift(now, old), 1, "×")


def check(bench: Bench) -> Iterator[Figure]:
    """the check, on right kernels and on mutants"""
    files = sorted((ROOT / "bench" / "mutants").glob("*.cu"))
    # No time is read here, so the processes may share the GPU. Some compile while others run.
    with ThreadPoolExecutor(min(16, len(os.sched_getaffinity(0)))) as pool:
        jobs = [pool.submit(_judge, bench, file, data_type) for file in files for data_type in TOLERANCES]
    rows = [row for job in jobs for row in job.result()[0]]
    faults = [fault for job in jobs for fault in job.result()[1]]
    for fault in faults:
        print(fault, file=sys.stderr)
    if not rows:
        raise SystemExit("no call was graded")
    yield Figure(f"calls graded, of {len(files)} operations in {len(TOLERANCES)} types", str(len(rows)))
    yield Figure("runs and calls that gave no verdict", str(len(faults)), "0", not faults)
    yield from verdicts(rows)
    yield from _price(bench)
