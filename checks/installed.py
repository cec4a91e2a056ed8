"""What the checks of the installs share. `.ci/build` makes the installs."""

import json
import os
import subprocess
from pathlib import Path

from conftest import RELEASE

INSTALLS = RELEASE.parent / "installs"
HERE = Path(__file__).resolve().parent


class User:
    """Someone with an empty folder, an empty home, and nothing of the checkout in reach."""

    def __init__(self, root, programs):
        self.folder, self.home = root / "empty", root / "home"
        for folder in self.folder, self.home:
            folder.mkdir(mode=0o700)
        self.variables = {"HOME": self.home, "PATH": f"{programs}:{os.defpath}"}

    def __call__(self, *command, status=0, **variables):
        """Runs a command. A variable given as None is left unset."""
        variables = {
            name: it for name, it in (self.variables | variables).items() if it is not None
        }
        pipes = {"capture_output": True, "text": True}
        done = subprocess.run(
            command, env=variables, cwd=self.folder, timeout=300, check=False, **pipes
        )
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-3000:]
        return done

    def products(self):
        """The calls of `gemm` in the file `log`. Importing NumPy makes another."""
        records = map(json.loads, (self.folder / "log").read_text().splitlines())
        return [it for it in records if it["event"] == "call" and it["routine"].endswith("gemm")]

    def does_the_main_job(self, *command, **variables):
        """`command` runs a Python script under `run`, with the log in the file `log`."""
        done = self(*command, HERE / "numpy_products.py", **variables)
        products = self.products()
        assert len(products) == len(json.loads(done.stdout)) > 100
        assert all(call["impl"].startswith(("jit", "precompiled")) for call in products)
        assert "GFLOP/s" in done.stderr and " calls in " in done.stderr
