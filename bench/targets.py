"""Measures every published figure, and prints each beside its target, as Markdown. Start it with bench/run."""
import argparse
import dataclasses
import json
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import call_targets
import ceiling_targets
import check_targets
import cpu_targets
import exec_targets
import explain_targets
import gate_targets
import harness_targets
import kernel_targets
import python_targets
import pytorch_times
import timer_targets
from measuring import RIVALS, ROOT, Bench, Figure, Outcome, size_text
from publish import table_text


def _break_even(sweep: Outcome) -> str:
    tuned = sweep.matching(variant="tuned")
    lost = max((result["size"] for result in tuned if result["speedup"] <= 1), default=0)
    won = [result for result in tuned if result["size"] > lost]
    if not won:
        return f"not at the largest size, {size_text(lost)}"
    text = f"from {size_text(won[0]['size'])}" + (f"; not at {size_text(lost)}" if lost else "")
    return text + (" (in doubt: the CPU was busy)" if any(result["speedup_in_doubt"] for result in won) else "")


def pictures(bench: Bench) -> Iterator[Figure]:
    """break-even, and the manual's samples and charts"""
    sweep = bench.run("sum --size 2^10:2^28:x4 --max-time 0.05", "sum-sizes")
    bench.run("run bench/examples/gemm.cu --explain", "gemm")
    copied = bench.run("sum --size 2^10:2^28:x4 --variant tuned,cpu-simd --memory pinned --max-time 0.02")
    for counting, outcome in [("not counting", sweep), ("counting", copied)]:
        yield Figure(f"sum i32, {counting} the copies: tuned beats the CPU", _break_even(outcome))


# PyTorch is last: it holds the GPU from then on.
SECTIONS: list[Callable[[Bench], Iterator[Figure]]] = [
    kernel_targets.speed,
    kernel_targets.bandwidth,
    kernel_targets.fairness,
    kernel_targets.shapes,
    kernel_targets.host,
    ceiling_targets.ceilings,
    cpu_targets.cpu,
    harness_targets.truth,
    harness_targets.quickness,
    harness_targets.gating,
    timer_targets.timers,
    gate_targets.gates,
    timer_targets.wander,
    call_targets.calls,
    check_targets.check,
    explain_targets.explain,
    exec_targets.programs,
    python_targets.python,
    pictures,
    pytorch_times.pytorch,
]


def describe_run(bench: Bench) -> dict[str, str]:
    """The card, the code, the time, and a sentence on the rest."""
    binary = RIVALS if (bench.build / RIVALS).exists() else "gpubench"  # some sections need no rivals
    report = bench.run("sum --size 1 --variant tuned -i 1", binary=binary).report
    machine, tool = report["machine"], report["tool"]
    return {
        "card": machine["gpus"][0]["name"],
        "commit": tool["commit"],
        "started": report["started"],
        "setting": f"driver {machine['driver']}, {machine['cpu']['threads']} threads of {machine['cpu']['name']}; "
        f"commit {tool['commit']}, CUDA {tool['cuda']}, rivals from CUB {tool['cub']}; {report['started'][:10]}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--save", type=Path, help="a folder for the results files; the figures go to FOLDER-figures.json"
    )
    parser.add_argument("--only", help="a list of: " + ", ".join(section.__name__ for section in SECTIONS))
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where the binaries are")
    options = parser.parse_args()
    by_name = {section.__name__: section for section in SECTIONS}
    names = options.only.split(",") if options.only else list(by_name)
    for unknown in set(names) - set(by_name):
        parser.error(f"there is no section '{unknown}'")

    with tempfile.TemporaryDirectory() as scratch:
        saved = (options.save or Path(scratch) / "saved").resolve()
        saved.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.build.resolve(), saved, Path(scratch))
        run = describe_run(bench)
        figures = saved.parent / f"{saved.name}-figures.json"
        # --only replaces some sections, so each records its own run.
        sections = json.loads(figures.read_text(encoding="utf-8")) if figures.exists() else {}
        failed = []
        for name in names:
            start = time.monotonic()
            try:
                measured = []
                for figure in by_name[name](bench):
                    print(f"{figure.name}: {figure.measured}", file=sys.stderr, flush=True)
                    measured.append(dataclasses.asdict(figure))
            except (SystemExit, Exception) as failure:  # the other sections are still worth their minutes
                traceback.print_exc()
                failed.append(f"{name}: {failure}")
                continue
            sections[name] = {"title": by_name[name].__doc__, **run, "figures": measured}
            print(table_text(name, {run["card"]: sections[name]}), flush=True)
            print(f"{name} took {time.monotonic() - start:.0f} s\n", file=sys.stderr, flush=True)
            figures.write_text(json.dumps(sections, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    if failed:
        raise SystemExit("\n".join(failed))


if __name__ == "__main__":
    main()
