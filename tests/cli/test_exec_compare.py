"""gpubench compare on reports from exec: the totals, and what fails the gate."""
import pytest
from conftest import DATA, unwrapped
from fake_programs import environment, fake_cupti, record  # noqa: F401 (fixtures)

pytestmark = pytest.mark.usefixtures("environment")

RELEASED = DATA / "exec"
STEPS = "kernel('step', 100_000, count=50); kernel('clip', 10_000, count=5); "


def compared(gpubench, before, after, code, *flags, recording=("--runs", 4)):
    """compare's JSON, and its text."""
    record(gpubench, before, *recording, file="a.json")
    record(gpubench, after, *recording, file="b.json")
    words = ["compare", "a.json", "b.json", "--fail-slower", 5, *flags]
    return gpubench.json(*words, code=code), unwrapped(gpubench(*words, code=code).stdout)


def verdicts(document):
    """Those other than "same", by kernel, with the busy time's under "busy"."""
    found = [("busy", totals) for totals in document["totals"]] + [(case["kernel"], case) for case in document["cases"]]
    return {name: item["verdict"] for name, item in found if item["verdict"] != "same"}


@pytest.mark.parametrize("name, slower", [("more", ["relax"]), ("added", []), ("some", ["relax"])])
def test_released_files_are_judged_by_their_totals(gpubench, name, slower):
    words = ["compare", RELEASED / "base.json", RELEASED / f"{name}.json", "--fail-slower", 5]
    document = gpubench.json(*words, code=1)
    assert verdicts(document) == dict.fromkeys(["busy", *slower], "slower")
    (totals,), (relax,) = document["totals"], document["cases"]
    assert totals["confirmed"] and totals["busy"]["baseline_s"] == pytest.approx(2.316e-3, rel=1e-3)
    assert totals["kernels"]["ratio"] > 8 and totals["copies"]["ratio"] is None
    # The released fields are still about one launch.
    assert (relax["ratio"], relax["launch_verdict"]) == (pytest.approx(1, abs=0.01), "same")
    verdict, totals, *_ = map(unwrapped, gpubench(*words, code=1).stdout.split("\n\n"))
    assert "busy 2.316 ms" in totals and "busy time slower, 2.316 ms →" in verdict


def test_every_output_has_the_totals(gpubench):
    words = ["compare", RELEASED / "base.json", RELEASED / "more.json"]
    for flag in ["--markdown", "--html"]:
        text = gpubench(*words, flag, "-").stdout
        assert all(part in text for part in ["busy", "23.13 ms", "50 → 500"])
    assert "new_total_s" in gpubench(*words, "--csv", "-").stdout
    assert "busy time slower" in gpubench(*words, "--json", "-", "--fail-slower", 5, code=1).stderr


@pytest.mark.parametrize(
    "after, expected",
    [
        (STEPS, {}),
        (STEPS * 2, {"busy": "slower", "step": "slower", "clip": "slower"}),
        (STEPS + "\nfor _ in range(50): copy(4096, 20_000)", {"busy": "slower"}),
        (STEPS.replace("10_000", "11_000"), {"clip": "slower"}),
        (STEPS + "kernel('clip', 10_000, count=5)", {"clip": "slower"}),
        (STEPS + "kernel('clip', 10_000)", {}),  # a fifth more, but 0.2% of the program
        (STEPS + "kernel('step', 500_000, grid=(9, 1, 1))", {"busy": "slower", "step": "slower"}),
        (STEPS.replace("100_000, count=50", "200_000, count=20"), {"busy": "faster", "step": "faster"}),
    ],
)
def test_the_gate_fails_on_a_longer_total(gpubench, after, expected):
    document, _ = compared(gpubench, STEPS, after, int("slower" in expected.values()))
    assert verdicts(document) == expected


def test_a_long_list_of_new_kernels_keeps_the_one_that_took_the_time(gpubench):
    after = STEPS + "\nfor k in range(30): kernel(f'small{k}', 1000)\nkernel('culprit', 5_000_000)"
    _, text = compared(gpubench, STEPS, after, 1, recording=("--runs", 1))
    assert "Not compared case baseline new culprit" in text and "Not shown: 23 more cases" in text


def test_what_is_gone_is_named_and_fails_only_if_asked_for(gpubench):
    document, text = compared(gpubench, STEPS, "kernel('fused', 60_000, count=50)", 0)
    assert verdicts(document) == {"busy": "faster"} and "gone: step and clip." in text
    assert not any(item["regressed"] for item in document["unmatched"])
    done = gpubench("compare", "a.json", "b.json", "--fail-slower", 5, "--kernel", "clip", code=1)
    assert "1 lost; gone: clip." in unwrapped(done.stdout)


def test_naming_kernels_leaves_out_the_rest_of_the_program(gpubench):
    document, _ = compared(gpubench, STEPS, STEPS + "kernel('extra', 9_000_000)", 0, "--kernel", "step")
    assert (document["totals"], len(document["cases"])) == ([], 1)


COPIES = "kernel('k', 100_000)\nfor _ in range({}): copy({}, {} + run_number() % 4 * 100)".format


@pytest.mark.parametrize("kept", [(), ("--kernel", "k")])
@pytest.mark.parametrize("size, ns, code", [(8, 1_200_000, 0), (9, 1_200_000, 0), (8, 1_400_000, 1), (9, 1_400_000, 1)])
def test_copies_may_wander_with_or_without_a_matching_row(gpubench, kept, size, ns, code):
    recording = ("--runs", 4, *kept)
    document, text = compared(gpubench, COPIES(10, 8, 1_000_000), COPIES(10, size, ns), code, recording=recording)
    assert document["totals"][0]["regressed"] == (code == 1)
    assert ("25% or more for a copy" in text) == (code == 0)


@pytest.mark.parametrize(
    "after, expected",
    [
        (COPIES(11, 8, 1_000_000), {"busy": "slower", "copy host to device": "slower"}),
        (COPIES(10, 8, 1_100_000) + "\nkernel('new', 800_000)", {"busy": "slower"}),
    ],
)
def test_the_wander_of_copies_does_not_hide_more_work(gpubench, after, expected):
    assert verdicts(compared(gpubench, COPIES(10, 8, 1_000_000), after, 1)[0]) == expected


ONE_RUN = "kernel('k', {}, count={})\nfor _ in range({}): copy({}, {})".format


@pytest.mark.parametrize(
    "after, expected",
    [
        (ONE_RUN(2000, 5, 4, 8, 1_200_000), {}),
        (ONE_RUN(2000, 5, 4, 8, 1_500_000), {"busy": "inconclusive", "copy host to device": "inconclusive"}),
        (ONE_RUN(2000, 5, 4, 9, 1_500_000), {"busy": "inconclusive", "copy host to device": "inconclusive"}),
        (ONE_RUN(2000, 5, 4, 8, 670_000), {"busy": "inconclusive", "copy host to device": "inconclusive"}),
        (ONE_RUN(2250, 5, 4, 8, 1_000_000), {"k": "inconclusive"}),
        (ONE_RUN(2000, 5, 4, 8, 2_000_000), {"busy": "slower", "copy host to device": "slower"}),
        (ONE_RUN(2000, 5, 5, 8, 1_500_000), {"busy": "slower", "copy host to device": "slower"}),
        (ONE_RUN(2400, 5, 4, 8, 1_000_000), {"k": "slower"}),
        (ONE_RUN(2250, 500, 4, 8, 1_000_000), {"busy": "slower", "k": "slower"}),
    ],
)
def test_one_run_cannot_tell_a_slightly_longer_launch_from_noise(gpubench, after, expected):
    before = ONE_RUN(2000, 5, 4, 8, 1_000_000)
    document, text = compared(gpubench, before, after, int("slower" in expected.values()), recording=("--runs", 1))
    assert verdicts(document) == expected
    assert ("can vary that much. Measure both with --runs 5" in text) == ("inconclusive" in expected.values())


def test_busy_time_that_varies_between_runs_is_not_called_slower(gpubench):
    overlapping = "kernel('a', 1_000_000, at=1); kernel('b', 1_000_000, at={} + run_number() % 4 * 200_000)".format
    document, text = compared(gpubench, overlapping(1), overlapping(150_000), 0)
    assert verdicts(document) == {"busy": "inconclusive"} and "runs overlap" in text


def test_a_kernel_whose_shapes_changed_is_one_row(gpubench):
    before = "kernel('k', 9000); kernel('j', 5000); kernel('j', 4000, shared=8)"
    after = "kernel('k', 6000, grid=(8, 1, 1), block=(128, 1, 1)); kernel('j', 4500, count=2)"
    document, text = compared(gpubench, before, after, 0)
    k = next(case for case in document["cases"] if case["kernel"] == "k")
    assert (k["verdict"], k["block"], k["new_case"]["block"], document["unmatched"]) == ("faster", 256, 128, [])
    assert "k 4×256 → 8×128 1 9.000 µs 6.000 µs" in text and "j 2 shapes → 4×256 2 9.000 µs 9.000 µs" in text


def test_shapes_that_differ_in_every_run_add_up_run_by_run(gpubench):
    varying = "kernel('k', {}, grid=(run_number(), 1, 1))".format
    document, _ = compared(gpubench, varying(100_000), varying(120_000), 1)
    (case,) = document["cases"]
    assert (case["baseline_total_s"], case["new_total_s"], case["verdict"]) == (1e-4, 1.2e-4, "slower")


def test_in_a_folder_the_same_program_is_more_runs_and_others_add_up(gpubench):
    for side, count in [("a", 10), ("b", 20)]:
        (gpubench.folder / side).mkdir()
        for name in "xyz":
            for half in "12":
                body = f"kernel('{name}', 100_000, count={count if name == 'x' else 10})"
                record(gpubench, body, "--runs", 2, file=f"{side}/{name}{half}.json")
    document = gpubench.json("compare", "a", "b", "--fail-slower", 5, code=1)
    assert verdicts(document) == {"busy": "slower", "x": "slower"} and document["totals"][0]["confirmed"]
    assert document["totals"][0]["busy"] == pytest.approx({"baseline_s": 3e-3, "new_s": 4e-3, "ratio": 4 / 3})
