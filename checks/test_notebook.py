"""`%%vitrum` and a region's calls, in IPython."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import RELEASE

SESSION = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in [
    "%load_ext vitrum\\nimport numpy as np\\ndef gram(a):\\n    return a.T @ a",
    "%%vitrum\\n\\na = np.ones((300, 200))\\ng = gram(a)\\nnp.linalg.eigvalsh(g).shape",
    "import vitrum\\nwith vitrum.record() as calls:\\n    for n in range(90, 99): gram(a[:n])",
    "calls",
    "%%vitrum\\n1 / 0",
]:
    print("succeeded:", shell.run_cell(cell, store_history=True).success)
"""


@pytest.fixture
def session(tmp_path):
    """Gives what the cells print. The package is laid out as by `pip install --target`."""
    packages = shutil.copytree(Path(__file__).parent.parent / "python", tmp_path / "site-packages")
    (packages / "bin").symlink_to(RELEASE)
    path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
    variables = os.environ | {"PYTHONPATH": path, "IPYTHONDIR": str(tmp_path)}

    def run(*command):
        words = [*command, sys.executable, "-c", SESSION]
        return subprocess.check_output(words, env=variables, text=True, timeout=120)

    return run


def test_a_cell_and_a_region_show_their_reports(session):
    _, cell, _, region, failed, _ = session(RELEASE / "vitrum", "trace").split("succeeded: ")
    rows = {" ".join(row.split()[:2]): row for row in cell.splitlines()}
    assert "The cell ran for" in cell and "Out[2]: (200,)" in cell
    assert rows["Cell In[1]:4"].endswith(" 1  return a.T @ a")
    assert rows["Cell In[2]:5"].endswith(" 1  np.linalg.eigvalsh(g).shape")
    assert " 9  return a.T @ a" in region and region.count("dsyrk") <= 5
    assert "ZeroDivisionError" in failed and "The cell ran" not in failed


def test_the_magic_says_how_to_start_the_kernel(session):
    assert "vitrum run -- jupyter lab" in session()
