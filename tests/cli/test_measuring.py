"""Measuring on the CPU, and what happens with no GPU."""
import csv
import io
import os
import statistics
import subprocess

import pytest
import reports
from conftest import NO_GPU, ROOT, SANITIZED, strict_json, unwrapped

QUICK = ["--variant", "cpu", "-i", "3"]


def test_with_no_gpu_the_cpu_variants_run_and_the_gpu_rows_say_why(gpubench):
    done = gpubench("sum", "-n", "1000", "-i", "3", "--json", "out.json", env=NO_GPU)
    results = gpubench.load("out.json")["results"]
    assert [result["status"] for result in results] == ["skipped"] * 3 + ["ok"] * 2
    assert results[0]["reason"] in unwrapped(done.stdout)
    assert results[0]["median_s"] is None and results[0]["runs"] == []


@pytest.mark.parametrize(
    "asking", ["--variant tuned", "--variant gpu,cpu", "--device 0", "--device all", "--device 99 --variant cpu"]
)
def test_asking_for_a_gpu_that_is_not_there_exits_3(gpubench, asking):
    assert (
        "a GPU was asked for, but" in gpubench("sum", "-n", "9", "-i", "1", *asking.split(), env=NO_GPU, code=3).stderr
    )


def test_info_works_with_no_gpu(gpubench):
    assert "No GPU: " in gpubench("info", env=NO_GPU).stdout
    assert gpubench.json("info", env=NO_GPU)["machine"]["gpus"] == []


def test_the_statistics_follow_from_the_samples(gpubench):
    scalar, simd = gpubench.json("add", "-n", "1e5", "--variant", "cpu", "-i", "7")["results"]
    samples = simd["runs"][0]["samples_s"]
    assert len(samples) == 7
    assert (simd["median_s"], simd["min_s"]) == (statistics.median(samples), min(samples))
    assert simd["bytes"] == 2_400_000
    assert simd["bytes_per_s"] == pytest.approx(2.4e6 / simd["median_s"])
    assert simd["speedup"] == pytest.approx(min(scalar["median_s"], simd["median_s"]) / simd["median_s"])
    assert (simd["device"], simd["memory"], simd["cache"], simd["peak_fraction"]) == (None,) * 4


def test_one_sample_has_no_noise(gpubench):
    assert gpubench.json("pi", "-n", "1", "--variant", "cpu-scalar", "-i", "1")["results"][0]["noise"] is None


def test_in_place_data_does_not_decay(gpubench):
    once, often = (
        gpubench.json("square-sum", "-n", "999", "--variant", "cpu", "-i", count)["results"] for count in [1, 1000]
    )
    assert {result["value"] for result in once + often} == {once[0]["expected"]}


def test_the_seed_changes_the_input(gpubench):
    values = [gpubench.json("sum", "-n", "999", *QUICK, "--seed", seed)["results"][0]["value"] for seed in [1, 2, 1]]
    assert values[0] == values[2] != values[1]


def test_threads_follow_the_affinity_mask(gpubench):
    report = gpubench.json("sum", "-n", "1e5", *QUICK, prefix=("taskset", "-c", str(min(os.sched_getaffinity(0)))))
    assert report["machine"]["cpu"]["threads"] == report["results"][1]["launch"]["threads"] == 1


def test_cpu_simd_reports_the_threads_that_it_chose_and_the_case_stays_open(gpubench):
    (result,) = gpubench.json("sum", "-n", "64", "--variant", "cpu-simd", "-i", "3")["results"]
    assert (result["threads"], result["launch"]["threads"]) == (None, 1)


def test_more_threads_than_cores_are_noted_and_so_is_the_speed_up(gpubench):
    one_core = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    done = gpubench(*"sum -n 8192 --variant cpu-simd --threads 4,8 -i 3 --json out.json".split(), prefix=one_core)
    results = gpubench.load("out.json")["results"]
    assert ["cpu-busy" in result["notes"] and result["speedup_in_doubt"] for result in results] == [True, True]
    assert "1.00×?" in done.stdout and "waited for free cores" in unwrapped(done.stdout)


@pytest.mark.skipif(not os.path.exists("/proc/thread-self/schedstat"), reason="the kernel does not count waits")
def test_a_core_that_is_shared_with_another_process_is_noted(gpubench):
    one_core = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    with subprocess.Popen([*one_core, "sh", "-c", "while :; do :; done"]) as hog:
        try:
            found = gpubench.json("pi", "-n", "1e7", "--variant", "cpu-scalar", "-i", "5", prefix=one_core)
        finally:
            hog.kill()
    assert "cpu-busy" in found["results"][0]["notes"]


@pytest.mark.parametrize("memory, counting", [("device", "not counting"), ("pinned", "counting")])
@pytest.mark.parametrize("notes", [[], ["cpu-busy"]])
def test_a_break_even_says_what_it_counts_and_carries_the_baselines_doubt(gpubench, memory, counting, notes):
    saved = reports.report(
        *(reports.result(5e-6, size=size, memory=memory) for size in [1024, 8192]),
        reports.result(1e-6, size=1024, device=None),
        reports.result(8e-3, size=8192, device=None, notes=notes),
    )
    page = unwrapped(gpubench("show", gpubench.save("r.json", saved)).stdout)
    assert f", {counting} the copies: the GPU beats the CPU from" in page
    assert ("in doubt" in page) == ("×?" in page) == bool(notes)
    assert [row["speedup_in_doubt"] for row in gpubench.json("show", "r.json")["results"][:2]] == [False, bool(notes)]


@pytest.mark.parametrize("threads, in_doubt", [(16, True), (1, False)])
def test_threads_that_waited_cast_doubt_on_a_speed_up_over_a_slower_variant(gpubench, threads, in_doubt):
    stalled = reports.result(8e-3, variant="cpu-simd", device=None, notes=["cpu-busy"])
    stalled["launch"] = {"threads": threads}
    saved = reports.report(reports.result(5e-6), reports.result(1e-4, variant="cpu-scalar", device=None), stalled)
    gpu = gpubench.json("show", gpubench.save("r.json", saved))["results"][0]
    assert (gpu["speedup"], gpu["speedup_in_doubt"]) == (pytest.approx(20), in_doubt)


def test_a_size_past_the_hosts_memory_is_skipped_and_the_rest_run(gpubench):
    results = gpubench.json("add", "-n", "10,2^45,20", "--variant", "cpu-simd", "-i", "1")["results"]
    assert [result["status"] for result in results] == ["ok", "skipped", "ok"]
    assert results[1]["reason"].startswith("needs 768 TiB of host memory, and ")
    assert "no case could run" in gpubench("add", "-n", "2^45", "--variant", "cpu", code=3).stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need terabytes of address space")
def test_a_size_past_the_address_space_limit_is_skipped(gpubench):
    report = gpubench.json(
        "sum",
        "-n",
        "2^28,10",
        "--variant",
        "cpu-scalar",
        "-i",
        "1",
        prefix=("prlimit", f"--as={1 << 30}"),
        env={**NO_GPU, "OMP_THREAD_LIMIT": "2"},
    )
    assert [result["status"] for result in report["results"]] == ["skipped", "ok"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need terabytes of address space")
def test_more_threads_than_the_system_grants_are_skipped(gpubench):
    limits = ("prlimit", f"--as={1 << 30}", f"--stack={8 << 20}")
    words = "sum -n 1e6 --variant cpu-simd --threads 1024,2 -i 1".split()
    results = gpubench.json(*words, prefix=limits, env=NO_GPU)["results"]
    assert [result["status"] for result in results] == ["skipped", "ok"]


@pytest.mark.parametrize("runs", ["1", "2"])
def test_a_run_that_measures_nothing_replaces_no_file(gpubench, runs):
    gpubench.save("old.json", "precious")
    gpubench.save("old.csv", "precious")
    gpubench("sum", "--variant", "tuned", "--runs", runs, "--json", "old.json", "--csv", "old.csv", env=NO_GPU, code=3)
    assert gpubench.load("old.json") == gpubench.load("old.csv") == "precious"


def test_runs_are_fresh_processes_in_one_file(gpubench):
    words = ["sum", "-n", "10,20", *QUICK, "--runs", "3", "--json", "-"]
    report = strict_json(gpubench(*words).stdout)
    assert report["complete"] and report["command"] == words
    assert [len(result["runs"]) for result in report["results"]] == [3] * 4
    first = report["results"][0]
    assert first["median_s"] == statistics.median(statistics.median(run["samples_s"]) for run in first["runs"])


def test_a_mistake_under_runs_leaves_the_old_file(gpubench):
    gpubench.save("old.json", "precious")
    assert gpubench("sum", "-n", "0", "--runs", "3", "--json", "old.json", code=2).stderr.count("--size") == 1
    assert gpubench.load("old.json") == "precious"


def test_csv_has_the_jsons_names_and_values(gpubench):
    text = gpubench("square", "-n", "99", *QUICK, "--repeat", "1,2", "--csv", "-", "--json", "out.json").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    results = gpubench.load("out.json")["results"]
    assert [float(row["median_s"]) for row in rows] == [result["median_s"] for result in results]
    assert [row["params.repeat"] for row in rows] == ["", "2", "", "2"]
    assert rows[0]["launch.threads"] == "1" and "runs" not in rows[0]


def test_show_repeats_the_live_page(gpubench):
    live = gpubench(
        "pi", "-n", "10:1000:x10", "-i", "3", "--json", "out.json", "--markdown", "out.md", env=NO_GPU
    ).stdout
    assert gpubench("show", "out.json").stdout == live
    assert gpubench("show", "out.json", "--markdown", "-").stdout == (gpubench.folder / "out.md").read_text(
        encoding="utf-8"
    )
    assert gpubench("show", "out.json", "--json", "-").stdout == (gpubench.folder / "out.json").read_text(
        encoding="utf-8"
    )


def test_the_suite_starts_with_a_summary(gpubench):
    if SANITIZED:
        pytest.skip("a billion steps are too slow under the sanitizers")
    summary = gpubench("suite", "--quick", "--variant", "cpu", "-i", "1").stdout.split("\n\n")[1]
    assert summary.startswith("Summary: ") and "Memory bandwidth" in summary


def test_verbose_goes_to_standard_error(gpubench):
    done = gpubench("sum", "-n", "99", *QUICK, "-v", "--json", "-")
    assert "sum cpu-scalar i32 99: CPU; host memory; launch 1 thread" in done.stderr
    assert strict_json(done.stdout)["complete"]


def test_results_match_the_schema(gpubench):
    jsonschema = pytest.importorskip("jsonschema")
    schema = strict_json((ROOT / "docs" / "results.schema.json").read_text(encoding="utf-8"))
    live = gpubench.json("square", "-n", "99", "-i", "3", "--repeat", "1,2")
    paths = sorted(ROOT.glob("results/*/suite.json"))
    shown = gpubench.json("show", *paths)
    for document in [shown, *map(gpubench.load, paths)]:
        jsonschema.validate(document, schema)
    for report in [live, *shown]:
        jsonschema.validate(report, schema)
        assert set(report["results"][0]) == set(schema["$defs"]["result"]["properties"])
        assert set(report["settings"]) == set(schema["properties"]["settings"]["properties"])
        assert all(set(gpu) == set(schema["$defs"]["gpu"]["properties"]) for gpu in report["machine"]["gpus"])
    live["results"][0].update(status="wrong", median_s=1)
    for document in (live, [live]):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(document, schema)


@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_every_run_has_all_the_threads_when_openmp_pins_them(gpubench, binding):
    def threads(runs):
        report = gpubench.json("sum", "--variant", "cpu-simd", "-n", "1e6", "-i", "1", "--runs", runs, env=binding)
        return report["machine"]["cpu"]["threads"], len(report["results"][0]["runs"])

    usable, _ = threads(1)
    if usable == 1:
        pytest.skip("one CPU")
    assert threads(2) == (usable, 2)  # a process that found fewer threads would refuse to go on with the file
