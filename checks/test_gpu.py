"""`vitrum info --check` on two PoCL devices, under Oclgrind, and on a stand-in for CUDA."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from conftest import RELEASE

CUDA = Path(__file__).resolve().parent / "cuda"
CUDA_HEADERS = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/include"


def run(*command, **variables):
    return subprocess.run(
        command,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def build(*command):
    done = run(*command)
    assert done.returncode == 0, done.stderr


def info(*options, **variables):
    done = run(RELEASE / "vitrum", "info", "--json", *options, **variables)
    return json.loads(done.stdout), done


def unsuccessful(checks):
    return {(it["device"], it["check"]): it["verdict"] for it in checks if it["verdict"] != "ok"}


def test_everything_agrees_with_the_cpu_on_two_pocl_devices():
    vendors = "/etc/OpenCL/vendors/pocl.icd"
    found, _ = info("--check", OCL_ICD_VENDORS=vendors, POCL_DEVICES="pthread pthread")
    checks = [it for it in found["checks"] if it["device"].startswith("opencl")]
    skipped = {(f"opencl:{index}", "cost of event timing"): "skipped" for index in (0, 1)}
    assert unsuccessful(checks) == skipped and len(checks) > 90, checks


@pytest.fixture
def oclgrind(tmp_path):
    """Small work-groups keep the simulation short, and try another tile size."""
    (tmp_path / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    return {
        "OCL_ICD_VENDORS": str(tmp_path),
        "OCLGRIND_DATA_RACES": "1",
        "OCLGRIND_MAX_WGSIZE": "48",
    }


def test_oclgrind_finds_no_race_and_no_stray_access(oclgrind):
    found, done = info("--check", "opencl:0", **oclgrind)
    assert "Oclgrind" in found["devices"][-1]["kind"]
    assert set(unsuccessful(found["checks"]).values()) == {"skipped"}, found["checks"]
    # Oclgrind's findings go to stderr, as does the count of errors in the kernel that must fail.
    assert re.fullmatch(r"\d errors? generated.\n", done.stderr), done.stderr[:3000]


RACE = """
import ctypes as c, sys
lib, queue, kernel, device = c.CDLL(sys.argv[1]), c.c_void_p(), c.c_void_p(), c.c_int()
text = b"kernel void k() { volatile local int shared; shared = get_local_id(0); }"
source, size = (c.c_char_p * 5)(b"k", text), c.c_uint32 * 3
assert not lib.vitrum_gpu_device_find(b"opencl:0", c.byref(device))
assert not lib.vitrum_gpu_queue_create(c.byref(queue), device, 0, None)
assert not lib.vitrum_gpu_kernel_create(c.byref(kernel), device, source, None, None)
assert not lib.vitrum_gpu_launch(queue, kernel, size(1, 1, 1), size(2, 1, 1), None, None)
assert not lib.vitrum_gpu_queue_destroy(queue)
"""


def test_oclgrind_does_report_a_planted_race(oclgrind):
    done = run(sys.executable, "-c", RACE, RELEASE / "libvitrum.so", **oclgrind)
    assert done.returncode == 0 and "data race" in done.stderr, done.stderr


@pytest.mark.parametrize("traced", [False, True], ids=["verbose", "trace"])
def test_a_crash_loses_no_record_that_waited_for_events(tmp_path, traced):
    program, log = tmp_path / "crash", tmp_path / "log.jsonl"
    library = [RELEASE / "libvitrum.so", f"-Wl,-rpath,{RELEASE}"]
    build(
        "cc",
        CUDA.parent / "gpu_crash.c",
        f"-I{CUDA.parent.parent}/include",
        *library,
        "-o",
        program,
    )
    pocl = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_DEVICES": "pthread"}
    if traced:
        report = run(RELEASE / "vitrum", "trace", "--log", log, "--", program, **pocl).stderr
        assert "Unfinished: endless" in report
    else:
        logging = {"VITRUM_VERBOSE_FORMAT": "json", "VITRUM_VERBOSE_OUTPUT": str(log)}
        run(program, VITRUM_VERBOSE="1", **logging, **pocl)
    records = [json.loads(line) for line in log.read_text().splitlines()]
    found = [(it["event"], it["routine"]) for it in records if "timing" in it]
    ended = [("call", "zeros"), ("call", "brief"), ("call", "brief")]
    assert sorted(found) == sorted(ended + [("unfinished", "endless")] * traced)


def test_a_driver_that_is_too_old_is_a_reason(tmp_path):
    (tmp_path / "old.c").write_text("int cuInit(unsigned flags) { return 0; }")
    build("cc", "-shared", tmp_path / "old.c", "-o", tmp_path / "libcuda.so")
    found, done = info(LD_LIBRARY_PATH=str(tmp_path))
    assert "too old: it lacks cu" in found["absent"]["cuda"] and not done.stderr


def test_the_cuda_layer_on_a_stand_in(tmp_path):
    """The driver is on the loader's path behind a stub, and the libraries are where pip puts them."""
    environment = tmp_path / "pyenv/versions/3.11.9"
    site = environment / "lib/python3.11/site-packages"
    wheel = site / "nvidia/cu13/lib"
    wheel.mkdir(parents=True)
    driver = tmp_path / "libcuda.so.1"
    (tmp_path / "stub.c").write_text("int cuInit(unsigned flags) { return 34; }")
    build("cc", "-shared", tmp_path / "stub.c", "-o", tmp_path / "libcuda.so")

    def library(compiler, source, path, *flags):
        name = f"-Wl,-soname,{path.name}"
        build(compiler, "-shared", "-fPIC", f"-I{CUDA_HEADERS}", name, source, *flags, "-o", path)

    library("c++", CUDA / "driver.cpp", driver)
    paths = [f'-DON_HOST="{CUDA}/on_host.h"', f'-DOUTPUT="{tmp_path}"']
    library("c++", CUDA / "nvrtc.cpp", wheel / "libnvrtc.so.13", *paths)
    build("cc", "-O1", "-fPIC", "-c", CUDA / "libraries.c", "-o", tmp_path / "libraries.o")
    for name in ["libcublas.so.13", "libcusolver.so.12", "libcufft.so.12"]:
        library("cc", tmp_path / "libraries.o", wheel / name, driver, "-lm")
    variables = {
        "LD_LIBRARY_PATH": str(tmp_path),
        "PYTHONPATH": str(site),
        "OCL_ICD_VENDORS": str(wheel),
    }

    found, done = info("--check", **variables)
    second = found["devices"][2]
    facts = [second[key] for key in ["name", "kind", "isa", "device_id", "client_id"]]
    assert facts == ["cuda:1", "Stand-in 1", "sm_75", 1, 2]
    assert second["attributes"]["uuid"] == "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"
    # The host cannot assemble mma.sync, and the stand-in's speed means nothing.
    rest = {key: it for key, it in unsuccessful(found["checks"]).items() if it != "slow"}
    assert done.returncode == 1 and rest == {
        ("cuda:0", "dump of a tensor-core fragment"): "failed",
        ("cuda:1", "dump of a tensor-core fragment"): "skipped",
        ("cuda:1", "gemm bf16 to bf16"): "skipped",
        ("cuda:1", "gemm bf16 to f32"): "skipped",
    }, (found["checks"], done.stderr)
    modes = [it["detail"].split()[-1] for it in found["checks"] if "math mode" in it["check"]]
    assert modes == ["tf32", "f16", "bf16", "f32", "f16", "f32"]

    found, _ = info(STAND_IN_EMPTY="1", **variables)
    assert "CUDA_ERROR_NO_DEVICE" in found["absent"]["cuda"]

    def gemm(command=RELEASE / "vitrum", **changes):
        done = run(command, "info", "--json", "--check", "cuda:0", **variables | changes)
        return next(
            it for it in json.loads(done.stdout)["checks"] if it["check"] == "gemm f32 to f32"
        )

    # The script for a borrowed machine, with a sanitizer that finds a race and nothing else.
    (kit := tmp_path / "kit").mkdir()
    (kit / "vitrum").symlink_to(RELEASE / "vitrum")
    shutil.copy(CUDA.with_name("gpu-check"), kit / "check")
    sanitizer = (
        '#!/bin/sh\ntest $2 = racecheck && echo "SUMMARY: 1 hazard" || echo "SUMMARY: 0 errors"'
    )
    (kit / "compute-sanitizer").write_text(sanitizer)
    (kit / "compute-sanitizer").chmod(0o755)
    done = run(kit / "check", kit / "results", PATH=f"{kit}:{os.environ['PATH']}", **variables)
    verdicts = dict(re.findall(r"(?m)^(\S+): (\w+)", done.stdout))
    steps = ["check-cuda0", "check-cuda1", "memcheck", "racecheck", "synccheck"]
    assert [verdicts[it] for it in steps] == ["FAILED", "ok", "ok", "FAILED", "ok"]
    assert done.returncode == 1

    # An environment that is not activated, and one of pyenv's.
    (environment / "bin").mkdir()
    (environment / "bin/vitrum").symlink_to(RELEASE / "vitrum")
    assert gemm(environment / "bin/vitrum", PYTHONPATH="")["verdict"] == "ok"
    (shims := tmp_path / "pyenv/shims").mkdir()
    (shims / "python3").touch()
    assert gemm(PYTHONPATH="", PATH=f"{shims}:{os.environ['PATH']}")["verdict"] == "ok"

    # CUDA 13's libraries do not run on a driver of CUDA 12, even from the loader's path.
    older = {"STAND_IN_12": "1", "LD_LIBRARY_PATH": f"{tmp_path}:{wheel}"}
    assert gemm(**older)["detail"].endswith("the pip wheel nvidia-cublas-cu12")
    (folder := site / "nvidia/cublas/lib").mkdir(parents=True)
    (wheel / "libcublas.so.13").unlink()
    build("cc", "-shared", tmp_path / "stub.c", "-o", wheel / "libcublas.so.13")
    library("cc", tmp_path / "libraries.o", folder / "libcublas.so.12", driver, "-lm")
    assert gemm(**older)["verdict"] == "ok"


COMPILE = r"""
import ctypes as c, sys
lib, kernel, device = c.CDLL(sys.argv[1]), c.c_void_p(), c.c_int()
text, *options = (it.encode() for it in sys.argv[2:])
listed = (c.c_char_p * len(options))(*options)
source = (c.c_char_p * 5)(b"k", text, c.addressof(listed), len(options))
assert not lib.vitrum_gpu_device_find(b"cuda:0", c.byref(device))
lib.vitrum_gpu_kernel_create(c.byref(kernel), device, source, None, None)
lib.vitrum_last_error.restype = c.c_char_p
print(lib.vitrum_last_error())
"""


def assert_compiles(folder, text, *options, **variables):
    """Real NVRTC compiles the kernel `k`, and the stand-in driver in `folder` is asked to load it."""
    flags = ["-shared", "-fPIC", f"-I{CUDA_HEADERS}"]
    build("c++", *flags, CUDA / "driver.cpp", "-o", folder / "libcuda.so.1")
    variables |= {"LD_LIBRARY_PATH": str(folder), "VIRTUAL_ENV": "", "PATH": "/usr/bin"}
    library = RELEASE / "libvitrum.so"
    if "STAND_IN_12" not in variables:
        # NVRTC 13 keeps its cache through a private table of the driver's, which the stand-in lacks.
        options += ("--no-cache",)
    done = run("/usr/bin/python3", "-c", COMPILE, library, text, *options, **variables)
    assert "cuModuleLoadData" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("version", [12, 13])
def test_a_kernel_for_cutlass_compiles_unchanged(tmp_path, version):
    apart = RELEASE.parent / "apart"
    wheels = {"PYTHONPATH": str(apart), "STAND_IN_12": "1"}
    if version == 13:
        wheels = {"PYTHONPATH": sysconfig.get_path("purelib")}
    include = f"-I{apart}/cutlass_library/source/include"
    assert_compiles(tmp_path, (CUDA / "cutlass.cu").read_text(), include, **wheels)


@pytest.mark.parametrize("headers", ["include", "targets/x86_64-linux/include"])
def test_headers_are_found_beside_nvrtc_on_the_loaders_path(tmp_path, headers):
    (tmp_path / "lib").mkdir()
    for library in (CUDA_HEADERS.parent / "lib").glob("libnvrtc*"):
        shutil.copy(library, tmp_path / "lib")
    (tmp_path / headers).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / headers).symlink_to(CUDA_HEADERS)
    assert_compiles(tmp_path / "lib", "#include <cuda_fp16.h>\n__global__ void k(__half) {}")


def test_the_cuda_header_alone_prints_cutlasss_layout(tmp_path):
    include = f"-I{CUDA.parent.parent}/include"
    flags = ["-Wall", "-Wextra", "-Werror", "-pthread", "-include", CUDA / "on_host.h", include]
    build("c++", *flags, "-x", "c++", CUDA / "alone.cu", "-o", tmp_path / "alone")

    def framed(title, lines):
        return f"\n{title}\n\n{lines}\n{'*' * 59}\n\n"

    fragments = f"{'*' * 19}Dumping the fragments{'*' * 19}"
    threads = "".join(f"TB0 W{t // 32} T{t % 32}: {t}.5 16777216 \n" for t in range(33))
    assert run(tmp_path / "alone").stdout == (
        framed(fragments, threads)
        + framed(fragments, "TB0 W0 T0: -9007199254740993 \n")
        + framed("********Dumping the shared memory of TB 0*******", "0 1.25 2.5 3.75 \n4 \n")
        + "dump: N is 35, but must be from 0 to 34\ndump: ptr is null\n"
    )
