"""Runs the binaries for the benchmark's sections, and holds the figures that they find."""
import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Result = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
KERNELS = ["square", "square-sum", "add", "sum", "pi"]
MICROSECOND = 1e-6
RIVALS = "bench/gpubench-rivals"
CUB_MODES = {
    "square": "cub",
    "square-sum": "cub,cub-one-kernel",
    "add": "cub",
    "sum": "cub,cub-one-kernel,cub-in-groups",
    "pi": "cub,cub-one-kernel,cub-in-groups",
}


@dataclass
class Figure:
    name: str
    measured: str
    target: str = ""
    met: bool | None = None
    aim: str = ""


def at_least(name: str, value: float, least: float, aim: str = "", unit: str = "×", digits: int = 3) -> Figure:
    return Figure(name, f"{value:.{digits}f}{unit}", f"≥ {least:g}{unit}", value >= least, aim)


def at_most(name: str, value: float, most: float, unit: str, digits: int = 2) -> Figure:
    return Figure(name, f"{value:.{digits}f}{unit}", f"≤ {most:g}{unit}", value <= most)


def size_text(size: int) -> str:
    power = size.bit_length() - 1
    return f"2^{power}" if size == 1 << power else f"2^{power}+1" if size == (1 << power) + 1 else f"{size:,}"


@dataclass
class Outcome:
    report: dict[str, Any]
    wall_s: float
    peak_bytes: int
    path: Path

    @property
    def results(self) -> list[Result]:
        return [result for result in self.report["results"] if result["status"] != "skipped"]

    def matching(self, **fields: Any) -> list[Result]:
        return [result for result in self.results if all(result[key] == value for key, value in fields.items())]

    def one(self, **fields: Any) -> Result:
        (found,) = self.matching(**fields)
        return found

    def seconds(self, **fields: Any) -> float:
        return float(self.one(**fields)["median_s"])

    def gain(self, over: str, of: str = "tuned", **fields: Any) -> float:
        return self.seconds(variant=over, **fields) / self.seconds(variant=of, **fields)

    def lead(self, **fields: Any) -> float:
        """tuned's gain over the fastest of the other variants."""
        rivals_s: float = min(result["median_s"] for result in self.matching(**fields) if result["variant"] != "tuned")
        return rivals_s / self.seconds(variant="tuned", **fields)


class Bench:
    """Runs each command once. Those with a name, which a page or a test uses, are kept in `saved`."""

    def __init__(self, build: Path, saved: Path, scratch: Path) -> None:
        self.build = build
        self.saved = saved
        self.scratch = scratch
        self.outcomes: dict[tuple[str, str], Outcome] = {}

    def run(
        self,
        command: str,
        name: str | None = None,
        binary: str = "gpubench",
        again: bool = False,
        environment: dict[str, str] | None = None,
    ) -> Outcome:
        if again or (binary, command) not in self.outcomes:
            path = self.saved / f"{name}.json" if name else self.scratch / f"{time.monotonic_ns()}.json"
            # The file records its command, so it is named as a reader of the repository would name it.
            output = path.relative_to(ROOT) if path.is_relative_to(ROOT) else path
            start = time.monotonic()
            child = subprocess.Popen(
                [self.build / binary, *shlex.split(command), "-q", "--json", output],
                cwd=ROOT,
                env={**os.environ, **(environment or {})},
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall_s = time.monotonic() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode != 0:
                raise SystemExit(f"{binary} {command} exited with {child.returncode}")
            report = json.loads(path.read_text(encoding="utf-8"))
            outcome = self.outcomes[binary, command] = Outcome(report, wall_s, usage.ru_maxrss * 1024, path)
            return outcome
        return self.outcomes[binary, command]

    def rival(self, command: str) -> Outcome:
        return self.run(command, binary=RIVALS)

    def against_cub(self, kernel: str) -> Outcome:
        sizes = "2^10:2^30:x2,1025,8193,65537,1000003,2^24+1,2^28+1" + (",1070596096" if kernel == "pi" else "")
        return self.rival(f"{kernel} --type all --size {sizes} --variant tuned,{CUB_MODES[kernel]}")
