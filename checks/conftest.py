"""What the checks share: the release build, and ways to run programs on it."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

RELEASE = Path(__file__).resolve().parent.parent / "target/release"
SYSTEM = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
REFERENCE = {"LD_LIBRARY_PATH": f"{SYSTEM}/blas:{SYSTEM}/lapack"}


def run_in(folder, *command, text="", **variables):
    """Runs a program with this input and these further variables. Gives it finished, whatever its status."""
    options = {"cwd": folder, "env": os.environ | variables, "timeout": 600}
    pipes = {"input": text, "capture_output": True, "errors": "backslashreplace"}
    return subprocess.run(command, check=False, **options, **pipes)


@pytest.fixture(params=["default", "avx2", "sse41"])
def cap(request):
    if request.param != "default" and platform.machine() != "x86_64":
        pytest.skip("this cap is for x86-64")
    return request.param


@pytest.fixture
def drop_in(tmp_path):
    """Variables that make vitrum the only libblas.so.3, and put it above the reference LAPACK."""
    blas = tmp_path / "libblas.so.3"
    blas.symlink_to(RELEASE / "libvitrum.so")
    return {"LD_LIBRARY_PATH": f"{tmp_path}:{SYSTEM}/lapack", "LD_PRELOAD": str(blas)}


@pytest.fixture
def on_vitrum(drop_in, cap, tmp_path):
    """Runs a program in an empty folder with vitrum as its BLAS, and returns all that it printed."""

    def run(*command, text="", **variables):
        environment = os.environ | drop_in | {"VITRUM_MAX_CPU_ISA": cap} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        done = subprocess.run(
            command, input=text, env=environment, cwd=tmp_path, timeout=600, check=False, **pipes
        )
        assert done.returncode == 0, done.stdout[-3000:]
        return done.stdout

    return run


def scalapack_settings(name):
    """A tester's input, without estimates of condition and error.

    For those, ScaLAPACK 2.2.1 branches on an uninitialized variable in `pdlacon`. Its ranks then
    sometimes disagree and hang, on any BLAS.
    """
    text = Path("/usr/share/scalapack", name).read_text()
    return re.sub(r"(?m)^T(\s.*Cond. Est)", r"F\1", text)


def on_four_ranks(program, folder):
    """The command that runs an MPI program on this machine alone."""
    # The ranks share memory. mpirun also listens on TCP, so it gets a network of its own.
    private = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c"]
    options = "plm isolated, pml ob1, btl self,vader, oob_tcp_if_include lo, mpi_yield_when_idle 1"
    options += ", btl_vader_single_copy_mechanism none"
    mpirun = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -H localhost:4 -n 4"
    mpirun += "".join(f" --mca {option}" for option in options.split(", "))
    # hwloc's plug-ins would look for X displays.
    quiet = ["env", f"HWLOC_PLUGINS_PATH={folder}/none", "OMP_NUM_THREADS=1"]
    return [*quiet, *private, f"ip link set lo up && exec {mpirun} {program}"]
