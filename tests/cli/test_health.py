"""The verdict on a card, and fleet's fault `degraded`. Every file here is an edited copy of a real one."""
import json

import pytest

from conftest import DATA, ROOT, unwrapped

LOW_CLOCK = {"sm_clock_hz": 1.1e9}
POOR_LINK = {"pcie_generation": 3, "pcie_width": 4}
LOWERED = {"power_limit_watts": 350, "default_power_limit_watts": 700}
T4 = {"name": "Tesla T4", "compute_capability": "7.5", "power_limit_watts": 70, "sm_clock_hz": 585e6}
RTX = {"name": "NVIDIA GeForce RTX 4090", "compute_capability": "8.9", "max_sm_clock_hz": 3.1e9}


def edited(gpu=None, slower=None, notes=(), host="node", name="h100/suite"):
    """A real report's GPU cases, less any ceilings. `slower` maps a kind of memory to a factor on its cases' times."""
    report = json.loads((ROOT / "results" / f"{name}.json").read_text(encoding="utf-8"))
    report["label"] = f"{name}, edited"
    report["results"] = [row for row in report["results"] if row["device"] == 0 and row["kernel"] != "ceilings"]
    report["settings"]["suite"] = report["settings"]["suite"] and "1"
    report["machine"]["host"] = host
    report["machine"]["gpus"][0].update({"uuid": f"GPU-{host}", "default_power_limit_watts": None, **(gpu or {})})
    for row in report["results"]:
        row["notes"] += notes
        row["runs"] = [{"samples_s": [row["median_s"] * (slower or {}).get(row["memory"], 1)] * 3}] * 4
    return report


def with_ceilings(gpu=None, slower=None, host="node"):
    """A suite of version 2, from two real reports of H200s. `slower` maps a ceiling to a factor on its time."""
    report = edited(gpu, host=host, name="h200/suite")
    report["settings"]["suite"] = "2"
    for row in json.loads((DATA / "ceilings-h200.json").read_text(encoding="utf-8"))["results"]:
        seconds = row["median_s"] * (slower or {}).get(row["variant"], 1)
        report["results"].append({**row, "runs": [{"samples_s": [seconds] * 3}] * 4})
    return report


def health(gpubench, *reports):
    names = [gpubench.save(f"{number}.json", report) for number, report in enumerate(reports)]
    return [report["health"][0] for report in gpubench.json("show", *names)]


def fleet(gpubench, *reports, code):
    for report in reports:
        gpubench.save(f"nodes/{report['machine']['host']}.json", report)
    found = gpubench.json("fleet", "nodes", code=code)
    return [(fault["kind"], fault["host"], fault["detail"]) for fault in found["faults"]], found["remarks"]


def test_the_real_cards_are_normal(gpubench):
    for card in ["h100", "h200"]:
        assert gpubench("show", ROOT / "results" / card / "suite.json").stdout.endswith("\nThis card is normal.\n")
    assert not any(report["health"][0]["causes"] for report in gpubench.json("show", ROOT / "results" / "h200"))


def test_each_fault_is_named_from_its_evidence(gpubench):
    faulty = {
        "its link is PCIe 5 ×8, where the card and slot allow PCIe 5 ×16": edited({"pcie_width": 8}),
        "its link is PCIe 4 ×16,": edited({"pcie_generation": 4}, name="h200/suite"),
        "its link is PCIe 3 ×4,": edited({**T4, **POOR_LINK}),
        "its SM clock is 1,100 MHz under load, of 1,980 MHz": edited(LOW_CLOCK),
        "its SM clock is 345 MHz": edited({"sm_clock_hz": 345e6}, notes=["throttled"]),
        "its SM clock is 1,100 MHz": edited(LOW_CLOCK, name="h100/sum-sizes"),
        "lowered to 350 W, from 700 W": edited({**LOWERED, **LOW_CLOCK}, {"device": 2}, ["throttled"]),
        "its SM clock is 1,100": with_ceilings(LOW_CLOCK, {"f32": 1.8}),
        "heat": edited({**T4, "too_hot": True}, notes=["throttled"]),
        "another process": edited(slower={"device": 2}, notes=["gpu-busy"]),
        "its memory reaches only 47%": edited(slower={"device": 2}),
    }
    for cause, found in zip(faulty, health(gpubench, *faulty.values())):
        assert found["normal"] is False and [cause in text for text in found["causes"]] == [True], cause


def test_what_is_only_odd_is_not_accused(gpubench):
    laptop = {**RTX, "name": "NVIDIA GeForce RTX 4070 Laptop GPU", **POOR_LINK, **LOW_CLOCK, **LOWERED, "too_hot": True}
    odd = {
        "a 70 W card in half a slot": (True, edited({**T4, "pcie_width": 8}, {"device": 1.3}, ["throttled"])),
        "a desktop card": (True, edited({**RTX, "pcie_width": 8})),
        "a narrow, older slot": (True, edited({**POOR_LINK, "max_pcie_generation": 3, "max_pcie_width": 4})),
        "a slow host": (True, edited(slower={"pinned": 5})),
        "an H20": (True, edited({"name": "NVIDIA H20", "sms": 78, "power_limit_watts": 500})),
        "a clock locked for benchmarks": (True, edited({"sm_clock_hz": 1.41e9})),
        "a moment of heat": (True, edited({"too_hot": True}, notes=["throttled"])),
        "an idle process": (True, edited(notes=["gpu-busy"])),
        "a clock read under tensor load": (True, with_ceilings(LOW_CLOCK, {"bf16-sustained": 1.6})),
        "slow tensor cores and copies": (True, with_ceilings(slower={"bf16": 7, "f64": 30, "to-device": 3})),
        "a low f32 rate with no cause": (None, with_ceilings(slower={"f32": 2})),
        "a MIG slice": (None, edited({"mig": True, **LOW_CLOCK}, {"device": 7})),
        "a laptop": (None, edited(laptop, {"device": 3}, ["throttled"])),
        "an unknown card": (None, edited({"compute_capability": "13.0", **LOW_CLOCK}, {"device": 3})),
        "under a profiler": (None, edited(slower={"device": 3}, notes=["ungated"])),
        "a kernel at the power limit": (None, edited(LOW_CLOCK, notes=["throttled"], name="h200/matmul")),
        "a link that was resting": (None, edited({**RTX, "pcie_generation": 1}, name="h200/matmul")),
    }
    found = health(gpubench, *(report for _, report in odd.values()))
    assert {what: (one["normal"], one["causes"]) for what, one in zip(odd, found)} == {
        what: (normal, []) for what, (normal, _) in odd.items()
    }


def test_a_lone_degraded_card_fails_the_fleet_and_not_show(gpubench):
    ((kind, host, detail),), _ = fleet(gpubench, edited({**POOR_LINK, **LOW_CLOCK}), code=1)
    assert (kind, host) == ("degraded", "node") and "PCIe 3 ×4" in detail and "1,100 MHz" in detail
    assert "node GPU 0 (GPU-node): degraded: its link" in gpubench("fleet", "nodes", code=1).stdout
    assert unwrapped(gpubench("show", "nodes").stdout).endswith(f"This card is not normal: {detail}.")
    assert f"This card is not normal: {detail}." in gpubench("show", "nodes", "--html", "-").stdout


def test_a_link_is_the_sites_choice_only_if_all_share_it(gpubench):
    faults, (remark,) = fleet(gpubench, edited(POOR_LINK, host="a"), edited(POOR_LINK, host="b"), code=0)
    assert not faults and "site's choice" in remark and "PCIe 3 ×4" in remark
    faults, _ = fleet(gpubench, edited(host="c"), code=1)
    assert [fault[:2] for fault in faults] == [("degraded", "a"), ("degraded", "b")]


def test_a_lowered_power_limit_alone_is_a_remark(gpubench):
    faults, (remark,) = fleet(gpubench, edited(LOWERED, host="a"), edited(host="b"), code=0)
    assert not faults and "on a: its power limit is lowered" in remark


@pytest.mark.parametrize(
    "memory, causes", [("pinned", "PCIe width ×8 (peers: ×16)"), ("device", "ECC off (peers: on); gpubench build new")]
)
def test_a_cause_must_be_able_to_explain_the_slow_cases(gpubench, memory, causes):
    slow = edited({"ecc": False, "pcie_width": 8, "max_pcie_width": 8}, {memory: 1.3})
    slow["tool"]["commit"] = "new"
    ((kind, _, detail),), _ = fleet(gpubench, slow, edited(host="a"), edited(host="b"), code=1)
    assert kind == "slow" and detail.startswith(causes) and detail.count(";") == causes.count(";")


def test_a_card_that_gave_a_wrong_answer_is_not_normal(gpubench):
    report = with_ceilings()
    report["results"][-1]["status"] = "wrong"
    assert gpubench.json("show", gpubench.save("x.json", report))["health"][0]["causes"] == ["it gave wrong answers"]
    assert [fault[0] for fault in fleet(gpubench, report, code=1)[0]] == ["wrong"]


def test_only_ceilings_that_sound_cards_share_make_one_slow(gpubench):
    uneven = with_ceilings(slower={"bf16": 1.3, "bf16-sustained": 1.5, "l2-latency": 1.2}, host="b")
    older = edited(name="h200/suite", host="c")
    assert fleet(gpubench, with_ceilings(host="a"), uneven, older, code=0)[0] == []
    # The sustained ceiling's note `throttled` is no cause of this.
    assert fleet(gpubench, with_ceilings(slower={"f64": 1.3}, host="d"), code=1)[0] == [("slow", "d", None)]


def test_a_unit_that_the_model_lacks_gets_no_remark(gpubench):
    reports = [with_ceilings(host=host) for host in "ab"]
    for report in reports:
        next(row for row in report["results"] if row["variant"] == "fp8").update(status="skipped", cause="unsupported")
    assert fleet(gpubench, *reports, code=0) == ([], [])


def test_compare_takes_either_version_of_the_suite_as_the_baseline(gpubench):
    one, two = gpubench.save("1.json", edited(name="h200/suite")), gpubench.save("2.json", with_ceilings())
    for sides in [(one, two), (two, one)]:
        assert "19 not compared" in unwrapped(gpubench("compare", *sides, "--fail-slower", "5").stdout)
    gpubench.save(one, {**gpubench.load(one), "settings": {"suite": "2"}})
    assert "19 lost" in unwrapped(gpubench("compare", two, one, "--fail-slower", "5", code=1).stdout)


def test_the_suite_starts_with_the_figures_of_a_datasheet(gpubench):
    summary = unwrapped(gpubench("show", gpubench.save("x.json", with_ceilings())).stdout.split("\n\n")[1])
    for text in ["Memory bandwidth 4,702 GB/s 98% of peak", "f32 66.3 TFLOP/s 99%", "bf16, sustained 855 TFLOP/s"]:
        assert text in summary
