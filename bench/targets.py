"""Measures every published figure, and prints each beside its target, as Markdown. Start it with bench/run."""
import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import harness_targets
import kernel_targets
import pytorch_times
from measuring import ROOT, Bench, Figure


def pictures(bench: Bench) -> Iterator[Figure]:
    """sweeps to draw"""
    sweep = bench.run("sum --size 2^10:2^28:x4 --max-time 0.05", "sum-sizes")
    wins = [result["size"] for result in sweep.results if result["variant"] == "tuned" and result["speedup"] > 1]
    yield Figure("sum i32: the smallest size at which tuned beats the CPU", f"{min(wins):,}" if wins else "none")


# PyTorch is last: it holds the GPU from then on.
SECTIONS: list[Callable[[Bench], Iterator[Figure]]] = [
    kernel_targets.speed, kernel_targets.bandwidth, kernel_targets.fairness, kernel_targets.shapes, kernel_targets.host,
    harness_targets.truth, harness_targets.quickness, harness_targets.gating, pictures, pytorch_times.pytorch,
]


def section_text(section: Callable[[Bench], Iterator[Figure]], bench: Bench) -> str:
    lines = [f"## {section.__name__}: {section.__doc__}", "", "| Figure | Measured | Target | Met | Aim |", "|---|---|---|---|---|"]
    for figure in section(bench):
        verdict = {None: "", True: "yes", False: "**no**"}[figure.met]
        lines.append(f"| {figure.name} | {figure.measured} | {figure.target} | {verdict} | {figure.aim} |")
    return "\n".join(lines) + "\n"


def heading_text(bench: Bench) -> str:
    report = bench.run("sum --size 1 --variant tuned -i 1").report
    machine, tool = report["machine"], report["tool"]
    return (f"# {machine['gpus'][0]['name']}\n\nWritten by `bench/run` on {report['started'][:10]}: commit {tool['commit']}, "
            f"CUDA {tool['cuda']}, CUB {tool['cub']}, driver {machine['driver']}, "
            f"{machine['cpu']['threads']} threads of {machine['cpu']['name']}.\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--save", type=Path, help="a folder for the figures and the results files behind them")
    parser.add_argument("--only", help="a list of: " + ", ".join(section.__name__ for section in SECTIONS))
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where the binaries are")
    options = parser.parse_args()
    by_name = {section.__name__: section for section in SECTIONS}
    names = options.only.split(",") if options.only else list(by_name)
    for unknown in set(names) - set(by_name):
        parser.error(f"there is no section '{unknown}'")

    with tempfile.TemporaryDirectory() as scratch:
        saved = (options.save or Path(scratch)).resolve()
        saved.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.build.resolve(), saved, Path(scratch))
        parts = [heading_text(bench)]
        print(parts[-1], flush=True)
        for name in names:
            parts.append(section_text(by_name[name], bench))
            print(parts[-1], flush=True)
        (saved / "targets.md").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
