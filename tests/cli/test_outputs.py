"""Where results go, and that nothing is lost on the way."""
import csv
import fcntl
import io
import os
import pty
import socket
import struct
import subprocess
import termios

import pytest
from conftest import DATA, ROOT, strict_json

SMALL = ["sum", "-n", "99", "--variant", "cpu", "-i", "3"]


@pytest.mark.parametrize("path", [".", "new/", "missing/out.json", "/proc/out.json", ""])
def test_a_path_that_cannot_be_written_is_refused_before_measuring(gpubench, path):
    done = gpubench(*SMALL, "-v", "--csv", path, code=2)
    assert "cannot be written" in done.stderr and "cpu-scalar" not in done.stderr


def test_a_full_disk_exits_3_and_leaves_the_old_file(gpubench):
    gpubench.save("out.json", "precious")
    done = gpubench(*SMALL, "--json", "out.json", code=3, prefix=("prlimit", "--fsize=100"))
    assert "cannot write out.json" in done.stderr and "cpu-scalar" in done.stdout
    assert gpubench.load("out.json") == "precious"
    assert [path.name for path in gpubench.folder.iterdir()] == ["out.json"]


def test_a_full_standard_output_exits_3_and_the_file_is_whole(gpubench):
    with open("/dev/full", "w", encoding="utf-8") as full:
        assert "standard output" in gpubench(*SMALL, "--json", "out.json", stdout=full, code=3).stderr
    assert gpubench.load("out.json")["complete"]


def test_a_closed_standard_output_does_not_leak_into_the_file(gpubench):
    gpubench(*SMALL, "--json", "out.json", code=3, preexec_fn=lambda: os.close(1))
    assert gpubench.load("out.json")["complete"]


def test_a_reader_that_leaves_early_costs_nothing(gpubench):
    reader, writer = os.pipe()
    os.close(reader)
    assert gpubench(*SMALL, "--json", "out.json", stdout=writer).stderr == ""
    os.close(writer)
    assert gpubench.load("out.json")["complete"]


def test_a_symlink_is_written_through(gpubench):
    (gpubench.folder / "real").mkdir()
    link = gpubench.folder / "link.json"
    link.symlink_to("real/out.json")
    gpubench(*SMALL, "--json", "link.json")
    (gpubench.folder / "real/out.json").chmod(0o600)
    gpubench(*SMALL, "--json", "link.json")
    assert link.is_symlink() and gpubench.load("real/out.json")["complete"]
    assert link.stat().st_mode & 0o777 == 0o600


def test_a_fifo_gets_one_document(gpubench):
    fifo = gpubench.folder / "fifo"
    os.mkfifo(fifo)
    with gpubench.start(*SMALL, "--json", "fifo") as process:
        assert strict_json(fifo.read_text(encoding="utf-8"))["complete"]
    assert process.returncode == 0 and fifo.is_fifo()


def test_dev_stdout_takes_the_tables_place(gpubench):
    assert strict_json(gpubench(*SMALL, "--json", "/dev/stdout").stdout)["complete"]


def test_an_output_may_not_replace_an_input(gpubench):
    gpubench(*SMALL, "--json", "out.json")
    assert "would replace the input" in gpubench("show", "out.json", "--csv", "out.json", code=2).stderr


def test_host_in_a_name_and_several_outputs_at_once(gpubench):
    assert (
        gpubench(*SMALL, "-q", "--json", "{host}.json", "--json", "b.json", "--csv", "c", "--markdown", "d").stdout
        == ""
    )
    assert gpubench.load(f"{socket.gethostname()}.json") == gpubench.load("b.json")
    assert len(list(gpubench.folder.iterdir())) == 4


@pytest.mark.parametrize("output", [[], ["--json", "-"], ["--csv", "-"], ["--markdown", "-"], ["--html", "-"]])
def test_the_locale_changes_no_byte(gpubench, output):
    pages = {
        gpubench("show", DATA / "format-1.json", *output, env={"LC_ALL": name}).stdout
        for name in ["C", "de_DE.UTF-8", "no_SUCH"]
    }
    assert len(pages) == 1


def test_hostile_text_stays_text(gpubench):
    label = b'=cmd()|<script>"\x1b[31m\xff'
    done = gpubench(*SMALL, "--label", label, "--json", "out.json", "--markdown", "out.md")
    assert "\x1b" not in done.stdout and "<script>" in done.stdout
    report = gpubench.load("out.json")
    assert report["label"] == '=cmd()|<script>"\x1b[31m\ufffd'
    markdown = (gpubench.folder / "out.md").read_text(encoding="utf-8")
    assert "=cmd()\\|&lt;script&gt;" in markdown and "\x1b" not in markdown

    report["results"][0]["kernel"] = report["label"]
    rows = csv.DictReader(io.StringIO(gpubench("show", gpubench.save("named.json", report), "--csv", "-").stdout))
    assert next(rows)["kernel"] == "'=cmd()|<script>\"\ufffd[31m\ufffd"


def on_terminal(gpubench, columns, *words, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    with gpubench.start(*words, stdout=theirs, stderr=subprocess.STDOUT, env={"TERM": "xterm", **(env or {})}):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # how a terminal says that its other end has closed
            os.close(ours)
    return shown.decode()


def test_progress_and_colour_are_for_terminals_only(gpubench):
    shown = on_terminal(gpubench, 80, *SMALL)
    assert "case 2/2" in shown and "\x1b[32m" in shown
    assert "\x1b[32m" not in on_terminal(gpubench, 80, *SMALL, env={"NO_COLOR": "1"})
    assert "case 2/2" not in on_terminal(gpubench, 80, *SMALL, "-q")
    piped = gpubench(*SMALL)
    assert "\x1b" not in piped.stdout and piped.stderr == ""
    assert "\x1b[32m" in gpubench(*SMALL, "--color", "always").stdout


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("card", ["h100", "h200"])
def test_real_results_fit_the_terminal(gpubench, card, columns):
    lines = on_terminal(gpubench, columns, "show", ROOT / "results" / card, "--color", "never").splitlines()
    assert len(lines) > 100 and max(map(len, lines)) <= columns


def test_every_axis_at_once_fits_100_columns(gpubench):
    report = gpubench.json(
        "square",
        "-n",
        "9,1000003",
        "-t",
        "all",
        "--memory",
        "all",
        "--cache",
        "all",
        "--repeat",
        "1,2",
        "--block",
        "1000",
        "--grid",
        "2^22",
        "--variant",
        "all",
        "-i",
        "1",
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
    for result in report["results"]:
        result.update(status="ok", runs=[{"samples_s": [1e-6, 2e-6]}], notes=["noisy", "throttled", "cache-resident"])
    assert max(map(len, gpubench("show", gpubench.save("wide.json", report)).stdout.splitlines())) <= 100
