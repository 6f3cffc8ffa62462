"""How fast the kernels are. Every ratio is of two medians from one process."""
from collections.abc import Iterator

from measuring import KERNELS, MICROSECOND, Bench, Figure, Outcome, Result, at_least, size_text

PI_STEPS = 1_070_596_096


def speed(bench: Bench) -> Iterator[Figure]:
    """tuned against the fastest of CUB's modes"""
    total = bench.against_cub("sum")
    for kind in ["i32", "f32", "f64"]:
        leads = [total.lead(type=kind, size=1 << power) for power in range(13, 21)]
        yield Figure(
            f"sum {kind}, 2^13 to 2^20", f"{min(leads):.2f}× to {max(leads):.2f}×", "≥ 1.15×", min(leads) >= 1.15
        )
        for power, least in [(24, 1.08 if kind == "f64" else 1.1), (28, 1.01)]:
            yield at_least(f"sum {kind} 2^{power}", total.lead(type=kind, size=1 << power), least)
    for kernel, kinds, targets in [
        ("square", ["f32", "f64"], {24: 1.02, 28: 1.01}),
        ("add", ["f32", "f64"], {24: 1.02, 28: 1.003}),
        ("square-sum", ["f32"], {20: 1.43, 28: 1.43}),
    ]:
        for kind in kinds:
            for power, least in targets.items():
                lead = bench.against_cub(kernel).lead(type=kind, size=1 << power)
                yield at_least(f"{kernel} {kind} 2^{power}", lead, least)
    for kind, least, aim in [("f32", 3.5, "4.2×"), ("f64", 2.7, "3.2×")]:
        yield at_least(
            f"pi {kind}, default steps", bench.against_cub("pi").lead(type=kind, size=PI_STEPS), least, aim, digits=2
        )
    yield from _never_behind(bench)


def _never_behind(bench: Bench) -> Iterator[Figure]:
    behind, ahead, count = [], 0, 0
    for kernel in KERNELS:
        outcome = bench.against_cub(kernel)
        for ours in (result for result in outcome.results if result["variant"] == "tuned"):
            theirs = ours["median_s"] * outcome.lead(type=ours["type"], size=ours["size"])
            count += 1
            ahead += ours["median_s"] < theirs
            if ours["median_s"] - theirs > max(0.01 * theirs, 0.3 * MICROSECOND):
                behind.append(f"{kernel} {ours['type']} {size_text(ours['size'])} {theirs / ours['median_s']:.3f}×")
    yield Figure(
        "cases behind by over 1% and 0.3 µs, 2^10 to 2^30", "; ".join(behind) or f"0 of {count}", "0", not behind
    )
    yield Figure("cases ahead", f"{ahead} of {count}", "≥ 288", ahead >= 288, "all")


def bandwidth(bench: Bench) -> Iterator[Figure]:
    """tuned's share of peak bandwidth"""
    # The least share in percent on an H100 and on an H200, and the aim.
    for kernel, power, least, aim in [
        ("square", 28, (88, 85), ""),
        ("square-sum", 28, (84, 90.5), "square's"),
        ("add", 28, (88, 85), ""),
        ("sum", 28, (88, 85), "97%"),
        ("sum", 30, (96.8, 96.2), "97%"),
    ]:
        outcome = bench.against_cub(kernel)
        target = least["H200" in outcome.report["machine"]["gpus"][0]["name"]]
        for result in outcome.matching(variant="tuned", size=1 << power):
            yield at_least(f"{kernel} {result['type']} 2^{power}", 100 * result["peak_fraction"], target, aim, "%", 1)
    square = bench.against_cub("square").one(variant="tuned", type="f64", size=1 << 28)
    copy = bench.run("ceilings --variant memory-copy").one()
    yield at_least("square f64 2^28, against memory-copy", square["bytes_per_s"] / copy["bytes_per_s"], 0.995)


def fairness(bench: Bench) -> Iterator[Figure]:
    """tuned against other rivals"""
    tiles = bench.rival("sum --size 2^28,2^30 --variant tuned,large-tiles,large-tiles-unguarded -i 100")
    for power, least in [(28, 1.0), (30, 1.002)]:
        yield at_least(f"sum i32 2^{power}, against the fastest published design", tiles.lead(size=1 << power), least)
    copies = bench.rival("square --size 2^28 --variant tuned,memcpy")
    yield at_least("square f64 2^28, against cudaMemcpyAsync", copies.gain("memcpy"), 1)
    one_pass = bench.rival("square-sum --size 2^20,2^28 --variant tuned,cub-one-pass")
    for power in [20, 28]:
        gain = one_pass.gain("cub-one-pass", size=1 << power)
        yield Figure(f"square-sum f32 2^{power}, against CUB bent into one pass", f"{gain:.2f}×")
    steps = bench.rival("pi --type all --variant tuned,cub,cub-f32-total,ieee-each-step,approximate-each-step")
    narrow = steps.gain("cub-f32-total", type="f32")
    yield at_least("pi f32, against CUB with an f32 total", narrow, 3.5, "4.2×", digits=2)
    for kind in ["f32", "f64"]:
        for cause, over, of in [
            ("gain from batches, with IEEE division", "cub", "ieee-each-step"),
            ("then from the approximate reciprocal", "ieee-each-step", "approximate-each-step"),
            ("then from sharing it", "approximate-each-step", "tuned"),
        ]:
            yield Figure(f"pi {kind}: {cause}", f"{steps.gain(over, of, type=kind):.2f}×")


def _loss(sweep: Outcome, default: Result) -> tuple[float, float]:
    """The default shape's time in this sweep, and the best shape's."""
    rivals = [result for result in sweep.results if result["size"] == default["size"]]
    shape = [default["launch"]["block"], default["launch"]["grid"]]
    ours = min(
        result["median_s"] for result in rivals if [result["launch"]["block"], result["launch"]["grid"]] == shape
    )
    return ours, min(result["median_s"] for result in rivals)


def shapes(bench: Bench) -> Iterator[Figure]:
    """the default launch against the best of a sweep"""
    for kernel in KERNELS:
        measured = bench.against_cub(kernel)
        sms = measured.report["machine"]["gpus"][0]["sms"]
        losses = []
        for sizes in [[1 << 13, 1 << 20], [1 << 24, 1 << 28]]:
            defaults = [measured.one(variant="tuned", type=measured.results[0]["type"], size=size) for size in sizes]
            grids = [sms * each for each in [1, 2, 3, 4, 8, 16, 64]] + [result["launch"]["grid"] for result in defaults]
            common = f"{kernel} --variant tuned --size {','.join(map(str, sizes))} --max-time 0.01"
            for axes in ["--block 32:1024:32", f"--block 64:1024:x2,384,768,896 --grid {','.join(map(str, grids))}"]:
                sweep = bench.run(f"{common} {axes}")
                losses += [(*_loss(sweep, default), default["size"]) for default in defaults]
        ours, best, size = max(losses, key=lambda loss: (loss[0] - loss[1]) / max(0.02 * loss[1], 0.3 * MICROSECOND))
        lost = f"{100 * (ours / best - 1):.1f}% ({(ours - best) / MICROSECOND:.2f} µs) at {size_text(size)}"
        yield Figure(
            f"{kernel}: the worst loss at 2^13, 2^20, 2^24, 2^28",
            lost,
            "≤ 2% or 0.3 µs",
            ours - best <= max(0.02 * best, 0.3 * MICROSECOND),
        )


def host(bench: Bench) -> Iterator[Figure]:
    """data in host memory"""
    copies = bench.rival("square --size 2^27 --variant textbook,tuned,link --memory pinned,pageable --max-time 0.5")
    link = copies.one(variant="link")["bytes_per_s"]
    yield Figure("the link: two plain copies of 1 GiB, one each way at once", f"{link / 1e9:.1f} GB/s")
    yield at_least("square f64 2^27 pinned, against the link", copies.gain("link", memory="pinned"), 0.95, digits=2)
    yield Figure("square f64 2^27 pinned, against textbook", f"{copies.gain('textbook', memory='pinned'):.2f}×")
    yield at_least(
        "square f64 2^27 pageable, against textbook", copies.gain("textbook", memory="pageable"), 3, "5×", digits=2
    )
    for memory in ["pinned", "pageable"]:
        rate = copies.one(variant="tuned", memory=memory)["bytes_per_s"]
        yield Figure(f"square f64 2^27 {memory}, both directions together", f"{rate / 1e9:.1f} GB/s")
