"""How the build finds the CUDA Toolkit."""
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

NVCC = shutil.which("nvcc")


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def cuda_folders(nvcc):
    return subprocess.run([ROOT / "scripts" / "cuda-folders", nvcc], capture_output=True, text=True, check=False)


@pytest.mark.skipif(not NVCC, reason="no nvcc")
def test_an_nvcc_that_is_a_wrapper_script_leads_to_its_toolkit(tmp_path):
    found = cuda_folders(script(tmp_path / "nvcc", f'exec "{NVCC}" "$@"'))
    assert found.returncode == 0, found.stderr
    headers, libraries, toolkit = map(Path, found.stdout.splitlines())
    assert (headers / "cuda_runtime_api.h").exists()
    assert (libraries / "libcudart_static.a").exists()
    assert (toolkit / "bin" / "nvcc").exists()


def test_a_program_that_is_not_nvcc_is_named(tmp_path):
    found = cuda_folders(script(tmp_path / "other", "echo hello"))
    assert found.returncode == 1
    assert "other --dryrun" in found.stderr
