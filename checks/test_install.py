"""The command from `cargo install --git`, and the prefix that it writes."""

import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import RELEASE, SYSTEM
from installed import HERE, INSTALLS, User

PROJECT = HERE / "project"
LIBRARIES = {"lib": "libvitrum.so", "tap": "libvitrum_tap.so", "pjrt": "libvitrum_pjrt.so"}
PRODUCT = [sys.executable, "-c", "import numpy; numpy.ones((3, 4)) @ numpy.ones((4, 5))"]


@pytest.fixture
def user(tmp_path):
    return User(tmp_path, INSTALLS / "cargo/bin")


@pytest.fixture
def prefix(user):
    """One that was moved after the install, and has a space in its name."""
    user("vitrum", "install", "first")
    return (user.folder / "first").rename(user.folder / "the prefix")


def path(user, part, **variables):
    return Path(user("vitrum", "path", part, **variables).stdout.removesuffix("\n"))


def multiplies(user, *before, **variables):
    done = user(*before, "vitrum", "run", "--log", "log", "--", *PRODUCT, **variables)
    [call] = user.products()
    assert call["impl"].startswith(("jit", "precompiled")), done.stderr


def test_the_main_job_runs_from_an_empty_folder(user):
    user.does_the_main_job("vitrum", "run", "--log", "log", "--", sys.executable)


def test_it_carries_the_libraries_that_every_other_check_runs_on(user):
    # So they too have the frame pointers that test_tools.py needs.
    for part, name in LIBRARIES.items():
        unpacked = path(user, part)
        assert unpacked.is_relative_to(user.home / ".cache/vitrum") and unpacked.name == name
        assert unpacked.read_bytes() == (RELEASE / name).read_bytes()
    assert (path(user, "include") / "vitrum.h").is_file()


def test_only_the_user_can_write_what_is_unpacked_whatever_the_umask(user):
    user("sh", "-c", "umask 0; vitrum path lib && vitrum path include")
    modes = [it.lstat().st_mode for it in user.home.rglob("*")]
    assert len(modes) > 15 and not any(mode & 0o022 for mode in modes)


def test_everyone_can_read_a_prefix_whatever_the_umask(user):
    user("sh", "-c", "umask 077; vitrum install a/prefix")
    modes = [it.stat().st_mode & 0o777 for it in user.folder.rglob("*")]
    assert len(modes) > 15 and set(modes) == {0o755, 0o644}


def test_another_builds_library_beside_the_command_is_not_used(user):
    shutil.copy(INSTALLS / "cargo/bin/vitrum", user.folder)
    (user.folder / "libvitrum.so").write_text("stale")
    multiplies(user, PATH=str(user.folder))


def test_many_first_runs_at_once_each_get_a_whole_file(user):
    check = f"cmp $(vitrum path lib) {shlex.quote(str(RELEASE / 'libvitrum.so'))}"
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: user("sh", "-c", check), range(12)))
    assert os.listdir(path(user, "lib").parent) == ["libvitrum.so"]


def test_no_home_and_names_that_the_loader_would_split(user):
    awkward = user.folder / "a b:c"
    awkward.mkdir(mode=0o700)
    multiplies(user, HOME=None, TMPDIR=awkward)
    assert path(user, "tap", HOME=None, TMPDIR=awkward).is_relative_to(awkward)


def with_mounts(*mounts):
    """Puts empty file systems over folders, for one command and in a namespace of its own."""
    script = "".join(f"mount -t tmpfs -o mode=700,{how} none {where} && " for where, how in mounts)
    return ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", script + 'exec "$@"', "-"]


@pytest.mark.parametrize("how", ["noexec", "ro", "size=64k"])
def test_a_home_that_cannot_serve_is_passed_over(user, how):
    multiplies(user, *with_mounts((user.home, how)), TMPDIR=user.folder)
    assert list(user.folder.glob("vitrum-*/lib-*/libvitrum.so"))


def test_with_nowhere_to_unpack_each_reason_is_given(user):
    # The command is opened first, in case the mounts hide the checkout.
    opened = ["sh", "-c", 'exec "$@" 3<"$(command -v vitrum)"', "-"]
    nowhere = [*opened, *with_mounts(("/var/tmp", "ro"), ("/tmp", "noexec")), "/proc/self/fd/3"]
    complaint = user(*nowhere, "run", "true", HOME=None, status=1).stderr
    assert "Set XDG_CACHE_HOME" in complaint
    assert "mounted noexec" in complaint and "Read-only file system" in complaint
    user(*nowhere, "info", HOME=None)


def computes_on_vitrum(user, program, routine, **variables):
    printed = user(program, VITRUM_VERBOSE="1", **variables).stdout
    assert f"] {routine}(" in printed and printed.endswith("\n11 17\n"), printed


def test_a_cmake_project_links_in_three_languages(user, prefix):
    configure = ["cmake", "-S", PROJECT, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"]
    version = user("vitrum", "--version").stdout.split()[1]
    user(*configure, f"-DWANTED={version};EXACT")
    user("cmake", "--build", "build")
    for program, routine in {"in_c": "dgemm", "in_cpp": "sgemm", "in_fortran": "dgesv"}.items():
        computes_on_vitrum(user, f"build/{program}", routine)
    user(*configure, "-DWANTED=0.0.1")
    for wanted in "99", f"0.0.1...<{version}":
        assert "compatible" in user(*configure, f"-DWANTED={wanted}", status=1).stderr


@pytest.mark.parametrize(
    ("compiler", "source", "routine"),
    [("cc", "product.c", "dgemm"), ("gfortran", "solve.f90", "dgesv")],
)
def test_pkg_config_gives_all_that_a_program_needs(user, prefix, compiler, source, routine):
    ask = ["pkg-config", "--cflags", "--libs", "vitrum >= 0.1"]
    flags = shlex.split(user(*ask, PKG_CONFIG_PATH=prefix / "lib/pkgconfig").stdout)
    user(compiler, PROJECT / source, *flags)
    computes_on_vitrum(user, "./a.out", routine)


def test_the_prefix_stands_in_for_the_systems_blas_only_when_asked(user, prefix):
    user("cc", f"-I{prefix}/include", PROJECT / "product.c", SYSTEM / "blas/libblas.so.3")
    assert user("./a.out", VITRUM_VERBOSE="1", LD_LIBRARY_PATH=prefix / "lib").stdout == "11 17\n"
    computes_on_vitrum(user, "./a.out", "dgemm", LD_LIBRARY_PATH=prefix / "lib/vitrum")
