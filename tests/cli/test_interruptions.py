"""Long sweeps survive signals and crashes."""
import os
import random
import signal
import time

import pytest
from conftest import SANITIZED

# Its first case is over at once; the other would take minutes.
ENDLESS = ["pi", "-n", "1,1e7", "--variant", "cpu-scalar", "-i", "1e4", "--warmup", "0", "--json", "out.json"]
SWEEP = ["sum", "-n", "1:6", "--variant", "cpu", "-i", "3", "--json", "out.json"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("runs", ["1", "2"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_finished_cases(gpubench, number, runs):
    with gpubench.start(
        *ENDLESS, "--runs", runs, "--csv", "out.csv", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        wait_until((gpubench.folder / "out.json").exists)
        process.send_signal(number)
    assert process.returncode == 128 + number
    report = gpubench.load("out.json")
    assert not report["complete"] and [result["size"] for result in report["results"]] == [1]
    assert len((gpubench.folder / "out.csv").read_text(encoding="utf-8").splitlines()) == 2


def test_a_second_signal_ends_a_long_sample_at_once(gpubench):
    with gpubench.start("pi", "-n", "1,1e13", "--variant", "cpu-scalar", "-i", "1", "--json", "out.json") as process:
        wait_until((gpubench.folder / "out.json").exists)
        time.sleep(0.3)
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) in (128 + signal.SIGINT, 128 + signal.SIGTERM)
    assert len(gpubench.load("out.json")["results"]) == 1


def test_one_stop_that_arrives_twice_still_saves(gpubench):
    sweep = "pi -n 1e6:1020000 --variant cpu-scalar -i 10 --json out.json --csv out.csv".split()
    with gpubench.start(*sweep) as process:
        wait_until((gpubench.folder / "out.json").exists)
        for number in [signal.SIGSTOP, signal.SIGTERM, signal.SIGINT, signal.SIGCONT]:
            process.send_signal(number)
    rows = (gpubench.folder / "out.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert len(rows) == len(gpubench.load("out.json")["results"]) > 0


def test_resume_measures_only_what_is_missing(gpubench):
    gpubench(*SWEEP)
    whole = gpubench.load("out.json")
    gpubench.save("out.json", {**whole, "complete": False, "results": whole["results"][:5]})
    assert "did not finish" in gpubench("show", "out.json").stdout
    assert len(gpubench(*SWEEP, "--resume", "-v").stderr.splitlines()) == 7
    resumed = gpubench.load("out.json")
    assert resumed["complete"] and len(resumed["results"]) == 12
    assert [result["runs"] for result in resumed["results"][:5]] == [result["runs"] for result in whole["results"][:5]]


def test_resume_finishes_the_runs(gpubench):
    gpubench(*SWEEP, "--runs", "3")
    report = gpubench.load("out.json")
    for result in report["results"]:
        del result["runs"][1 if result["size"] > 2 else 2 :]
    gpubench.save("out.json", report)
    gpubench(*SWEEP, "--runs", "3", "--resume")
    for before, after in zip(report["results"], gpubench.load("out.json")["results"]):
        assert len(after["runs"]) == 3 and after["runs"][: len(before["runs"])] == before["runs"]


@pytest.mark.parametrize(
    "edit, words, cause",
    [
        (lambda report: report["machine"].update(host="elsewhere"), SWEEP, "another machine (host: elsewhere"),
        (
            lambda report: report["machine"]["gpus"].append({"index": 9, "name": "other"}),
            SWEEP,
            "another machine (GPUs",
        ),
        (lambda report: report["tool"].update(commit="abc"), SWEEP, "another build"),
        (lambda report: None, [*SWEEP, "--seed", "2"], "other settings (seed: 1 there, 2 here)"),
        (lambda report: None, ["add", *SWEEP[1:]], "does not ask for"),
        (lambda report: report.pop("format"), SWEEP, "not a gpubench results file"),
    ],
)
def test_resume_refuses_a_file_that_is_not_this_runs(gpubench, edit, words, cause):
    gpubench(*SWEEP)
    report = gpubench.load("out.json")
    edit(report)
    gpubench.save("out.json", report)
    assert cause in gpubench(*words, "--resume", code=2).stderr
    assert gpubench.load("out.json") == report


def test_a_hundred_kills_lose_nothing_and_repeat_nothing(gpubench):
    sweep = [
        "pi",
        "-n",
        "1e5:100399",
        "--variant",
        "cpu-scalar",
        "-i",
        "1" if SANITIZED else "10",
        "--json",
        "out.json",
        "--resume",
    ]
    chance = random.Random(1)
    seen, interrupted = {}, 0

    def inspect():
        report = gpubench.load("out.json")
        runs = {result["size"]: result["runs"] for result in report["results"]}
        assert len(runs) == len(report["results"]) and all(runs[size] == seen[size] for size in seen)
        seen.update(runs)
        return report

    for _ in range(100):
        with gpubench.start(*sweep, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}) as process:
            time.sleep(chance.uniform(0, 0.15))
            process.kill()
        if (gpubench.folder / "out.json").exists():
            interrupted += not inspect()["complete"]
    gpubench(*sweep, env={"CUDA_VISIBLE_DEVICES": ""})
    assert inspect()["complete"] and sorted(seen) == list(range(100_000, 100_400))
    if interrupted == 0:
        pytest.skip("this machine starts too slowly for any kill to fall after a save")
