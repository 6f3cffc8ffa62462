"""Measures every published figure, and prints each beside its target, as Markdown. Start it with bench/run."""
import argparse
import dataclasses
import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import call_targets
import exec_targets
import harness_targets
import kernel_targets
import pytorch_times
import timer_targets
from measuring import ROOT, Bench, Figure
from publish import table_text


def pictures(bench: Bench) -> Iterator[Figure]:
    """sweeps to draw"""
    sweep = bench.run("sum --size 2^10:2^28:x4 --max-time 0.05", "sum-sizes")
    bench.run("square --variant tuned --size 2^24 --block 32:1024:x2 --blocks-per-sm 1:64:x2", "square-shapes")
    bench.run("add --size 2^24 --memory all --max-time 0.1", "add-memories")
    wins = [result["size"] for result in sweep.results if result["variant"] == "tuned" and result["speedup"] > 1]
    yield Figure("sum i32: the smallest size at which tuned beats the CPU", f"{min(wins):,}" if wins else "none")


# PyTorch is last: it holds the GPU from then on.
SECTIONS: list[Callable[[Bench], Iterator[Figure]]] = [
    kernel_targets.speed,
    kernel_targets.bandwidth,
    kernel_targets.fairness,
    kernel_targets.shapes,
    kernel_targets.host,
    harness_targets.truth,
    harness_targets.quickness,
    harness_targets.gating,
    timer_targets.timers,
    timer_targets.wander,
    call_targets.calls,
    exec_targets.programs,
    pictures,
    pytorch_times.pytorch,
]


def describe_machine(bench: Bench) -> tuple[str, str]:
    """The card's name, and a sentence on the rest."""
    report = bench.run("sum --size 1 --variant tuned -i 1").report
    machine, tool = report["machine"], report["tool"]
    return machine["gpus"][0]["name"], (
        f"driver {machine['driver']}, {machine['cpu']['threads']} threads of {machine['cpu']['name']}; "
        f"commit {tool['commit']}, CUDA {tool['cuda']}, CUB {tool['cub']}; {report['started'][:10]}"
    )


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
        card, setting = describe_machine(bench)
        print(f"{card}: {setting}\n", flush=True)
        sections = {}
        for name in names:
            title = f"{name}: {by_name[name].__doc__}"
            sections[title] = [dataclasses.asdict(figure) for figure in by_name[name](bench)]
            print(table_text(title, {card: sections[title]}), flush=True)
            record = {"card": card, "setting": setting, "sections": sections}
            (saved.parent / f"{saved.name}-figures.json").write_text(
                json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8"
            )


if __name__ == "__main__":
    main()
