"""The job script, on a real Slurm of three nodes on loopback."""
import os
import re
import shutil
import subprocess
import tempfile
import time

import pytest

from conftest import BINARY, NO_GPU, ROOT, SANITIZED, strict_json

CLUSTER = ROOT / "tests" / "slurm" / "cluster"
JOB_SCRIPT = ROOT / "scripts" / "fleet.sbatch"
NODES = ["node1", "node2", "node3"]
FEW_SAMPLES = ["--variant", "cpu-scalar", "--iterations", "5"]

pytestmark = pytest.mark.skipif(SANITIZED, reason="the suite is too slow under the sanitizers")


@pytest.fixture(scope="module")
def slurm():
    """The environment in which Slurm's clients talk to the test cluster, and to no other."""
    path = os.environ["PATH"] + ":/usr/sbin"
    absent = [name for name in ["munged", "slurmctld", "slurmd", "sbatch"] if not shutil.which(name, path=path)]
    if absent:
        pytest.skip(f"no {', '.join(absent)}: install munge, slurmctld, slurmd and slurm-client")
    if os.geteuid() != 0:
        pytest.skip("only a slurmd that runs as root can take a broadcast file")
    own = {name: value for name, value in os.environ.items() if not name.startswith(("SLURM", "SBATCH", "SRUN"))}
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:  # short: it holds sockets
        subprocess.run([CLUSTER, "start", folder], env=own, check=True, timeout=120)
        yield {**own, **NO_GPU, "SLURM_CONF": f"{folder}/slurm.conf"}
        subprocess.run([CLUSTER, "stop", folder], env=own, check=True, timeout=120)


def submit(slurm, folder, binary, *flags, before=lambda job: None):
    """The job's exit code and output. The nodes share one machine's cores, so their speeds are not judged."""
    (folder / "local").mkdir()
    env = {
        **slurm,
        "GPUBENCH": str(binary),
        "FLEET_DIR": "the fleet",
        "EXPECT_GPUS": "0",
        "TOLERANCE": "100000",
        "TMPDIR": str(folder / "local"),
    }

    def ask(*command):
        return subprocess.check_output(command, cwd=folder, env=env, text=True, timeout=60).strip()

    job = ask("sbatch", "--parsable", "--hold", "--nodes=3", "--output=job.log", JOB_SCRIPT, *flags)
    before(job)
    ask("scontrol", "release", job)
    deadline = time.monotonic() + 280
    while ask("squeue", "--noheader"):  # sbatch --wait would sleep for up to half a minute at a time
        assert time.monotonic() < deadline, ask("squeue")
        time.sleep(0.3)
    code, signal = re.search(r" ExitCode=(\d+):(\d+)", ask("scontrol", "show", "job", job)).groups()
    assert signal == "0"
    return int(code), (folder / "job.log").read_text()


def brief(folder, first=""):
    """A gpubench whose suite is one small sum."""
    wrapper = folder / "gpubench"
    wrapper.write_text(
        f"""#!/bin/sh
[ "$1" = suite ] || exec "{BINARY}" "$@"
{first}
shift
exec "{BINARY}" sum --size 1000 "$@"
"""
    )
    wrapper.chmod(0o755)
    return wrapper


def test_the_suite_runs_on_every_node(slurm, tmp_path):
    code, log = submit(slurm, tmp_path, BINARY, "--quick", "--variant", "cpu", "--iterations", "1", "--warmup", "0")
    assert code == 0 and "No fault on 3 hosts" in log, log
    results = tmp_path / "the fleet"
    for node in NODES:
        report = strict_json((results / "nodes" / f"{node}.json").read_text())
        assert report["label"] == node and report["complete"]
        assert {result["status"] for result in report["results"]} == {"ok"}
    assert strict_json((results / "fleet.json").read_text())["hosts"] == NODES
    assert (results / "bad-hosts.txt").read_text() == ""
    assert not list((tmp_path / "local").iterdir())


def test_a_node_that_dies_fails_the_job_and_is_listed_for_draining(slurm, tmp_path):
    dying = brief(tmp_path, first='[ "$SLURMD_NODENAME" = node2 ] && kill -KILL $$')
    code, log = submit(slurm, tmp_path, dying, *FEW_SAMPLES)
    assert code == 1 and "node2: missing-host" in log, log
    assert (tmp_path / "the fleet" / "bad-hosts.txt").read_text() == "node2\n"


def test_a_node_that_cannot_take_the_binary_is_listed_and_the_others_are_measured(slurm, tmp_path):
    def block_the_copy(job):
        (tmp_path / "local" / f"gpubench-{job}-node2").mkdir()

    code, log = submit(slurm, tmp_path, brief(tmp_path), *FEW_SAMPLES, before=block_the_copy)
    assert code == 1 and "node2: missing-host" in log, log
    results = tmp_path / "the fleet"
    assert (results / "bad-hosts.txt").read_text() == "node2\n"
    assert sorted(path.stem for path in (results / "nodes").iterdir()) == ["node1", "node3"]
