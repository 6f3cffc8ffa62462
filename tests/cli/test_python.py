"""`gpubench run FILE.py` with --cpu calls: the check, the flags and the faults."""
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import DATA, NO_GPU, SANITIZED, unwrapped
from python_files import needs, recipe, rows, statuses, this_python, write  # noqa: F401

pytestmark = needs("numpy")
NUMPY = "import numpy as np\n"
X = ("--size 1000", "--data x = np.random.randn(n).astype('float32')")


def test_each_call_is_held_to_the_reference(gpubench):
    write(gpubench, """
        import numpy as np
        kept = {}
        class Lazy(np.ndarray):
            __array_interface__ = property(lambda self: np.tanh(self.x).__array_interface__)
        def lazy(x):
            y = np.zeros_like(x).view(Lazy)
            y.x = x
            return y
        """, *X, "--cpu np.tanh(x)", "--cpu backwards: np.tanh(x[::-1])[::-1]", "--cpu in_place: np.tanh(x, out=x)",
          "--cpu after: 1 - 2 / (np.exp(2 * x) + 1)", "--cpu half: np.tanh(x.astype('f2')).astype('f4')",
          "--cpu wide: np.tanh(x.astype('f8'))", "--cpu short: np.tanh(x[1:])", "--cpu nothing: y = np.tanh(x)",
          "--cpu pair: np.tanh(x), x", "--cpu empty: np.empty_like(x)", "--cpu spoils: y = np.tanh(x); x[3] = 0; y",
          "--cpu kept: kept.setdefault(0, np.tanh(x))", "--cpu lazy(x)")
    results = rows(gpubench, "k.py", code=1)
    assert [name for name, row in results.items() if row["status"] == "ok"] == [
        "np.tanh", "backwards", "in_place", "after"]
    assert {row["status"] for row in results.values()} == {"ok", "wrong"}
    assert [results[name]["cause"] for name in ("half", "spoils", "kept")] == [
        "lower-precision", "illegal-write", "kept-answer"]
    assert "answer is float64 of shape (1000), and the reference's is float32" in results["wide"]["reason"]
    assert "shape (999)" in results["short"]["reason"]
    assert results["after"]["bytes"] == 8000


@pytest.mark.parametrize("flags, wanted", [
    (["--setup w = np.random.randn(n).astype(x.dtype)", "--cpu a: w * x", "--cpu b: x * w"], "ok ok"),
    (["--data m = Box(2 * x)", "--cpu a: 2 * x", "--cpu b: m.held.copy()"], "ok ok"),
    (["--data d = collections.defaultdict(int, a=2)", "--cpu a: x * d['a'] + d['b']", "--cpu b: x + x"], "ok ok"),
    (["--data m = np.ma.masked_less(x, 0)", "--cpu a: m.filled(0)", "--cpu b: x.clip(0)", "--cpu c: m.data"],
     "ok ok wrong"),
    (["--data s = {'m': x + 1}", "--cpu a: s['m'] = s['m'] + x", "--cpu b: s['m'] += x", "--cpu c: x + 1"],
     "ok ok wrong"),
    (["--data y = np.zeros((8, 8), 'f4')", "--cpu a: np.add(x[:64].reshape(8, 8), 1, out=y)",
      "--cpu b: np.add(x[:64].reshape(8, 8), 1, out=y).T"], "unchecked wrong"),
    (["--data v = x.tolist()", "--cpu a: sorted(v)", "--cpu b: v.sort(); v", "--cpu c: list(np.sort(x))", "--cpu d: v"],
     "ok ok ok wrong"),
    (["--cpu a: [max(v, 0.0) for v in x.tolist()]", "--cpu b: [max(v, 0) for v in x.tolist()]"], "ok ok"),
    (["--cpu a: 2 * x, Box(x)", "--cpu b: x + x, None"], "unchecked unchecked"),
], ids=["setup", "object", "defaultdict", "masked", "replaced", "view", "list", "mixed", "uncompared"])
def test_values_that_are_not_plain_arrays(gpubench, flags, wanted):
    write(gpubench, """
        import collections, numpy as np
        class Box:
            def __init__(self, held): self.held = held
        """, *X, *flags)
    assert list(statuses(rows(gpubench, "k.py", code=int("wrong" in wanted))).values()) == wanted.split()


def test_random_data_that_ignores_the_seed_makes_the_check_blind(gpubench):
    def status(data):
        write(gpubench, NUMPY, "--size 1000", f"--data x = {data}", "--cpu a: 2 * x", "--cpu b: x + x")
        return statuses(rows(gpubench, "k.py"))["b"]

    assert status("np.random.default_rng(0).random(n)") == "unchecked"
    assert status("np.random.default_rng(seed).random(n)") == status("np.arange(n)") == "ok"


@pytest.mark.parametrize("seed", [2, 3])
def test_an_unordered_answer_may_be_longer_for_other_inputs(gpubench, seed):
    write(gpubench, NUMPY, *X, "--cpu a: x[x > 0]", "--cpu b: x[x > 0][::-1]", "--cpu c: -x[x > 0]",
          "--before-check answer = np.sort(answer)")
    assert statuses(rows(gpubench, "k.py", "--seed", seed, code=1)) == dict(a="ok", b="ok", c="wrong")


def test_a_file_may_change_folder_start_workers_and_take_a_switch(gpubench):
    write(gpubench, """
        import multiprocessing, os, numpy as np
        os.chdir("sub")
        def pooled(x):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                return pool.apply(np.abs, [x if RIGHT else x + 1])
        """, *X, "--cpu np.abs(x)", "--cpu pooled(x)", "-D RIGHT=True,False", name="sub/k.py")
    gpubench("run", "sub/k.py", "-i", 1, "--warmup", 0, "--json", "out.json", env={"PYTHONSAFEPATH": "1"}, code=1)
    results = [row for row in gpubench.load("out.json")["results"] if row["variant"] == "pooled"]
    assert {row["params"]["RIGHT"]: row["status"] for row in results} == {"True": "ok", "False": "wrong"}


def test_data_that_the_reference_changes_is_the_answer(gpubench):
    write(gpubench, NUMPY, *X, "--data w = np.random.randn(n).astype('float32')",
          "--cpu step: np.subtract(w, 1e-4 * x, out=w)", "--cpu silent: w -= 1e-4 * x",
          "--cpu copy: y = w - 1e-4 * x; w[:] = y; y", "--cpu apart: w - 1e-4 * x", "--cpu uphill: w += 1e-4 * x",
          "--cpu other: w -= 1e-4 * x; x + 1")
    assert statuses(rows(gpubench, "k.py", code=1)) == dict(
        step="ok", silent="ok", copy="ok", apart="wrong", uphill="wrong", other="wrong")


@pytest.mark.parametrize("reference", ["fills", "new"])
def test_a_call_may_fill_the_data_and_return_it(gpubench, reference):
    write(gpubench, NUMPY, *X, "--data y = np.empty_like(x)", "--scratch t = np.zeros_like(x)",
          "--cpu fills: np.exp(x, out=y)", "--cpu new: np.exp(x)", "--cpu scratch: np.exp(x, out=t); t",
          "--cpu idle: y", "--cpu most: np.exp(x[:-1], out=y[:-1]); y")
    assert statuses(rows(gpubench, "k.py", "--reference", reference, code=1)) == dict(
        fills="ok", new="ok", scratch="ok", idle="wrong", most="wrong")


def test_nested_values_and_numbers(gpubench):
    write(gpubench, NUMPY + "import random\n", *X,
          "--data options = {'gain': random.random(), 'mode': 'fast', 'shape': (10, 100), 'z': x + 1j}",
          "--cpu first: {'y': (x * options['gain']).reshape(options['shape']), 'rest': [float(x.sum()), options['z']]}",
          "--cpu second: {'rest': (x[::-1].sum(), x + 1j), 'y': (options['gain'] * x).reshape(10, 100).copy('F')}",
          "--cpu fixed: {'y': (x * 0.5).reshape(10, 100), 'rest': [float(x.sum()), options['z']]}",
          "--cpu conjugate: {'y': (x * options['gain']).reshape(10, 100), 'rest': [float(x.sum()), x - 1j]}")
    assert statuses(rows(gpubench, "k.py", code=1)) == dict(first="ok", second="ok", fixed="wrong", conjugate="wrong")


def test_plain_lists_need_no_library(gpubench):
    write(gpubench, "import random\n", "--size 500", "--data xs = [random.random() for _ in range(n)]",
          "--cpu xs.sort()", "--cpu slice: xs[:] = sorted(xs)", "--cpu down: xs.sort(reverse=True)")
    assert statuses(rows(gpubench, "k.py", code=1)) == {"xs.sort": "ok", "slice": "ok", "down": "wrong"}


def test_an_answer_of_any_length_and_order(gpubench):
    write(gpubench, NUMPY, *X, "--before-check answer = np.sort(answer)", "--cpu mask: x[x > 0]",
          "--cpu reversed: x[x > 0][::-1]", "--cpu most: x[x > 0.1]")
    assert statuses(rows(gpubench, "k.py", code=1)) == dict(mask="ok", reversed="ok", most="wrong")


def test_a_blind_check_and_no_answer_are_unchecked(gpubench):
    write(gpubench, NUMPY, *X)
    assert rows(gpubench, "k.py", "--cpu", "a: 0 * x", "--cpu", "b: np.zeros_like(x)")["b"]["cause"] == "blind"
    assert rows(gpubench, "k.py", "--cpu", "a: y = x + 1", "--cpu", "b: x + 2")["b"]["cause"] == "no-change"


def test_sweeps_setup_and_work(gpubench):
    write(gpubench, """
        import numpy as np
        print("imported with", repr(STEP), repr(KIND))
        def pieces(x):
            return np.concatenate([x[i:i + STEP] for i in range(0, len(x), STEP)])
        if __name__ == "__main__":
            raise SystemExit(9)
        """, "--size R=8,16 --size C=4*R  # rows and columns", "-D STEP=2,4,16 -D KIND=float32",
          "--where STEP < R and R // 8 > 0", "--data x = np.random.randn(R, C).astype(KIND)", "--setup twice = 2 * x",
          "--cpu 3 * x", "--cpu mine: pieces(x) + twice", "--flops 2 * R * C", "--bytes R**2")
    done = gpubench("run", "k.py", "-i", 3, "--runs", 2, "--json", "out.json")
    assert "imported with 4 'float32'" in done.stderr and "imported" not in done.stdout
    report = gpubench.load("out.json")
    assert len(report["results"]) == 8 and {row["status"] for row in report["results"]} == {"ok"}
    counts = {(row["flops"], row["bytes"], len(row["runs"])) for row in report["results"]}
    assert counts == {(512, 64, 2), (2048, 256, 2)}
    assert "numpy" in report["settings"]["python"]
    searched = gpubench.json("run", "k.py", "-i", 3, "--size", "R=32", "--budget", 2, "--variant", "mine")
    assert [row["status"] for row in searched["results"]] == ["ok", "ok"]


def test_compiling_and_garbage_stay_out_of_the_samples(gpubench):
    write(gpubench, """
        import gc, time
        import numpy as np
        compiled = set()
        def add(x, y):
            if not compiled:  # as an autotuner does
                compiled.add(time.sleep(1))
                y += x
            else:
                assert not gc.isenabled()
            y += x
        """, *X, "--data y = np.ones_like(x)", "--cpu plain: y += x", "--cpu add(x, y)")
    result = rows(gpubench, "k.py", "--timeout", 0.5)["add"]
    assert result["status"] == "ok" and max(result["runs"][0]["samples_s"]) < 1


def test_an_exception_fails_only_its_call(gpubench):
    write(gpubench, "import sys\nimport numpy as np\ndef bad(x):\n    return x.reshape(7)\n", *X,
          "--cpu good: -x", "--cpu bad(x)", "--cpu sys.exit(0)", "--cpu huge: np.zeros(1 << 50)", "--cpu also: 0 - x")
    results = rows(gpubench, "k.py", code=3)
    assert statuses(results) == {"good": "ok", "bad": "failed", "sys.exit": "failed", "huge": "skipped", "also": "ok"}
    assert "ValueError: cannot reshape" in results["bad"]["reason"]
    assert "k.py:11: return x.reshape(7)" in results["bad"]["reason"] and "adapter" not in results["bad"]["reason"]
    results = rows(gpubench, "k.py", "--reference", "bad", "--variant", "good,bad", code=3)
    assert statuses(results) == dict(good="unchecked", bad="failed")
    assert "in the reference, bad" in rows(gpubench, "k.py", "--reference", "bad", "--variant", "good",
                                           code=3)["good"]["reason"]


@pytest.mark.parametrize("code, words, message", [
    ("\n1 / 0", [], "k.py:6: 1 / 0"),
    ("def f(:", [], "k.py:5: SyntaxError"),
    ("import no_such_module", [], "the interpreter is /"),
    ("# gpubench: --cpu broken: x +", [], "k.py:5: SyntaxError"),
    ("# gpubench: --data y = z", [], "k.py:5: z"),
    ("", ["--data", "float y[n]"], "expected NAME = EXPR"),
    ("", ["--setup", "z"], "in --setup, NameError"),
    ("", ["--before-check", "answer = answer > 0", "--cpu", "b: -x"], "--before-check makes answer bool"),
    ("", ["--flops", "n^2"], "write N**2"),
    ("", ["--data", "y = x[x > 0]"], "y has another shape or type for another seed"),
    ("K = 3", ["-D", "K=1,2"], "line 5 of the file assigns it"),
    ("", ["-D", "K=1,2"], "neither k.py nor a flag reads"),
    ("", ["--block", "128"], "--block is for C++"),
    ("", ["-l", "cublas"], "which a Python file does not use"),
    ("", ["--against", "old.cu"], "another language"),
])
def test_a_mistake_is_named(gpubench, code, words, message):
    write(gpubench, NUMPY + code, *X, "--cpu a: -x")
    assert message in unwrapped(gpubench("run", "k.py", "-i", 1, *words, code=2).stderr)


def test_a_file_as_windows_saves_it(gpubench):
    text = (gpubench.folder / write(gpubench, NUMPY, *X, "--cpu a: -x", "--cpu é: 0 - x")).read_text("utf-8")
    saved = ("\ufeff" + text + "## gpubench --size 5").replace("\n", "\r\n")
    (gpubench.folder / "my file.py").write_bytes(saved.encode())
    done = gpubench("run", "my file.py", "-i", 1)
    assert done.stdout.count(" ok") == 2 and "exactly '# gpubench:'" in done.stderr


def test_no_python_is_exit_3(gpubench):
    write(gpubench, "", "--cpu 1")
    assert "needs python3" in gpubench("run", "k.py", env={"PATH": "/nowhere"}, code=3).stderr


def has_ended(pid_file):
    return not Path("/proc", pid_file.read_text()).exists()


FAULTY = """
    import ctypes, os, subprocess, time
    import numpy as np
    with open("child", "w") as file:
        file.write(str(subprocess.Popen(["sleep", "100"], start_new_session=True).pid))
    calls = []
    def hang():
        calls.append(open("hanging", "w").close())
        while len(calls) > 1:
            time.sleep(0.01)
    """


@pytest.mark.parametrize("call, reason", [("ctypes.string_at(8)", "crashed"), ("hang()", "did not end within 1 s")])
def test_a_crash_or_a_hang_keeps_the_finished_cases(gpubench, call, reason):
    write(gpubench, FAULTY, *X, "--cpu a: -x", f"--cpu bad: {call}", "--cpu b: 0 - x")
    command = ["run", "k.py", "-i", 2, "--timeout", 1, "--json", "out.json"]
    gpubench(*command, code=3)
    first, bad = gpubench.load("out.json")["results"]
    assert first["median_s"] > 0 and bad["status"] == "failed" and reason in bad["reason"]
    assert has_ended(gpubench.folder / "child")
    gpubench(*command, "--resume", code=3)
    assert [row["status"] for row in gpubench.load("out.json")["results"]] == ["ok", "failed", "ok"]


def test_an_early_exit_is_no_success(gpubench):
    write(gpubench, FAULTY, *X, "--cpu a: -x", "--cpu bad: os._exit(0)")
    assert "python3 ended before the run did" in gpubench("run", "k.py", "-i", 2, code=3).stderr


def test_an_interruption_keeps_the_finished_cases(gpubench):
    write(gpubench, FAULTY, *X, "--cpu a: -x", "--cpu bad: hang()")
    process = gpubench.start("run", "k.py", "-i", 2, "--json", "out.json", stderr=subprocess.DEVNULL)
    while not (gpubench.folder / "hanging").exists() and process.poll() is None:
        time.sleep(0.01)
    os.kill(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    assert gpubench.load("out.json")["results"][0]["median_s"] > 0 and has_ended(gpubench.folder / "child")


@pytest.mark.parametrize("new, code", [("return x * WEIGHT", 0), ("return -x * WEIGHT", 1)])
def test_two_versions_keep_their_own_modules(gpubench, new, code):
    for folder, body in (("old", "time.sleep(0.002); return WEIGHT * x"), ("new", new)):
        write(gpubench, f"import time\nimport numpy as np\nWEIGHT = np.random.rand()\ndef f(x):\n    {body}",
              name=f"{folder}/helper.py")
        write(gpubench, NUMPY + "import helper\ndef f(x):\n    from helper import f\n    return f(x)", *X, "--cpu f(x)",
              name=f"{folder}/k.py")
    page = gpubench("run", "new/k.py", "--against", "old/k.py", "--fail-slower", 5, "-i", 9, code=code).stdout
    assert ("against the old version" if code else "faster") in unwrapped(page)


def test_gpu_calls_are_skipped_with_no_gpu(gpubench):
    write(gpubench, NUMPY, *X, "--cpu a: -x", "--call b: -x")
    assert statuses(rows(gpubench, "k.py", env=NO_GPU)) == dict(a="unchecked", b="skipped")
    assert "needs a GPU" in rows(gpubench, "k.py", "--reference", "b", env=NO_GPU)["a"]["reason"]


def test_a_late_thread_finds_its_arrays(gpubench):
    write(gpubench, """
        import threading
        import numpy as np
        def later(x):
            y = np.zeros_like(x)
            threading.Timer(0.2, lambda: np.save("late", np.negative(x, out=y))).start()
            return y
        """, "--data x = np.random.rand(n)", "--cpu a: -x", "--cpu b: 0 - x", "--cpu later(x)")
    results = rows(gpubench, "k.py", "--size", "2^18", code=1)
    assert statuses(results) == dict(a="ok", b="ok", later="wrong") and (gpubench.folder / "late.npy").exists()


@needs("torch")
def test_no_cheat_passes(gpubench):
    text = (DATA / "python" / "cheats.py").read_text("utf-8").replace("--call", "--cpu")
    write(gpubench, text.replace("torch.cuda.Stream()", "None"))
    results = rows(gpubench, "k.py", "--size", "2^16", code=1)
    assert [name for name, row in results.items() if row["status"] != "wrong"] == ["torch", "honest", "aside"]


@needs("torch")
def test_tensors_keep_their_types_and_strides(gpubench):
    write(gpubench, """
        import torch
        def checked(x):
            assert x.dtype == torch.bfloat16 and x.stride() == (2, 64) and x.shape == (16, 48)
            return x
        """, "--data x = torch.randn(48, 64).bfloat16()[:, 1:33:2].T", "--before-check answer = answer.values",
          "--cpu a: checked(x).sort(1)", "--cpu b: x.contiguous().sort(1)", "--cpu c: x.sort(0)")
    results = rows(gpubench, "k.py", code=1)
    assert statuses(results) == dict(a="ok", b="ok", c="wrong") and results["a"]["bytes"] == 768 * (2 + 2 + 8)


@needs("torch")
@pytest.mark.skipif(SANITIZED, reason="PyTorch is slow to import under the sanitizers")
@pytest.mark.parametrize("folder, word", [("kernelbench", "ModelNew"), ("gpumode", "custom_kernel")])
def test_the_manuals_recipes(gpubench, folder, word):
    results = rows(gpubench, recipe(gpubench, folder, word, on_cpu=True), env=NO_GPU)
    assert list(statuses(results).values()) == ["ok"] * 2
