"""The PJRT plugin under real JAX, on the CPU and two PoCL devices."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import RELEASE

PLUGIN = RELEASE / "libvitrum_pjrt.so"
NAMES = ["cpu", "opencl:0", "opencl:1"]
DEVICES = {
    "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
    "POCL_DEVICES": "pthread basic",
    # PoCL otherwise sizes its memory from what the machine has at the moment.
    "POCL_MEMORY_LIMIT": "1",
    "CUDA_VISIBLE_DEVICES": "",
}


def output(*command, **variables):
    inherited = {name: it for name, it in os.environ.items() if "proxy" not in name.lower()}
    environment = inherited | DEVICES | variables
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def scene(*arguments, under=(), **variables):
    script = Path(__file__).with_name("jax_devices.py")
    return json.loads(output(*under, sys.executable, script, PLUGIN, *arguments, **variables))


def described(process):
    """What JAX should say of each device, from what the command says."""
    devices = json.loads(output(RELEASE / "vitrum", "info", "--json"))["devices"]
    assert [it["name"] for it in devices] == NAMES
    return [
        [
            2048 * process + index,
            process,
            it["kind"],
            f"{it['name']} ({it['kind']})",
            it["debug_string"].replace("process_index=0", f"process_index={process}"),
            it["attributes"]["memory_bytes"],
        ]
        for index, it in enumerate(devices)
    ]


def test_the_library_exports_one_name():
    symbols = output("nm", "--dynamic", "--defined-only", "--just-symbols", PLUGIN)
    assert symbols.split() == ["GetPjrtApi"]


@pytest.mark.parametrize("traced", [False, True], ids=["verbose", "trace"])
def test_devices_are_described_and_each_transfer_is_logged(tmp_path, traced):
    log = tmp_path / "log.jsonl"
    if traced:
        devices = scene("tour", under=[RELEASE / "vitrum", "trace", "--log", log, "--"])
    else:
        logging = {"VITRUM_VERBOSE_FORMAT": "json", "VITRUM_VERBOSE_OUTPUT": str(log)}
        devices = scene("tour", VITRUM_VERBOSE="1", **logging)
    assert devices == described(0)

    expected = []
    for first, second in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
        expected += [("upload", first, None), ("transfer", second, first)]
        expected += [("download", first, None), ("download", second, None)]
    records = map(json.loads, log.read_text().splitlines())
    # NumPy makes a BLAS call when it is imported.
    calls = [it for it in records if it["event"] == "call" and it["routine"] != "sdot"]
    assert [(it["routine"], it["device"], it["args"].get("from")) for it in calls] == expected
    assert {(it["args"]["type"], it["bytes"]) for it in calls} == {("f32", 30 * 70 * 4)}


def test_every_type_and_layout_survives_and_computing_is_refused_with_advice():
    error = scene("arrays")
    assert error.startswith("UNIMPLEMENTED: PJRT_Client_Compile") and "device_put" in error


def test_options_come_from_the_environment():
    options = "node_id:2;num_nodes:4;meant_for_another_plugin:1"
    assert scene("tour", JAX_PJRT_CLIENT_CREATE_OPTIONS=options) == described(2)


def test_ids_are_unique_in_a_distributed_job():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{spare.getsockname()[1]}"

    def rank(index):
        # JAX's own CPU back end would listen on the host's public address.
        return scene("rank", address, str(index), JAX_PLATFORMS="vitrum")

    with ThreadPoolExecutor(2) as both:
        assert list(both.map(rank, range(2))) == [described(0), described(1)]
