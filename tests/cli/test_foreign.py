"""compare on the files of nvbench and Google Benchmark."""
import json

import pytest

from conftest import DATA, unwrapped

NVBENCH = DATA / "nvbench"
GOOGLE = DATA / "google-benchmark"


def read_back(gpubench, document, code=0):
    """What compare makes of one file: its matched and its unmatched cases."""
    found = gpubench.json("compare", gpubench.save("x.json", document), "x.json", code=code)
    return found["cases"], found["unmatched"]


def nvbench():
    document = json.loads((NVBENCH / "h100-a.json").read_text())
    return document, document["benchmarks"][0]["states"]


def summary(tag, value):
    return {"tag": tag, "data": [{"name": "value", "type": "float64", "value": value}]}


def google(*rows):
    return {"context": {}, "benchmarks": list(rows)}


def row(time, name="BM/8", **fields):
    return {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "real_time": time,
        "cpu_time": 1,
        "time_unit": "s",
        **fields,
    }


def aggregate(statistic, time):
    return row(time, f"BM/8_{statistic}", run_name="BM/8", run_type="aggregate", aggregate_name=statistic)


def test_nvbench_in_two_processes_is_the_same(gpubench):
    found = gpubench.json("compare", NVBENCH / "h100-a.json", NVBENCH / "h100-b.json", "--fail-slower", "5")
    assert [case["verdict"] for case in found["cases"]] == ["same"] * 5 and found["differences"] == []
    first = found["cases"][0]
    assert (first["kernel"], first["size"], first["params"]) == ("sum", None, {"N": 8192})
    assert first["baseline_s"] == 7.4880002066493035e-06
    assert first["baseline_peak_fraction"] == pytest.approx(4 * 8192 / first["baseline_s"] / 3352320000000)


def test_nvbench_on_another_card(gpubench):
    page = unwrapped(gpubench("compare", NVBENCH / "h100-a.json", NVBENCH / "h200.json").stdout)
    assert "NVIDIA H200" in page and "faster?" in page and "sum N=268435456" in page


def test_an_older_nvbench_gives_its_mean_and_says_so(gpubench):
    document, states = nvbench()
    for state in states:
        state["summaries"] = [item for item in state["summaries"] if "median" not in item["tag"]]
    found = gpubench.json("compare", NVBENCH / "h100-a.json", gpubench.save("old.json", document))
    assert found["cases"][0]["new_s"] == 7.148666631629952e-06
    assert found["differences"][0]["values"] == ["nvbench (median times)", "nvbench (mean times)"]


def test_nvbench_nulls_skips_errors_and_other_timers(gpubench):
    document, states = nvbench()
    document["benchmarks"].append({"name": "empty", "axes": None, "states": None})
    states[0].update(is_skipped=True, skip_reason="too small", summaries=None)
    states[1].update(is_skipped=True, skip_reason="Unexpected error: bad_alloc", summaries=None)
    states[2].update(summaries=None)
    states[3].update(axis_values=None, summaries=[summary("nv/batch/time/gpu/mean", "0.5")])
    states[4].update(device=None, summaries=[summary("nv/cpu_only/time/cpu/mean", "2")])
    cases, unmatched = read_back(gpubench, document)
    assert [(case["new_s"], case["new_device"]) for case in cases] == [(0.5, 0), (2, None)]
    assert [case["new_status"] for case in unmatched] == ["skipped", "failed", "skipped"]
    gpubench("compare", NVBENCH / "h100-a.json", "x.json", "--fail-slower", "5", code=1)


@pytest.mark.parametrize("value", ["fast", "-1", "1e999", "1,5"])
def test_a_bad_nvbench_time_is_refused(gpubench, value):
    document, states = nvbench()
    states[1]["summaries"] = [summary("nv/cold/time/gpu/mean", value)]
    error = gpubench("compare", gpubench.save("x.json", document), "x.json", code=2).stderr
    assert "x.json: benchmarks[0].states[1].summaries[0].data[0].value" in error


def test_other_versions_of_nvbenchs_format_are_refused(gpubench):
    document, _ = nvbench()
    document["meta"]["version"]["json"]["major"] = 2
    assert "major is 2" in gpubench("compare", gpubench.save("x.json", document), "x.json", code=2).stderr
    del document["meta"]
    assert "older" in gpubench("compare", gpubench.save("x.json", document), "x.json", code=2).stderr


def test_google_benchmark_with_twice_the_work(gpubench):
    found = gpubench.json("compare", GOOGLE / "before.json", GOOGLE / "after.json", "--fail-slower", "5", code=1)
    assert [case["verdict"] for case in found["cases"]] == ["slower"] * 3
    assert [case["new_s"] for case in found["cases"]] == pytest.approx([42.934e-6, 0.74085e-3, 49.997e-9], rel=1e-4)
    assert [(case["kernel"], case["new_reason"]) for case in found["unmatched"]] == [("Broken", "no device")]


@pytest.mark.parametrize(
    "rows, seconds",
    [
        ([row(1), row(2), row(9), aggregate("mean", 4), aggregate("median", 7), aggregate("stddev", 3)], 2),
        ([aggregate("mean", 4), aggregate("median", 2), aggregate("cv", float("nan"))], 2),
        (
            [{"name": f"BM/8_{name}", "real_time": time, "cpu_time": 1} for name, time in [("mean", 4), ("stddev", 1)]],
            4e-9,
        ),
        ([row(3, counter=float("inf")), {"name": "BM_BigO", "run_name": "BM", "aggregate_name": "BigO"}], 3),
        ([row(0, skipped=True, skip_message="later"), row(3)], 3),
    ],
    ids=["repetitions", "aggregates only", "old, no median", "complexity", "one repetition skipped"],
)
def test_google_benchmark_rows_make_one_run(gpubench, rows, seconds):
    cases, unmatched = read_back(gpubench, google(*rows))
    assert [(case["params"], case["new_s"], case["new_runs"]) for case in cases] == [({"args": 8}, seconds, 1)]
    assert unmatched == []


def test_google_benchmark_errors_and_skips_have_no_time(gpubench):
    _, unmatched = read_back(
        gpubench,
        google(
            row(1, "fine"),
            row(1),
            row(0, error_occurred=True, error_message="oops"),
            row(1),
            row(0, "later", skipped=True, skip_message="no GPU"),
        ),
    )
    assert [(case["new_status"], case["new_reason"]) for case in unmatched] == [
        ("failed", "oops"),
        ("skipped", "no GPU"),
    ]


@pytest.mark.parametrize("fields", [{"time_unit": "min"}, {"real_time": "1"}, {"real_time": -1}])
def test_a_bad_google_benchmark_row_is_refused(gpubench, fields):
    error = gpubench("compare", gpubench.save("x.json", google(row(1, **fields))), "x.json", code=2).stderr
    assert f"x.json: benchmarks[0].{next(iter(fields))}" in error


def test_a_template_name_with_a_comma_can_be_chosen(gpubench):
    gpubench.save("x.json", google(row(1, "BM<int, float>/8"), row(1)))
    assert len(gpubench.json("compare", "x.json", "x.json", "--kernel", "BM<int, float>")["cases"]) == 1


def test_different_tools_have_no_case_in_common_and_only_compare_reads_them(gpubench):
    gpubench("compare", GOOGLE / "before.json", NVBENCH / "h200.json", code=2)
    refusal = gpubench("show", NVBENCH / "h200.json", code=2).stderr
    assert "not a gpubench results file" in refusal and "gpubench compare" in refusal
    assert "unreadable" in gpubench("fleet", GOOGLE / "before.json", code=1).stdout


def test_google_benchmarks_of_one_name_stay_apart(gpubench):
    for name, times in [("a.json", (1, 1, 1)), ("b.json", (1, 100, 1))]:
        gpubench.save(name, google(*(row(time, family_index=index) for index, time in enumerate(times))))
    cases = gpubench.json("compare", "a.json", "b.json", "--fail-slower", "5", code=1)["cases"]
    assert [(case["params"].get("namesake"), case["verdict"]) for case in cases] == [
        (None, "same"),
        (2, "slower"),
        (3, "same"),
    ]
