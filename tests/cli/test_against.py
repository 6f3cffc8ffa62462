"""run NEW --against OLD, on CPU calls, which need no GPU."""
import shutil

import pytest
from conftest import NO_GPU, unwrapped

LINES = """
// gpubench: --size 1000
// gpubench: --data const Number x[n]
// gpubench: --data Number y[n]
// gpubench: --cpu scale(x, y, n)
"""
CODE = """
#include <unistd.h>
using Number = {number};
void scale(const Number* x, Number* y, int n) {{
  for (int i = 0; i < n; ++i) y[i] = {value};
  {more}
}}
"""
AGAINST = ["run", "new.cu", "--against", "old.cu", "-i", "15"]

pytestmark = pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is not on the PATH")


def write(gpubench, name, value="2 * x[i]", more="", number="float"):
    lines = LINES if name == "new.cu" else "// gpubench: --size 7\n"
    (gpubench.folder / name).write_text(lines + CODE.format(value=value, more=more, number=number), encoding="utf-8")


def test_a_slower_version_fails_the_gate_under_the_new_files_name_and_lines(gpubench):
    write(gpubench, "old.cu")
    write(gpubench, "new.cu", "x[i] + x[i]", "usleep(2000);")
    outputs = ["--json", "out.json", "--csv", "out.csv", "--html", "out.html", "--markdown", "out.md"]
    page = gpubench(*AGAINST, "--fail-slower", "50", *outputs, env=NO_GPU, code=1).stdout
    assert "95% interval" in page and "new.cu against old.cu, at a threshold of 50%: 1 slower" in unwrapped(page)
    (case,) = gpubench.load("out.json")["cases"]
    assert (case["kernel"], case["size"], case["new_status"], case["rounds"]) == ("new", 1000, "ok", 8)
    assert case["confirmed"] and 1 < case["ratio_low"] <= case["ratio"] <= case["ratio_high"]
    assert gpubench.json(*AGAINST, env=NO_GPU)["regressed"]
    assert "old.cu" in gpubench(*AGAINST, "--json", "old.cu", env=NO_GPU, code=2).stderr
    assert "a GPU was asked for" in gpubench(*AGAINST, "--device", "0", env=NO_GPU, code=3).stderr


def test_another_answer_is_wrong(gpubench):
    write(gpubench, "old.cu")
    write(gpubench, "new.cu", "i == 999 ? 9 : 2 * x[i]")
    (case,) = gpubench.json(*AGAINST, env=NO_GPU, code=1)["unmatched"]
    assert case["new_status"] == "wrong" and "999" in case["new_reason"] and case["baseline_s"] > 0


def test_each_version_has_the_headers_beside_it(gpubench):
    for version, factor in [("old", 2), ("new", 3)]:
        (gpubench.folder / version / "include").mkdir(parents=True)
        (gpubench.folder / version / "include/factor.h").write_text(f"#define FACTOR {factor}\n", encoding="utf-8")
        code = "#include <factor.h>" + CODE.format(value="FACTOR * x[i]", more="", number="float")
        (gpubench.folder / version / "k.cu").write_text(LINES + "// gpubench: -I include\n" + code, encoding="utf-8")
    (case,) = gpubench.json("run", "new/k.cu", "--against", "old/k.cu", "-i", "3", env=NO_GPU, code=1)["unmatched"]
    assert case["new_status"] == "wrong"


def test_other_data_is_never_handed_to_the_old_version(gpubench):
    write(gpubench, "old.cu", number="double")
    write(gpubench, "new.cu", "x[i] + x[i]", "usleep(2000);")
    (case,) = gpubench.json(*AGAINST, env=NO_GPU, code=3)["unmatched"]
    assert "other types or lengths in the old version" in case["new_reason"]
