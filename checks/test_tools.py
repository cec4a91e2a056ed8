"""Generated code as perf, GDB, VTune's interface and `vitrum disasm` see it, and older processors."""

import json
import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from conftest import RELEASE

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parent / "include"
LOG = {"VITRUM_VERBOSE": "2", "VITRUM_VERBOSE_FORMAT": "json"}

generates_code = pytest.mark.skipif(
    "avx2" not in Path("/proc/cpuinfo").read_text(), reason="kernels are generated from AVX2 up"
)


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder that is also its home, where `hot_loop` has been built."""

    def run(*command, **variables):
        own = {"HOME": str(tmp_path), "LD_LIBRARY_PATH": str(RELEASE), "VITRUM_NUM_THREADS": "1"}
        environment = os.environ | own | variables
        done = subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    run("cc", f"-I{INCLUDE}", HERE / "hot_loop.c", f"-L{RELEASE}", "-lvitrum", "-o", "hot_loop")
    return run


def records(printed, event):
    every = (json.loads(line) for line in printed.splitlines() if line.startswith("{"))
    return [record for record in every if record["event"] == event]


def kernels(printed):
    return {it["kernel"]: it["bytes"] for it in records(printed, "create") if "bytes" in it}


def hottest(report):
    """The first row's share, and its symbol."""
    row = next(line for line in report.splitlines() if "%" in line and not line.startswith("#"))
    return float(row.split("%")[0]), row.split()[-1]


@generates_code
def test_perf_names_a_kernel_and_walks_from_it_to_main(run):
    record = ["perf", "record", "-o", "perf.data", "-g", "-e", "cpu-clock", "./hot_loop", "400"]
    printed = run(*record, VITRUM_JIT_PROFILE="2", **LOG | {"VITRUM_VERBOSE": "profile_create"})
    share, name = hottest(
        run("perf", "report", "-i", "perf.data", "--stdio", "--no-children", "-g", "none")
    )
    stacks = [
        stack.split()
        for stack in run("perf", "script", "-i", "perf.data", "-F", "ip,sym").split("\n\n")
    ]
    Path(f"/tmp/perf-{records(printed, 'header')[0]['pid']}.map").unlink()

    assert share > 50 and name in kernels(printed)
    inside = [stack for stack in stacks if stack[1:2] == [name]]
    assert inside and all("main" in stack for stack in inside)


@generates_code
def test_perf_annotates_a_kernel_from_the_jitdump(run):
    run(
        "perf",
        "record",
        "-o",
        "perf.data",
        "-k",
        "1",
        "-e",
        "cpu-clock",
        "./hot_loop",
        "400",
        VITRUM_JIT_PROFILE="4",
    )
    run("perf", "inject", "--jit", "-i", "perf.data", "-o", "jit.data")
    share, name = hottest(run("perf", "report", "--stdio", "-i", "jit.data"))
    assert share > 50 and name.startswith("gemm_f32_")
    listing = run("perf", "annotate", "--stdio", "-i", "jit.data", "-s", name)
    assert sum(map(float, re.findall(r"(\d+\.\d+) *:.*vfmadd231ps", listing))) > 20


@generates_code
def test_gdb_stops_in_a_kernel_by_name_and_reaches_main(run):
    name = next(iter(kernels(run("./hot_loop", **LOG))))
    steps = ["set breakpoint pending on", f"break {name}", "run", "stepi 60", "backtrace", "disas"]
    options = [word for step in steps for word in ("-ex", step)]
    printed = run("gdb", "-batch", "-nx", *options, "./hot_loop", VITRUM_JIT_DEBUG="1")
    assert re.search(rf"^#0 .* in {name} ", printed, re.MULTILINE), printed
    assert re.search(r"^#\d+ .* in main ", printed, re.MULTILINE) and "vfmadd231ps" in printed


@generates_code
def test_vtunes_collector_hears_of_every_kernel_unless_the_flag_is_off(run, tmp_path):
    run("cc", "-shared", "-fPIC", HERE / "vtune_collector.c", "-o", "collector.so")
    collector = {"INTEL_JIT_PROFILER64": str(tmp_path / "collector.so")}
    printed = run("./hot_loop", **collector, **LOG)
    heard = re.findall(r"^event 13 (\w+) (\d+) 5548$", printed, re.MULTILINE)
    assert heard and {name: int(size) for name, size in heard} == kernels(printed)
    assert "event" not in run("./hot_loop", VITRUM_JIT_PROFILE="0", **collector)


@generates_code
@pytest.mark.parametrize(
    "limit", [{"VITRUM_MAX_CPU_ISA": "avx2"}, {"DNNL_CPU_ISA_HINTS": "prefer_ymm"}]
)
def test_dumps_have_the_logs_names_and_show_the_limit_at_work(run, tmp_path, limit):
    logged = kernels(run("./hot_loop", VITRUM_JIT_DUMP="1", **limit, **LOG))
    dumps = {path.name: path.stat().st_size for path in tmp_path.glob("*.bin")}
    assert dumps and dumps == {f"vitrum_dump_{name}.bin": size for name, size in logged.items()}
    for dump in dumps:
        listing = run(RELEASE / "vitrum", "disasm", dump)
        assert "ymm" in listing and "zmm" not in listing


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86-64 processors")
@pytest.mark.parametrize(
    ("model", "isa", "code"),
    [
        ("Nehalem", "sse41", "precompiled"),
        ("SandyBridge", "avx", "precompiled"),
        ("Haswell", "avx2", "jit"),
    ],
)
def test_older_processors_get_the_best_that_they_have(run, model, isa, code):
    printed = run("qemu-x86_64", "-cpu", model, "./hot_loop", **LOG)
    ran = [(call["isa"], call["impl"].split(":")[0]) for call in records(printed, "call")]
    assert ran == [(isa, code)] * 2 and "results 384 384" in printed


def test_the_cblas_header_agrees_with_netlibs_and_with_the_library(run):
    header = INCLUDE / "vitrum_cblas.h"
    run("cc", "-fsyntax-only", "-Werror", "-include", "cblas-netlib.h", header)
    declared = set(re.findall(r"cblas_\w+", run("cc", "-E", "-P", header)))
    exported = set(run("nm", "-D", "--defined-only", RELEASE / "libvitrum.so").split())
    assert len(declared) > 140 and declared <= exported
