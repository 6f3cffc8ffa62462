"""The --html page's words, charts and escaping, read without a browser."""
import math
import re

import pytest

from conftest import NO_GPU
from html_pages import HOSTILE, Page, block_sweep, hostile_report, report, result, size_sweep, user_result


@pytest.fixture
def show(gpubench):
    def render(*reports):
        files = [gpubench.save(f"{i}.json", document) for i, document in enumerate(reports)]
        return Page(gpubench("show", *files, "--html", "-").stdout)

    return render


def test_a_run_without_a_gpu_gets_charts_and_its_command(gpubench):
    words = ["sum", "-n", "1000,4000", "-i", "3", "--label", "my box", "--html", "page.html"]
    gpubench(*words, env=NO_GPU)
    page = Page((gpubench.folder / "page.html").read_text(encoding="utf-8"))
    assert page.findings[0].startswith("Skipped")
    assert sorted(page.chart("sum i32: throughput").legend) == ["cpu-scalar", "cpu-simd"]
    assert page.texts("pre") == ["gpubench sum -n 1000,4000 -i 3 --label 'my box' --html page.html"]
    assert len(page.rows) == 10


def test_the_page_loads_nothing_and_runs_nothing(show):
    page = show(report(size_sweep()), report(block_sweep()))
    assert not page.all("script", "link", "img", "iframe", "object", "use")
    assert not re.search(r"url\(|@import|https?:| src=", page.source)
    assert [a.attributes["href"] for a in page.all("a")] == ["#" + a.attributes["id"] for a in page.all("article")]


def test_the_table_is_the_one_markdown_has(gpubench, show):
    page = show(report([result("tuned", 1e-4), result("cub", 2e-4), result("textbook", status="wrong")]))
    lines = [line for line in gpubench("show", "0.json", "--markdown", "-").stdout.splitlines() if line.startswith("|")]
    assert page.rows == [[cell.strip(" *") for cell in line[1:-1].split("|")] for line in lines[2:]]


def test_a_sweeps_bars_are_boxes_in_proportion(show):
    page = show(report([result("tuned", 1e-4, block=32), result("tuned", 4e-4, block=64)]))
    assert [bar.attributes["style"] for bar in page.classed("meter")] == ["width:128px", "width:32px"]


@pytest.mark.parametrize(
    "results, sections",
    [
        ([result(samples=[1e-4])], []),
        ([result()], ["Spread of the samples"]),
        (size_sweep(), ["Against size", "Side by side", "Spread of the samples"]),
        (block_sweep(), ["Against launch shape", "Spread of the samples"]),
        (block_sweep(grids=[1, 2]), ["Against launch shape", "Block and grid together", "Spread of the samples"]),
        ([result(status="wrong"), result("cub", status="skipped")], []),
    ],
)
def test_a_chart_appears_only_where_the_data_holds_it(show, results, sections):
    assert show(report(results)).texts("h3") == sections + ["Machine", "To measure it again", "Every case"]


def test_wrong_answers_lead_and_have_no_bar(show):
    page = show(
        report([result("cub"), result("textbook", 4e-4), result(status="wrong", reason="off by one")], complete=False)
    )
    assert page.findings[0] == "Wrong (sum tuned i32 2^26): off by one."
    assert "did not finish" in page.findings[1]
    ladder = page.chart("sum i32 2^26")
    assert "wrong" in ladder.texts("text") and len(ladder.classed("bar")) == 2


def test_a_wrong_answer_in_a_later_report_leads_the_page(show):
    page = show(report([result()], label="good"), report([result(status="wrong", reason="NaN")], label="bad"))
    assert page.findings[0] == "bad: Wrong (sum tuned i32 2^26): NaN."


@pytest.mark.parametrize(
    "cub_s, words",
    [
        (
            2e-4,
            "tuned is fastest, at 100.0 µs (2,684 GB/s, 89% of peak bandwidth); cub takes 2.00× as long and "
            "cpu-simd 50.0×.",
        ),
        (
            1.002e-4,
            "tuned takes 100.0 µs (2,684 GB/s, 89% of peak bandwidth); cub is level with it; cpu-simd takes 50.0× "
            "as long.",
        ),
    ],
)
def test_the_headline_names_a_winner_only_where_there_is_one(show, cub_s, words):
    page = show(report([result("cpu-simd", 5e-3), result("cub", cub_s), result("tuned", 1e-4)]))
    assert page.findings[0] == "sum i32 2^26: " + words


def test_copies_are_a_race_of_their_own(show):
    page = show(report([result(), result("tuned", 1e-2, memory="pinned"), result("cpu-simd", 5e-3)]))
    assert "kernel only: tuned is fastest" in page.findings[0]
    assert "with copies: cpu-simd is fastest" in page.findings[1]
    assert {"CPU", "GPU, kernel only", "GPU with copies, pinned memory"} < set(page.chart("sum i32 2^26").texts("text"))


def test_a_doubtful_break_even_keeps_its_question_mark_out_of_the_exponent(gpubench):
    rows = [{**row, "notes": ["cpu-busy"]} if row["variant"].startswith("cpu") else row for row in size_sweep()]
    page = gpubench("show", gpubench.save("busy.json", report(rows)), "--html", "-").stdout
    assert ">14</tspan><tspan dy='4'>?</tspan>" in page


def test_the_rules_stand_at_the_peak_the_l2_size_and_break_even(show):
    chart = show(report(size_sweep())).chart("sum i32: throughput")
    labels = {"peak 3,000 GB/s", "L2 16 MiB", "without copies, GPU wins from 214", "throughput (GB/s)"}
    assert labels < set(chart.texts("text"))
    even, l2, peak = ([float(n) for n in re.split("[ ,]", rule.attributes["points"])] for rule in chart.classed("rule"))
    assert even[0] == chart.marker("sum tuned i32 2^14:")[0]
    assert l2[0] == chart.marker("sum tuned i32 2^22:")[0]
    one_gb_y, top_y = chart.marker("sum cpu-simd i32 2^10:")[1], chart.marker("sum tuned i32 2^26:")[1]
    top_gb = 4 * 2**26 / (1e-5 + 2**26 * 2e-12) / 1e9
    assert (one_gb_y - peak[1]) / (one_gb_y - top_y) == pytest.approx(math.log(3000 / 4) / math.log(top_gb / 4), 0.01)


def test_the_marked_launch_is_the_one_that_won_the_final(show):
    results = block_sweep(grids=[1, 2])
    for entry in results:
        if entry["block"] in (128, 256) and entry["blocks_per_sm"] == 2:
            entry["finalist_samples_s"] = [5e-5 if entry["block"] == 128 else 6e-5] * 3
    page = show(report(results))
    assert "best: 128" in page.chart("sum i32 2^26: time against block").texts("text")
    heat = page.chart("sum tuned i32 2^26")
    cell = next(c for c in heat.classed("cell") if "block 128 grid 2/SM" in c.text)
    assert [[box.attributes[k] for k in "xy"] for box in heat.classed("best")] == [[cell.attributes[k] for k in "xy"]]


def test_pi_error_falls_and_an_exact_estimate_is_owned_up_to(show):
    errors = {1: 1e-1, 100: 1e-5, 10000: 1e-9, 10**9: 0}
    chart = show(
        report(
            [
                result(kernel="pi", type="f64", size=steps, bytes=None, value=math.pi + error)
                for steps, error in errors.items()
            ]
        )
    ).chart("pi f64: error")
    first, second, third = (chart.marker(f"pi tuned f64 {steps}:")[1] for steps in ("1", "100", "10,000"))
    assert second - first == pytest.approx(third - second, abs=0.2) and first < second
    assert "Not drawn: 1 point" in chart.text


def test_a_rival_looks_the_same_in_every_chart_and_unlike_any_other(show):
    users = [
        user_result(name, size=size, params={"TILE": tile})
        for name in ("naive", "tiled")
        for tile in ("8", "16")
        for size in (1024, 4096)
    ]
    page = show(report(size_sweep()), report(size_sweep()[::-1]), report(users), report(users[::-1]))
    looks = {
        (key.text, key.all("path")[0].attributes["class"], key.all("path")[0].attributes["d"])
        for legend in page.classed("legend")
        for key in legend.all("li")
    }
    assert sorted(name for name, *_ in looks) == [
        "cpu-simd",
        "naive TILE=16",
        "naive TILE=8",
        "tiled TILE=16",
        "tiled TILE=8",
        "tuned",
    ]
    assert len({(color, shape) for _, color, shape in looks}) == len(looks)


def test_a_variants_look_and_row_do_not_depend_on_its_name_or_speed(show):
    def bars(names, times):
        chart = show(report([result(name, time) for name, time in zip(names, times)])).chart("sum i32 2^26")
        assert [text for text in chart.texts("text") if text in names] == names
        return [bar.attributes["class"] for bar in chart.classed("bar")]

    usual = bars(["textbook", "tuned", "cub"], [3e-4, 1e-4, 2e-4])
    assert usual == ["bar c1", "bar c0", "bar c2"]
    assert bars(["naive", "packed", "library"], [1e-4, 3e-4, 2e-4]) == usual


@pytest.mark.parametrize("seconds", [0, 5e-324])
def test_vanishing_times_draw_nothing_out_of_bounds(show, seconds):
    results = size_sweep() + block_sweep(grids=[1, 2])
    for entry in results[::3]:
        entry["runs"] = [{"samples_s": [seconds] * 3}]
    page = show(report(results))
    assert "Not drawn" in page.chart("sum i32: time").text
    for shape in page.all("path", "rect", "polyline", "circle", "text"):
        assert not re.search(r"nan|inf|\d{5}", " ".join(shape.attributes.values()))


def test_what_is_left_out_is_counted(show):
    page = show(
        report(
            [user_result(f"k{i}", 1 / (i + 1), size=size) for i in range(30) for size in (1, 2, 3)]
            + [result(size=size, block=block) for size in range(1, 21) for block in (32, 64)]
        )
    )
    for words in ("The first 8 of 30 lines", "The first 24 of 30 rows", "first 12 of 20 charts", "40 noisiest of 130"):
        assert words in page.text
    assert page.chart("Your kernels: time").legend == [f"k{i}" for i in range(29, 21, -1)]
    assert len(page.rows) == 130


def test_the_parts_of_a_long_chart_share_one_scale(show):
    page = show(
        report(
            [result(size=size) for size in range(1, 20)]
            + [result(size=size, samples=[1, 2, 9]) for size in range(10**9, 10**9 + 11)]
        )
    )
    assert (
        len(
            {
                marker.place[0]
                for part in (1, 2)
                for marker in page.chart(f"sum tuned i32: samples ({part} of 2)").classed("marker")
            }
        )
        == 1
    )


def test_hostile_text_stays_text(show):
    page = show(hostile_report(), hostile_report())
    assert not page.all("script", "img") and "\x1b" not in page.source
    assert not [name for node in page.all() for name in node.attributes if name.startswith("on")]
    shown = HOSTILE.replace("\x1b", "\ufffd")
    for tag in ("h2", "h4", "pre", "td", "figcaption", "title", "li"):
        assert any(shown.split("'")[0] in text for text in page.texts(tag)), tag
    assert any(shown in svg.attributes.get("aria-label", "") for svg in page.all("svg"))


def test_bad_utf8_is_replaced(gpubench):
    done = gpubench("sum", "-n", "8", "-i", "2", "--variant", "cpu", "--label", b"a\xff\xc3<b>", "--html", "-")
    assert re.search("a\ufffd+<b>", Page(done.stdout).text)


def test_compare_draws_each_ratio_on_its_side_of_one(gpubench):
    gpubench.save("a.json", report([result(), result("cub"), result("textbook")], label="old"))
    gpubench.save("b.json", report([result("tuned", 2e-4), result("cub", 5e-5), result("textbook")], label=HOSTILE))
    page = Page(gpubench("compare", "a.json", "b.json", "--html", "-").stdout)
    chart = page.all("figure")[0]
    slower, faster, same = (marker.place[0] for marker in chart.classed("marker"))
    assert slower - same == pytest.approx(same - faster, abs=0.2) and slower > same
    assert chart.classed("rule")[0].attributes["points"].startswith(f"{same},")
    assert page.texts("pre") == ["gpubench sum"] * 2
    assert not page.all("script", "img")


@pytest.mark.parametrize("hosts", [5, 60])
def test_fleet_singles_out_the_slow_gpu(gpubench, hosts):
    for i in range(hosts):
        gpubench.save(f"fleet/{i}.json", report([result("tuned", 2e-4 if i == 3 else 1e-4)], label=f"node-{i}"))
    page = Page(gpubench("fleet", "fleet", "--html", "-", code=1).stdout)
    assert page.findings[1].startswith("node-3 GPU 0") and ": slow" in page.findings[1]
    assert {"node-3 GPU 0"} < set(page.all("figure")[0].texts("text"))
    markers = page.all("figure")[0].all("svg")[-1].classed("marker")
    assert len(markers) == hosts and sum("bad" in marker.attributes["class"] for marker in markers) == 1


def test_the_l2_line_counts_an_inout_array_once(gpubench):
    def line(traffic):
        rows = [result(size=n, variant="user", bytes=traffic * n, working_set_bytes=4 * n) for n in (2**10, 2**30)]
        gpubench.save("x.json", report(rows))
        return re.findall(r"x='([0-9.]+)'[^>]*>L2 16 MiB", gpubench("show", "x.json", "--html", "-").stdout)[-1]

    assert line(4) == line(8)
