"""The crates that are meant for a registry, as `cargo package` makes them."""

import os
import shutil
import subprocess
import tarfile

from installed import HERE, INSTALLS

PUBLIC = ["vitrum-service", "vitrum", "vitrum-gpu"]
INTERNAL = [
    f"vitrum-{name}" for name in ("routines", "base", "jit", "blas", "lapack", "fft", "matmul")
]
TARGET = INSTALLS.parent


def cargo(*arguments, folder=HERE.parent):
    # The tests' dependencies are built so, and can then serve here too.
    variables = {"CARGO_TARGET_DIR": str(TARGET), "CARGO_PROFILE_DEV_DEBUG": "false"}
    done = subprocess.run(
        ["cargo", *arguments],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_each_package_compiles_from_its_own_files():
    for old in TARGET.glob("package/*.crate"):
        old.unlink()
    package = ["package", "--locked", "--allow-dirty"]
    cargo(*package, "-p", "vitrum-service")
    # Cargo's verification would generate the code of each crate again for each one above it, which
    # takes minutes. Checking the unpacked packages together finds a missing file as surely.
    cargo(*package, "--no-verify", *(f"--package={name}" for name in PUBLIC + INTERNAL))

    folder = INSTALLS / "packages"
    shutil.rmtree(folder, ignore_errors=True)
    manifest = '[workspace]\nresolver = "3"\nmembers = ["vitrum*"]\n[patch.crates-io]\n'
    for name in PUBLIC + INTERNAL:
        [packed] = TARGET.glob(f"package/{name}-[0-9]*.crate")
        with tarfile.open(packed) as archive:
            archive.extractall(folder)
        manifest += f'{name} = {{ path = "{packed.stem}" }}\n'
        assert "Permission is hereby granted" in (folder / packed.stem / "LICENSE-MIT").read_text()
        assert "Apache License" in (folder / packed.stem / "LICENSE-APACHE").read_text()
    # Packed files all have one old time, by which Cargo would see no change since the last check.
    for file in folder.rglob("*"):
        file.touch()
    (folder / "Cargo.toml").write_text(manifest)
    shutil.copy(HERE.parent / "Cargo.lock", folder)
    cargo("check", "--offline", "--workspace", "--lib", "--examples", folder=folder)
