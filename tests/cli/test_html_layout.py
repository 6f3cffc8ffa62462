"""The --html page as headless Chromium lays it out, on a phone and on a desktop."""
import html
import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT
from html_pages import block_sweep, hostile_report, report, result, size_sweep

BROWSER = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]

pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not on the PATH")


def layout_faults(folder, page):
    script = Path(__file__).with_name("html_layout.js").read_text(encoding="utf-8")
    probe = folder / "probe.html"
    probe.write_text(
        f'<!DOCTYPE html><meta charset="utf-8"><script>{script}</script>'
        f'<iframe style="width: 375px" srcdoc="{html.escape(page)}"></iframe>',
        encoding="utf-8",
    )
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    dom = subprocess.run(
        [BROWSER, *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", "--dump-dom", probe.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=200,
        check=True,
    ).stdout
    found = json.loads(html.unescape(re.search(r"<body><pre>(.*)</pre>", dom, re.S).group(1)))
    assert found["labels"] == page.count("<text ") > 0
    return found["faults"]


def five_thousand():
    results = size_sweep(range(1000, 10**8, 10**5)) + block_sweep(range(1, 1001, 10), range(1, 31))
    assert len(results) == 5000
    return [report(results)]


def awkward():
    copies = [
        result(variant, 1e-4 * cost, memory=memory)
        for variant in ("textbook", "tuned", "cub")
        for memory, cost in (("device", 1), ("pinned", 60), ("managed", 900))
    ]
    zeros = [result(size=size, samples=[0, 0, 1e-6]) for size in (1, 2, 2**60)]
    return [hostile_report(), report(size_sweep() + block_sweep(grids=[1, 4, 16])), report(copies), report(zeros)]


@pytest.mark.parametrize(
    "reports",
    [lambda: [report([result()])], five_thousand, awkward],
    ids=["one case", "5,000 cases", "awkward names and times"],
)
def test_no_label_collides_and_nothing_overflows(gpubench, reports):
    files = [gpubench.save(f"{i}.json", document) for i, document in enumerate(reports())]
    assert layout_faults(gpubench.folder, gpubench("show", *files, "--html", "-").stdout) == []


def test_nor_in_a_comparison(gpubench):
    for name, growth in (("before", 0), ("after " * 40, 0.01)):
        results = [result("tuned", 1e-4 * (1 + growth * (size - 40)), size=size) for size in range(1, 201)]
        gpubench.save(name[0] + ".json", report(results, label=name))
    assert layout_faults(gpubench.folder, gpubench("compare", "b.json", "a.json", "--html", "-").stdout) == []


def test_nor_in_a_fleet(gpubench):
    for i in range(200):
        results = [result("tuned", 2e-4 if 90 < i < 100 else 1e-4 + i * 1e-8)]
        gpubench.save(f"fleet/{i}.json", report(results, label=f"rack-{i:03}.a-long-cluster-name.example.org"))
    assert layout_faults(gpubench.folder, gpubench("fleet", "fleet", "--html", "-", code=1).stdout) == []


def test_the_probe_sees_each_kind_of_fault(tmp_path):
    page = (
        "<figure><svg width='2000' height='50'><text y='20'>one</text><text y='22'>two</text>"
        "<text y='90'>three</text></svg></figure>"
    )
    assert {
        'at 375 px, "two" meets "one"',
        'at 375 px, "three" leaves its chart',
        "at 1100 px, the page scrolls sideways",
    } < set(layout_faults(tmp_path, page))


def test_the_screenshot_script_makes_a_picture_of_the_size_asked_for(gpubench):
    gpubench("show", gpubench.save("0.json", report([result()])), "--html", "a #1.html")
    subprocess.run(
        [ROOT / "scripts" / "screenshot", "a #1.html", "a.png", "600x400", "dark"],
        cwd=gpubench.folder,
        timeout=200,
        check=True,
    )
    assert struct.unpack(">II", (gpubench.folder / "a.png").read_bytes()[16:24]) == (1200, 800)
