"""The wheel, installed by pip into a new virtual environment."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap

import pytest
from conftest import SYSTEM
from installed import HERE, INSTALLS, User
from test_jax import DEVICES

PRELUDE = """\
import os, threading
import numpy as np

def multiply(m, size=3):
    np.ones((m, size)) @ np.ones((size, size))

def rows(calls):
    return [call["args"]["m"] for call in calls]
"""


def pip_install(*options):
    [wheel] = (INSTALLS / "wheel").glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", *options, "-q", "--no-index", wheel], check=True)


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip_install("--python", folder / "bin/python", "install")
    # NumPy, JAX and the rest are borrowed, to spare a download.
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.fixture
def user(tmp_path, environment):
    return User(tmp_path, environment / "bin")


@pytest.fixture
def script(user):
    """Runs Python that makes its own assertions. `first` comes before NumPy's import."""

    def run(code, under="run", first="", **variables):
        (user.folder / "script.py").write_text(f"{first}\n{PRELUDE}{textwrap.dedent(code)}")
        command = ["vitrum", under, "--log", "log", "--"] if under else []
        return user(*command, "python", "script.py", **variables)

    return run


def test_the_main_job_runs_from_an_empty_folder(user):
    user.does_the_main_job("vitrum", "run", "--log", "log", "--", "python")


def test_python_m_does_it_too_with_the_environment_not_on_path(user, environment):
    user.does_the_main_job(environment / "bin/python", "-m", "vitrum", "--log", "log", PATH="/none")


def test_python_m_keeps_arguments_flags_and_status(user):
    code = PRELUDE + "import sys; multiply(2); print(sys.argv, sys.flags.optimize); sys.exit(3)"
    options = ["--trace", "--log=log", "-c", code, "--log", "a b"]
    done = user("python", "-O", "-m", "vitrum", *options, status=3)
    assert done.stdout == "['-c', '--log', 'a b'] 1\n"
    assert ["openblas" in call["impl"] for call in user.products()] == [True]
    assert "ISA in use" in user("python", "-m", "vitrum", "info").stdout
    assert "usage: python -m vitrum" in user("python", "-m", "vitrum", status=2).stderr
    assert "missing.py" in user("python", "-m", "vitrum", "missing.py", status=2).stderr


@pytest.mark.parametrize("start", ["-Om vitrum", "-O -mvitrum", "-uOmvitrum"])
def test_python_m_keeps_flags_that_are_run_together(user, start):
    done = user("python", *start.split(), "-c", "import sys; print(sys.flags.optimize)")
    assert done.stdout == "1\n"


def test_a_command_wins_over_a_script_of_its_name(user):
    (user.folder / "info").write_text("print('mine')")
    assert "ISA in use" in user("python", "-m", "vitrum", "info").stdout
    assert user("python", "-m", "vitrum", "./info").stdout == "mine\n"


def test_a_programs_own_module_named_vitrum_does_no_harm(user, script):
    (user.folder / "vitrum.py").touch()
    assert "threadpoolctl will not see" in script("import threadpoolctl").stderr


def test_an_install_with_target_finds_its_command(user):
    pip_install("install", "--target", user.folder / "packages")
    done = user(sys.executable, "-m", "vitrum", "--version", PYTHONPATH="packages", PATH="/none")
    assert done.stdout.startswith("vitrum ")


@pytest.mark.parametrize("under", ["run", "trace"])
def test_a_region_gets_its_own_calls_from_every_thread(user, script, under):
    done = script(
        """
        import vitrum
        os.environ.clear()
        multiply(2)
        with vitrum.record() as outer:
            multiply(3)
            with vitrum.record() as inner:
                thread = threading.Thread(target=multiply, args=[4])
                thread.start()
                thread.join()
            if os.fork() == 0:
                with vitrum.record() as childs:
                    multiply(5)
                os._exit(rows(childs) != [5])
            assert os.wait()[1] == 0
            multiply(6)
        multiply(7)
        assert (rows(outer), rows(inner)) == ([3, 4, 6], [4])
        print(outer.table(top=0))
        assert "3 calls in " in str(outer) and "3 calls in " in repr(outer)
        assert "3 calls in " in outer.table(by="routine") and "6x3x3" not in outer.table("routine")

        with vitrum.record() as none:
            pass
        assert none == [] and str(none) == "no calls"
        try:
            with vitrum.record() as many:
                for _ in range(5000):
                    multiply(8)
                1 / 0
        except ZeroDivisionError:
            print(len(many), "kept")
        """,
        under,
    )
    assert "6x3x3" in done.stdout and "of limit" in done.stdout
    assert done.stdout.endswith("5000 kept\n")
    assert len(user.products()) == 5006


def test_record_says_how_to_start_the_program(user):
    code = "import vitrum\nwith vitrum.record(): print('ran')"
    done = user("python", "-c", code, status=1)
    assert "vitrum.Error" in done.stderr and "python -m vitrum script.py" in done.stderr
    assert done.stdout == ""


def test_a_process_that_outlives_the_command_is_told(script):
    done = script("""
        import time, vitrum
        command, (wait, go) = os.getppid(), os.pipe()
        if os.fork():
            os._exit(len(os.read(wait, 1)) - 1)
        try:
            with vitrum.record():
                os.write(go, b"!")
                while os.path.exists(os.environ["VITRUM_INTERNAL_COLLECTOR"]):
                    time.sleep(0.01)
        except vitrum.Error as error:
            print(error)
        """)
    assert "it has ended" in done.stdout


def test_the_service_functions_steer_the_library_that_the_tap_loads(user, script):
    # The command is another than the wheel's, with a copy of the library of its own.
    first = "import vitrum; vitrum.set_max_cpu_isa(' SSE41')"
    code = """
        vitrum.set_num_threads(1)
        vitrum.set_default_fpmath_mode("tf32")
        vitrum.set_verbose(1)
        with vitrum.record() as calls:
            np.ones((600, 600), "f") @ np.ones((600, 601), "f")
        [call] = calls
        assert vitrum.get_effective_cpu_isa() in ("sse41", "neon")
        assert call["isa"] in ("baseline", "sse41", "neon"), call
        assert (call["threads"], call["fpmath"]) == (vitrum.get_num_threads(), "tf32") == (1, "tf32")
        """
    path = f"{INSTALLS.parent / 'release'}:{user.variables['PATH']}"
    assert "] sgemm(" in script(code, first=first, PATH=path).stdout
    assert not list(user.home.glob(".cache/vitrum/lib-*"))


@pytest.mark.parametrize("parts", [(0, 1), (1, 0)], ids=["after_numpy", "before_numpy"])
def test_they_steer_a_copy_that_stands_in_for_the_systems_blas(user, environment, parts):
    user("vitrum", "install", "prefix")
    [packages] = environment.glob("lib/*/site-packages")
    steps = PRELUDE, "import vitrum; vitrum.set_verbose(1)\n"
    code = "".join(steps[part] for part in parts) + "multiply(2)"
    stand_in = f"{user.folder}/prefix/lib/vitrum:{SYSTEM}/lapack"
    done = user("/usr/bin/python3", "-c", code, PYTHONPATH=packages, LD_LIBRARY_PATH=stand_in)
    assert "] dgemm(" in done.stdout


def test_each_service_function_works_or_says_why_not(user, script):
    done = script(
        """
        import pathlib, pytest

        def refuses(function, value, words, status="invalid_arguments"):
            with pytest.raises(vitrum.Error, match=words) as caught:
                function(value)
            assert caught.value.status == status

        assert vitrum.get_cpu_isa_hints() == "prefer_ymm"
        refuses(vitrum.set_cpu_isa_hints, "no_hints", "hints", "runtime_error")
        for mode in "bf16", "f16", "any", "tf32", "strict":
            vitrum.set_default_fpmath_mode(mode)
            assert vitrum.get_default_fpmath_mode() == mode
        refuses(vitrum.set_default_fpmath_mode, "fast", "'fast', but must be one of strict")
        refuses(vitrum.set_num_threads, 0, "is 0")
        refuses(vitrum.set_num_threads, 2**32 + 1, "out of range")
        refuses(vitrum.set_jit_profiling_flags, 16, "16|0x10")
        refuses(vitrum.set_jit_profiling_jitdumpdir, "a\\0b", "zero byte")
        for switch in vitrum.set_jit_dump, vitrum.set_jit_debug, vitrum.mkl_verbose:
            refuses(switch, 3, "3")
        refuses(vitrum.set_verbose, 3, "3")
        refuses(vitrum.Calls([{}]).table, "colour", "possible values: routine")

        vitrum.set_jit_dump(True)
        vitrum.set_jit_profiling_flags(vitrum.JitProfiling.LINUX_JITDUMP)
        vitrum.set_jit_profiling_jitdumpdir(pathlib.Path("profile"))
        assert vitrum.mkl_verbose(1) == 1
        multiply(20, 20)
        vitrum.onednn_verbose(1)
        multiply(20, 20)
        refuses(vitrum.set_max_cpu_isa, "avx2", "ISA")
        print("version", vitrum.version(), vitrum.version().hash)
        """,
        first="import vitrum; vitrum.set_cpu_isa_hints('prefer_ymm')",
    )
    info = json.loads(user("vitrum", "info", "--json").stdout)
    assert f"version {info['version']} {info['hash']}\n" in done.stdout
    assert "MKL_VERBOSE DGEMM" in done.stdout and "onednn_verbose,v1,primitive" in done.stdout
    if "avx2" in info["isas"]:
        assert list(user.folder.glob("vitrum_dump_*.bin"))
        assert list(user.folder.glob("profile/.debug/jit/*/jit-*.dump"))


def test_the_packages_numbers_are_the_headers(script):
    header = (HERE.parent / "include/vitrum.h").read_text()
    pairs = re.findall(r"vitrum_cpu_isa_(\w+) = (\w+),", header)
    numbers = {name: int(number, 0) for name, number in pairs}
    assert len(numbers) > 12
    code = f"from vitrum._service import _HINTS, _ISAS\nassert {numbers}.items() <= "
    script(code + "(_ISAS | _HINTS).items()", under=None)


def test_threadpoolctl_limits_a_program_that_never_imports_vitrum(user, script):
    # The limit is set before any call has made the tap load the library.
    first = """import sys
assert not {"vitrum", "threadpoolctl"} & set(sys.modules)
import threadpoolctl
limit = threadpoolctl.threadpool_limits(1)"""
    code = """
        with limit:
            for _ in range(50):
                multiply(600, 600)
        for _ in range(50):
            multiply(600, 600)
        [ours] = [it for it in threadpoolctl.threadpool_info() if it["internal_api"] == "vitrum"]
        assert (ours["user_api"], ours["num_threads"]) == ("blas", 2)
        """
    script(code, first=first, VITRUM_NUM_THREADS="2")
    # On a busy machine a worker may come too late for some products.
    threads = [call["threads"] for call in user.products()]
    assert threads[:50] == [1] * 50 and len(threads) == 100 and max(threads[50:]) == 2


@pytest.mark.parametrize("imports", ["vitrum, threadpoolctl", "threadpoolctl, vitrum"])
def test_importing_vitrum_registers_the_controller_in_either_order(script, imports):
    code = f"""
        import {imports}
        vitrum.set_num_threads(3)
        with threadpoolctl.threadpool_limits(1, user_api="blas"):
            assert vitrum.get_num_threads() == 1
        assert vitrum.get_num_threads() == 3
        """
    script(code, under=None)


ORDINARY_JAX = """
import jax
assert jax.default_backend() == "cpu"
assert jax.jit(lambda x: (x @ x).sum())(jax.numpy.ones((3, 3))) == 27
"""


def test_jax_finds_the_plugin_and_other_code_does_not_notice(script):
    code = """
devices = jax.devices("vitrum")
assert [repr(it).split()[0] for it in devices] == ["cpu", "opencl:0", "opencl:1"]
array = np.arange(6.0, dtype="f").reshape(2, 3).T
assert all(np.array_equal(jax.device_put(array, it), array) for it in devices)
"""
    assert "vitrum" not in script(ORDINARY_JAX + code, under=None, **DEVICES).stderr


def test_a_plugin_that_cannot_load_troubles_only_those_who_ask_for_it(script, user, environment):
    # The package without its command.
    [packages] = environment.glob("lib/*/site-packages")
    for part in [packages / "vitrum", *packages.glob("vitrum-*.dist-info")]:
        shutil.copytree(part, user.folder / "a/b/c" / part.name)
    code = """
try:
    jax.devices("vitrum")
except RuntimeError as error:
    print(error)
"""
    done = script(ORDINARY_JAX + code, under=None, PYTHONPATH="a/b/c")
    assert "install the wheel again" in done.stdout and "vitrum" not in done.stderr
