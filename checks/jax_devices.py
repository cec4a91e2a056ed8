"""Uses the PJRT plugin from JAX: `jax_devices.py LIBRARY SCENE [ARG...]`. It prints JSON."""

import json
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src import xla_bridge

TYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
complex64 complex128 int2 int4 uint2 uint4 float4_e2m1fn float8_e3m4 float8_e4m3 float8_e4m3fn
float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"""


def assert_same(found: Any, expected: Any) -> None:
    found = np.asarray(found)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), (found, expected)
    assert found.tobytes() == expected.tobytes(), (found, expected)


def tour() -> list[list[Any]]:
    """Sends a transposed array to each device, on to the next, and back. Describes the devices."""
    devices = jax.devices("vitrum")
    array = np.random.default_rng(0).random((30, 70), np.float32).T
    for device, following in zip(devices, devices[1:] + devices[:1], strict=True):
        there = jax.device_put(array, device)
        further = jax.device_put(there, following)
        assert (there.device, further.device) == (device, following)
        assert_same(there, array)
        assert_same(further, array)
    return [
        [it.id, it.process_index, it.device_kind, repr(it), str(it), it.memory_bytes]
        for it in devices
    ]


def arrays() -> str:
    """Tries every type and odd layouts, and JAX's own CPU. Returns the error of a computation."""
    jax.config.update("jax_enable_x64", True)
    devices, own = jax.devices("vitrum"), jax.devices()[0]
    numbers = np.random.default_rng(1).integers(0, 100, (4, 5, 6))
    for name in TYPES.split():
        whole = numbers.astype(jnp.dtype(name))
        repeated = np.broadcast_to(whole[0, 0], (3, 6))
        views = [whole.transpose(2, 0, 1), whole[::-1, ::2, ::-3], repeated, whole[:, :0]]
        for view in [whole, *views, whole[1, 2, 3, ...]]:
            for device in devices:
                assert_same(jax.device_put(view, device), view)

    spread = jax.NamedSharding(jax.sharding.Mesh(devices, "x"), jax.P(None, None, "x"))
    assert_same(jax.device_put(numbers, spread), numbers)

    assert own.platform == "cpu"
    there = jax.device_put(jnp.arange(3) * 2, devices[1])
    assert_same(jax.device_put(there, own) + 1, np.array([1, 3, 5]))
    try:
        return str(there + 1)
    except jax.errors.JaxRuntimeError as error:
        return str(error)


def rank(address: str, index: str) -> list[list[Any]]:
    """Takes the tour as one of a job's two processes."""
    jax.distributed.initialize(
        address,
        num_processes=2,
        process_id=int(index),
        coordinator_bind_address=address,
        cluster_detection_method="deactivate",
        initialization_timeout=120,
    )
    assert jax.process_index("vitrum") == int(index)
    assert jax.devices("vitrum")[0].process_count == 2
    return tour()


if __name__ == "__main__":
    library, scene, *arguments = sys.argv[1:]
    xla_bridge.register_plugin("vitrum", priority=-1, library_path=library)
    print(json.dumps(globals()[scene](*arguments)))
