"""The wheel needs no glibc after 2.17. `.ci/portable` has unpacked that one, so it also runs there."""

import json
import platform
import re
import sys
import zipfile

import pytest
from installed import HERE, INSTALLS, User

PORTABLE = INSTALLS.parent / "portable"
OLD = PORTABLE / "sysroot/lib64"
ALLOWED = re.compile(r"ld-linux-.*|lib(c|m|dl|rt|pthread|gcc_s)\.so\.\d")


@pytest.fixture
def wheel():
    [file] = (INSTALLS / "wheel").glob("*.whl")
    return file


@pytest.fixture
def user(tmp_path, wheel):
    with zipfile.ZipFile(wheel) as archive:
        [name] = (it for it in archive.namelist() if it.endswith("/scripts/vitrum"))
        (tmp_path / "vitrum").write_bytes(archive.read(name))
    (tmp_path / "vitrum").chmod(0o755)
    return User(tmp_path, tmp_path)


def test_auditwheel_confirms_the_tag(user, wheel):
    tag = f"manylinux_2_17_{platform.machine()}"
    shown = " ".join(user(sys.executable, "-m", "auditwheel", "show", wheel).stdout.split())
    assert tag in wheel.name and f'the following platform tag: "{tag}"' in shown, shown


@pytest.mark.parametrize("part", ["lib", "tap", "pjrt"])
def test_the_libraries_inside_the_command_need_no_more(user, part):
    """auditwheel takes them for data."""
    library = user("vitrum", "path", part).stdout.strip()
    headers = user("objdump", "--private-headers", library).stdout
    assert all(ALLOWED.fullmatch(it) for it in re.findall(r"NEEDED +(\S+)", headers)), headers
    assert max(map(int, re.findall(r" GLIBC_2\.(\d+)", headers))) <= 17, headers
    assert max(map(int, re.findall(r" GCC_(\d+)", headers))) <= 4, headers


@pytest.mark.parametrize("loading", ["linked", "plugin"])
@pytest.mark.parametrize(("mode", "kernels"), [("run", "jit|precompiled"), ("trace", "blas.so")])
def test_a_program_is_seen_on_that_glibc(user, loading, mode, kernels):
    """There libdl and libpthread are apart from libc, and the linked program has neither."""
    [loader] = OLD.glob("ld-linux-*")
    cc = [PORTABLE / "cc", "-std=c99"]
    blas = HERE.parent / "crates/command/tests/command/plain_blas.c"
    user(*cc, "-shared", "-fPIC", "-o", "blas.so", blas)
    flags = ["-DPLUGIN", "-ldl"] if loading == "plugin" else ["./blas.so"]
    user(*cc, f"-Wl,--dynamic-linker={loader}", "-o", "program", HERE / "old_glibc.c", *flags)
    command = [loader, user.folder.parent / "vitrum", mode, "--log", "log", "--", "./program"]
    # On a busy machine a worker may come too late for many products.
    count = 400 if mode == "run" else 2
    variables = {"LD_LIBRARY_PATH": f"{OLD}:{PORTABLE}/lib", "VITRUM_NUM_THREADS": "2"}
    done = user(*command, str(count), **variables)
    calls = user.products()
    assert done.stdout == "300 on glibc 2.17\n" and f"{count} calls in " in done.stderr, done.stderr
    assert len(calls) == count
    for call in calls:
        assert re.match(kernels, call["impl"]), json.dumps(call)
    assert mode == "trace" or max(call["threads"] for call in calls) == 2
