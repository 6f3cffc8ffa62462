"""What the terminal's tables and footer make of saved results."""
from conftest import unwrapped
from reports import report, result


def shown(gpubench, *results, **fields):
    return gpubench("show", gpubench.save("x.json", report(*results, **fields))).stdout


def test_the_suites_bandwidth_is_memorys_and_not_the_caches(gpubench):
    cached = result(1e-3, size=2**24, device=None, notes=["cache-resident"])
    streamed = result(16e-3, size=2**27, device=None)
    suite = {"settings": {"suite": "1"}}
    assert "bandwidth 33.6 GB/s sum cpu-simd i32 2^27" in unwrapped(shown(gpubench, cached, streamed, **suite))
    assert "bandwidth 67.1 GB/s sum cpu-simd i32 2^24 [c]" in unwrapped(shown(gpubench, cached, **suite))


def test_bars_are_logarithmic_where_speeds_lie_far_apart(gpubench):
    def bars(*sizes):
        page = shown(gpubench, *(result(size=size) for size in sizes))
        return "log speed" in page, [line.count("█") for line in page.splitlines() if " ok" in line]

    assert bars(1000, 2000, 4000) == (False, [4, 8, 16])
    assert bars(10, 1000, 100_000) == (True, [0, 8, 16])


def test_there_is_no_speed_up_where_each_row_is_its_own_baseline(gpubench):
    sweep = [result(tile * 1e-3, device=None, params={"TILE": str(tile)}) for tile in (1, 2)]
    assert "speed-up" not in shown(gpubench, *sweep)
    assert "speed-up" in shown(gpubench, *sweep, result(params={"TILE": "1"}))


def test_the_advice_on_noise_fits_where_it_was_measured(gpubench):
    noisy = result(notes=["noisy"])
    assert "--iterations" in shown(gpubench, noisy)
    assert "Raise --runs" in shown(gpubench, noisy, settings={"runs": 3})


def test_an_unchecked_case_gives_its_reason(gpubench):
    page = shown(gpubench, {**result(variant="user"), "status": "unchecked", "reason": "nothing changed"})
    assert "Unchecked (sum i32 2^20): nothing changed." in page and "--reference" not in page
