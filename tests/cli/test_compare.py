"""compare: matching, verdicts, the gate and each output."""
import csv
import fcntl
import io
import os
import pty
import re
import struct
import termios

import pytest

from conftest import NO_GPU, ROOT, unwrapped
from reports import HOSTILE, report, result, widest_line

GATE = ("--fail-slower", "5")


def sides(gpubench, before, after):
    """Saves two reports, or two lists of results."""
    reports = [report(*side) if isinstance(side, list) else side for side in (before, after)]
    return "compare", gpubench.save("a.json", reports[0]), gpubench.save("b.json", reports[1])


def test_a_real_run_is_the_same_as_itself(gpubench):
    gpubench("sum", "--size", "1000,2000", "-i", "3", "--json", "a.json", env=NO_GPU)
    found = gpubench.json("compare", "a.json", "a.json", *GATE)
    assert (found["format"], found["version"], found["differences"]) == ("gpubench-compare", 1, [])
    assert [(case["ratio"], case["verdict"]) for case in found["cases"]] == [(1, "same")] * 4
    assert {case["new_status"] for case in found["unmatched"]} == {"skipped"}


@pytest.mark.parametrize(
    "before, after, device, verdict, confirmed",
    [
        (100e-6, 104e-6, 0, "same", False),
        (100e-6, 110e-6, 0, "slower", False),
        (110e-6, 100e-6, 0, "faster", False),
        (4e-6, 4.9e-6, 0, "same", False),
        (4e-6, 4.9e-6, None, "inconclusive", False),
        (4e-7, 8e-7, None, "slower", False),
        ([1, 1.01, 1.02, 1.03], [1.1, 1.11, 1.12, 1.13], 0, "slower", True),
        ([1, 1.01, 1.02, 1.2], [1.1, 1.11, 1.12, 1.13], 0, "inconclusive", False),
        ([1, 1.01, 1.2], [1.1, 1.11, 1.12, 1.13], 0, "slower", False),
    ],
)
def test_verdicts_and_the_gate(gpubench, before, after, device, verdict, confirmed):
    command = sides(gpubench, [result(before, device=device)], [result(after, device=device)])
    (case,) = gpubench.json(*command)["cases"]
    assert (case["verdict"], case["confirmed"]) == (verdict, confirmed)
    assert (case["ratio"] is None) == (before == 0)
    page = gpubench(*command, *GATE, code=int(verdict == "slower")).stdout
    assert ("unconfirmed" in page) == (verdict in ("slower", "faster") and not confirmed)
    assert ("timer's noise" in page) == (before == 4e-6 and verdict == "same")
    assert ("runs overlap" in unwrapped(page)) == (verdict == "inconclusive" and device == 0)


def test_either_flag_sets_the_threshold(gpubench):
    command = sides(gpubench, [result(1)], [result(1.1)])
    gpubench(*command, "--fail-slower", "15%")
    assert gpubench.json(*command, "--threshold", "15")["cases"][0]["verdict"] == "same"
    assert "--threshold" in gpubench(*command, "--threshold", "15", *GATE, code=2).stderr
    assert "--fail-slower" in gpubench(*command, "--fail-slower", "nan", code=2).stderr
    assert "1 slower" in gpubench(*command, *GATE, "--json", "-", code=1).stderr


def test_256_regressions_of_a_fraction_of_a_nanosecond(gpubench):
    before, after = ([result(time, size=n, device=None) for n in range(1, 257)] for time in (1.8e-9, 2.2e-9))
    page = gpubench(*sides(gpubench, before, after), *GATE, code=1).stdout
    assert "+22%" in page and "256 slower" in page


@pytest.mark.parametrize(
    "before, after, fails",
    [
        ("ok", "missing", True),
        ("ok", "skipped", True),
        ("ok", "wrong", True),
        ("ok", "failed", True),
        ("missing", "wrong", True),
        ("wrong", "wrong", True),
        ("missing", "failed", True),
        ("missing", "ok", False),
        ("wrong", "ok", False),
        ("skipped", "missing", False),
        ("failed", "failed", False),
    ],
)
def test_a_case_without_two_times_is_listed_and_left_out_of_the_mean(gpubench, before, after, fails):
    def side(status, seconds):
        return [result(seconds)] + ([] if status == "missing" else [result(50, size=7, status=status)])

    command = sides(gpubench, side(before, 2), side(after, 1))
    found = gpubench.json(*command)
    assert [(row["size"], row["baseline_status"], row["new_status"]) for row in found["unmatched"]] == [
        (7, before, after)
    ]
    assert [(mean["cases"], mean["ratio"]) for mean in found["means"]] == [(1, 0.5)]
    done = gpubench(*command, *GATE, code=int(fails))
    assert "sum tuned i32 7" in done.stdout and ("sum tuned i32 7" in done.stderr) == fails


def test_means_are_geometric_and_keep_gpu_and_cpu_apart(gpubench):
    def side(a, b, c):
        return [result(a), result(b, size=5), result(c, device=None)]

    means = gpubench.json(*sides(gpubench, side(1, 1, 1), side(2, 8, 3)))["means"]
    assert [(mean["on"], mean["ratio"]) for mean in means] == [("gpu", pytest.approx(4)), ("cpu", pytest.approx(3))]


def test_the_mean_that_is_shown_leaves_out_the_timers_floor(gpubench):
    before = [result(1), result(1, size=5), result(1, size=6)]
    command = sides(gpubench, before, [result(0.5), result(0.125, size=5), result(1, size=6, notes=["timer-floor"])])
    (mean,) = gpubench.json(*command)["means"]
    assert (mean["cases"], mean["ratio"]) == (3, pytest.approx(16 ** (-1 / 3)))
    assert (mean["cases_above_floor"], mean["ratio_above_floor"]) == (2, pytest.approx(0.25))
    assert "sum GPU 2 0.250× -75%" in unwrapped(gpubench(*command).stdout)


def test_two_cards_fit_two_screens(gpubench):
    page = gpubench("compare", ROOT / "results" / "h100", ROOT / "results" / "h200").stdout
    assert len(page.splitlines()) <= 70 and widest_line(page) <= 100
    assert "at a threshold of 5%" in unwrapped(page.split("\n\n")[0])
    assert re.search(r"^memory-read +[\d,]+ GB/s +[\d,]+ GB/s +1\.\d\d× +faster", page, re.M)
    assert not re.search(r'\["|[0-9a-f]{12}', page)
    # Only CPU rows may be missing, and only where bench/publish.py has withdrawn them from an older card.
    folders = [ROOT / "results" / card for card in ["h100", "h200"]]
    before, after = (
        sum(row["device"] is None for path in folder.glob("*.json") for row in gpubench.load(path)["results"])
        for folder in folders
    )
    missing = [case for case in gpubench.json("compare", *folders)["unmatched"] if case["new_status"] == "missing"]
    assert all(case["variant"].startswith("cpu-") for case in missing) and len(missing) == (0 if after else before)
    assert ("missing" in page) == bool(missing)


def test_a_long_comparison_counts_what_it_leaves_out_and_the_gate_names_each_fault(gpubench):
    before = [result(size=n) for n in range(101, 201)]
    after = [result(1.2e-3, size=101), result(size=102, status="wrong")]
    after += [result(1e-4, size=n) for n in range(104, 301)]
    done = gpubench(*sides(gpubench, before, after), *GATE, "--html", "all.html", code=1)
    rows = re.findall(r"^sum tuned i32 (\d+) ", done.stdout, re.M)
    assert {"101", "102", "103"} <= set(rows) and f"{200 - len(rows)} more cases" in done.stdout
    for fault, size in [("slower", 101), ("wrong", 102), ("lost", 103)]:
        assert f"{fault} in b.json: sum tuned i32 {size}\n" in done.stderr
    page = (gpubench.folder / "all.html").read_text(encoding="utf-8")
    assert all(f"<td>sum tuned i32 {size}</td>" in page for size in range(101, 301) if size not in (128, 256))


def test_nothing_to_compare_is_never_a_pass(gpubench):
    assert "no case in common" in gpubench(*sides(gpubench, [result()], [result(size=5)]), *GATE, code=2).stderr
    assert "b.json has no results" in gpubench(*sides(gpubench, [result()], []), code=2).stderr
    command = sides(gpubench, [result()], [result(status="skipped")])
    assert "no case has a time" in gpubench(*command, code=2).stderr
    gpubench(*command, *GATE, code=1)


def test_filters(gpubench):
    command = sides(
        gpubench,
        [result(), result(kernel="add"), result(device=None)],
        [result(), result(9, kernel="add"), result(9, device=None)],
    )
    assert len(gpubench.json(*command, *GATE, "--kernel", "SUM", "--variant", "gpu")["cases"]) == 1
    assert len(gpubench.json(*command, "--kernel", "sum, add", "--variant", "tuned")["cases"]) == 2
    assert "did you mean 'sum'" in gpubench(*command, "--kernel", "add,summ", code=2).stderr
    gpubench(*command, "--kernel", "add", "--variant", "cpu", code=2)


@pytest.mark.parametrize(
    "before, after, pairs, lost",
    [
        ([0], [3], [(0, 3)], []),
        ([0, 1], [4, 5], [(0, 4), (1, 5)], []),
        ([2], [0, 1], [(2, 0), (2, 1)], []),
        ([0, 1, 2], [0, 2], [(0, 0), (2, 2)], [1]),
    ],
)
def test_how_gpus_are_paired(gpubench, before, after, pairs, lost):
    found = gpubench.json(*sides(gpubench, *([result(device=index) for index in side] for side in (before, after))))
    assert [(case["baseline_device"], case["new_device"]) for case in found["cases"]] == pairs
    assert [case["baseline_device"] for case in found["unmatched"]] == lost


def test_a_machine_that_loses_a_gpu_fails_the_gate(gpubench):
    gpubench.save("both.json", report(result(device=0), result(device=1)))
    gpubench.save("one.json", report(result(device=1)))
    found = gpubench.json("compare", "both.json", "one.json", "--fail-slower", "5", code=1)
    assert [case["baseline_device"] for case in found["cases"] + found["unmatched"]] == [1, 0]


def test_a_folder_is_pooled_as_runs(gpubench):
    for run in range(4):
        gpubench.save(f"a/{run}.json", report(result(1 + run / 100, device=run)))
        gpubench.save(f"b/{run}.json", report(result(2 + run / 100)))
    for side in "ab":
        gpubench.save(f"{side}/add.json", report(result(kernel="add")))
    cases = gpubench.json("compare", "a", "b")["cases"]
    assert [(case["new_runs"], case["confirmed"]) for case in cases] == [(4, True), (1, False)]
    assert cases[0]["baseline_s"] == pytest.approx(1.015)
    gpubench.save("b/4.json", report(result(status="wrong")))
    assert gpubench.json("compare", "a", "b")["unmatched"][0]["new_status"] == "wrong"
    gpubench.save("b/4.json", report(result(), gpu={"name": "H200"}))
    assert "H100 and H200" in gpubench("compare", "a", "b", code=2).stderr


def test_every_side_is_set_against_the_first(gpubench):
    files = [gpubench.save(f"{n}.json", report(result(n), host=f"host{n}")) for n in (2, 1, 4)]
    cases = gpubench.json("compare", *files, *GATE, code=1)["cases"]
    assert [(case["side"], case["ratio"]) for case in cases] == [("host1", 0.5), ("host4", 2)]


def test_what_differs_leaves_out_what_differs_in_every_process(gpubench):
    def differing(**fields):
        command = sides(gpubench, report(result()), report(result(), **fields))
        return {row["name"]: row["values"] for row in gpubench.json(*command)["differences"]}

    assert differing(started="2030-01-01", gpu={"sm_clock_hz": 1.965e9, "timer_floor_s": 3e-6}) == {}
    assert differing(
        gpu={"name": "H200", "power_limit_watts": 400, "pcie_width": 8, "sm_clock_hz": 1e9},
        driver="590",
        settings={"seed": 2},
        tool={"cuda": "13.1"},
    ) == {
        "GPU": ["H100", "H200"],
        "power limit": ["700 W", "400 W"],
        "PCIe link": ["PCIe 5 ×16", "PCIe 5 ×8"],
        "SM clock": ["1,980 MHz", "1,000 MHz"],
        "driver": ["580.1", "590"],
        "seed": ["1", "2"],
        "cuda": ["none", "13.1"],
    }


def test_a_gpu_whose_cases_all_failed_is_still_the_same_gpu(gpubench):
    command = sides(gpubench, [result(), result(device=None)], [result(status="failed"), result(device=None)])
    assert gpubench.json(*command)["differences"] == []


def test_csv_has_matched_and_unmatched_rows(gpubench):
    command = sides(gpubench, [result(1), result(size=5)], [result(2)])
    rows = csv.DictReader(io.StringIO(gpubench(*command, "--csv", "-").stdout))
    assert [(row["verdict"], row["new_status"]) for row in rows] == [("slower", "ok"), ("", "missing")]


def test_markdown_fits_a_comment_and_keeps_the_regression(gpubench):
    before = [result(size=n) for n in range(1, 3000)]
    after = [
        *before[:1999],
        result(1, size=2000),
        *(result(size=n, status="skipped", reason="no " * 200) for n in range(2001, 3000)),
    ]
    comment = gpubench(*sides(gpubench, before, after), "--markdown", "-").stdout
    assert len(comment) < 65536 and "1 slower" in comment.splitlines()[0]
    assert "| sum tuned i32 2,000 |" in comment


@pytest.mark.parametrize("columns", [80, 120])
def test_the_table_fits_the_terminal(gpubench, columns):
    def side(times, host):
        return report(
            result(times, kernel="k" * 130, params={"TILE": 32}),
            result(kernel="w", status="wrong", reason="far too long " * 20),
            host=host * 70,
        )

    command = sides(gpubench, side([1, 1, 1, 9], "a"), side([2, 2, 2, 2], "b"))
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = gpubench.start(*command, "--color", "never", stdout=terminal)
    os.close(terminal)
    page = b""
    while b"idle machine." not in b" ".join(page.split()):
        page += os.read(screen, 4096)
    assert process.wait() == 0
    os.close(screen)
    assert columns - 10 < widest_line(page.decode()) <= columns and page.count(b"k") >= 130


def test_hostile_text_stays_text(gpubench):
    row = result(kernel="=" + HOSTILE)
    command = sides(gpubench, report(row), report(row, host=HOSTILE))
    page = gpubench(*command, "--json", "c.json", "--csv", "c.csv", "--markdown", "c.md").stdout
    markdown, table = ((gpubench.folder / name).read_text() for name in ("c.md", "c.csv"))
    assert "\x1b" not in page + markdown + table
    assert "<script>" not in markdown and "|=cmd" not in markdown.replace("\\|", "")
    assert next(csv.DictReader(io.StringIO(table)))["kernel"].startswith("'=")
    assert gpubench.load("c.json")["cases"][0]["side"] == HOSTILE


def test_an_output_never_replaces_an_input(gpubench):
    assert "would replace" in gpubench(*sides(gpubench, [result()], [result()]), "--json", "b.json", code=2).stderr


def test_a_case_that_some_files_of_a_folder_skipped_is_listed(gpubench):
    gpubench.save("a.json", report(result()))
    gpubench.save("new/1.json", report(result()))
    gpubench.save("new/2.json", report(result(status="skipped", reason="no driver")))
    page = unwrapped(gpubench("compare", "a.json", "new", *GATE).stdout)
    assert "Skipped in some files of new, and judged by the rest (sum tuned i32 2^20): no driver." in page


def test_the_tally_says_how_many_changes_are_the_cpus(gpubench):
    for name, seconds in [("a.json", 1), ("b.json", 2)]:
        gpubench.save(name, report(result(seconds), result(seconds, device=None)))
    assert "2 slower (1 on the CPU)" in unwrapped(gpubench("compare", "a.json", "b.json").stdout)
