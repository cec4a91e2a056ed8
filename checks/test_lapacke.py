"""Every LAPACKE name, in both layouts, beside the reference's."""

import ctypes
import itertools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import RELEASE, SYSTEM
from fortran_calls import TYPES, VITRUM, random

HEADER = Path(__file__).resolve().parent.parent / "include/vitrum_lapacke.h"
REFERENCE = ctypes.CDLL(SYSTEM / "liblapacke.so.3")
PROTOTYPES = re.findall(r"(?m)^(\w+) (LAPACKE_(\w)(\w+))\(int layout, (.*)\);", HEADER.read_text())
SCALARS = {"float": ctypes.c_float, "double": ctypes.c_double, "lapack_int": ctypes.c_int}
ELEMENTS = {"float": "s", "double": "d", "lapack_complex_float": "c", "lapack_complex_double": "z"}
# Each option's two cases.
OPTIONS = {"uplo": "LU", "diag": "NU", "side": "LR", "norm": "1I", "jobz": "VN", "range": "AI"}
OPTIONS |= {"jobu": "AS", "jobvt": "AN", "balanc": "BN", "sense": "BN", "sort": "SS"}
OPTIONS |= dict.fromkeys(["jobvl", "jobvr", "jobvs"], "VV")
SIZES = {"m": 6, "n": 6, "k": 4, "nrhs": 2, "il": 2, "iu": 4, "k1": 2, "k2": 5}
SIDE = 9


def test_the_header_agrees_with_the_references_and_with_the_library():
    command = ["cc", "-fsyntax-only", "-Werror", "-include", "lapacke.h", "-std=c11", HEADER]
    subprocess.run(command, check=True)
    assert len(PROTOTYPES) > 380 and all(VITRUM[it[1]] for it in PROTOTYPES)


def chooser(letter):
    real = ctypes.POINTER(SCALARS["float" if letter in "sc" else "double"])
    return ctypes.CFUNCTYPE(ctypes.c_int, real)(lambda value: int(value[0] > 3))


def call(library, prototype, layout, case, spoil=None):
    """Returns the result and every array. Each matrix is the same in either layout."""
    returns, name, letter, stem, parameters = prototype
    words, arrays = [layout], {}
    for seed, parameter in enumerate(parameters.split(", ")):
        kind, star, argument = re.fullmatch(r"(?:const )?(\w+) (\*?)(\w+)", parameter).groups()
        if argument == "select":
            words.append(chooser(letter))
        elif kind == "char":
            letters = OPTIONS.get(argument, "NC" if letter in "cz" else "NT")
            letters = "SN" if (stem[:5], argument) == ("gesdd", "jobz") else letters
            # With N, the reference's geesx writes to an array that it has not allocated.
            letters = "BV" if (stem[:5], argument) == ("geesx", "sense") else letters
            words.append(ctypes.c_char(letters[case].encode()))
        elif not star:
            value = 9000 if "work" in argument else SIDE if argument[:2] == "ld" else 1
            value = 1e-4 if argument == "rcond" else 0 if argument == "abstol" else value
            words.append(SCALARS[kind](SIZES.get(argument, value)))
        elif kind == "lapack_int":
            arrays[argument] = np.zeros(9000, np.int32)
            # An upper triangle is factored from its last column.
            pivots = [1, 1, 3, 2, 5, 4] if case and "uplo" in parameters else [2, 4, 3, 6, 5, 6]
            arrays[argument][:6] = pivots if argument == "ipiv" else 0
        elif f"ld{argument}" in parameters:
            matrix = random(ELEMENTS[kind], SIDE, SIDE, seed=seed) / 3
            np.fill_diagonal(matrix, np.arange(SIDE) * 0.9 + 1.3 + seed / 9)
            matrix = np.triu(matrix) if stem.startswith("trsyl") else matrix
            matrix[1, 1] = np.nan if argument == spoil else matrix[1, 1]
            arrays[argument] = matrix.copy(order="C" if layout == 101 else "F")
        else:
            arrays[argument] = np.ones(9000, TYPES[ELEMENTS[kind]])
        words += [arrays[argument].ctypes] if star else []
    function = library[name]
    function.restype = SCALARS[returns]
    return function(*words), arrays


def comparable(stem, arrays):
    """Leaves out what LAPACK does not specify, and the phases of vectors."""
    is_driver = re.match("(sy|he)(ev|gv)|ges[dv]d|gee|gels[dsy]", stem)
    left_out = ["isuppz", "superb", *(["a", "rcondv"] if is_driver else [])]
    kept = {name: it for name, it in arrays.items() if "work" not in name and name not in left_out}
    # In single precision, rounding can change the order of the eigenvalues.
    if stem.startswith("gee") and arrays["a"].real.itemsize == 4:
        return {name: np.sort(np.abs(kept[name])) for name in ("w", "wr", "wi") if name in kept}
    return {name: np.abs(it) if is_driver and name != "b" else it for name, it in kept.items()}


@pytest.mark.parametrize("letter", TYPES)
def test_each_name_gives_the_references_results_in_both_layouts(letter):
    own = [it for it in PROTOTYPES if it[2] == letter]
    for prototype, case in itertools.product(own, (0, 1)):
        # The reference's row-major wrappers have faults of their own, such as in lantr and lacpy.
        wanted, theirs = call(REFERENCE, prototype, 102, case)
        for layout in (101, 102):
            result, ours = call(VITRUM, prototype, layout, case)
            assert result == pytest.approx(wanted, rel=1e-4), (prototype[1], layout, case)
            assert prototype[0] != "lapack_int" or result == 0, (prototype[1], layout, case)
            for name, it in comparable(prototype[3], theirs).items():
                found = comparable(prototype[3], ours)[name]
                if name == "w" and "I" in OPTIONS["range"][case] and "range" in prototype[4]:
                    found, it = found[:3], it[:3]
                # vitrum keeps its best estimate of the inverse's norm, and the reference its last.
                if name == "rcond":
                    assert it[0] / 2 < found[0] < it[0] + 2e-4, prototype[1]
                    continue
                assert np.allclose(found, it, atol=2e-4), (prototype[1], layout, case, name)


def test_nan_is_refused_at_the_references_position_unless_that_is_switched_off():
    plain = [it for it in PROTOTYPES if it[2] in "dc" and not re.match("la[cs]|.*_work", it[3])]
    for prototype, layout in itertools.product(plain, (101, 102)):
        # The reflectors' unit diagonal is not stored, so vitrum does not look there.
        if not re.match("(or|un)[gm]", prototype[3]):
            ours, theirs = (call(it, prototype, layout, 0, "a")[0] for it in (VITRUM, REFERENCE))
            assert ours == theirs < 0, prototype[1]
    gesv = next(it for it in PROTOTYPES if it[1] == "LAPACKE_dgesv")
    VITRUM.LAPACKE_set_nancheck(0)
    result, arrays = call(VITRUM, gesv, 101, 0, "a")
    VITRUM.LAPACKE_set_nancheck(1)
    assert result == 0 and np.isnan(arrays["b"][:6, :2]).all()


CALL_ALL = """
from test_lapacke import *
for prototype in PROTOTYPES:
    call(REFERENCE, prototype, 102, 0)
"""


@pytest.mark.parametrize("folders", ["lapack:blas", "openblas-pthread"])
def test_every_name_passes_its_trial_and_moves_to_vitrum(folders, tmp_path):
    path = ":".join(f"{SYSTEM}/{it}" for it in folders.split(":"))
    command = [RELEASE / "vitrum", "run", "--log", tmp_path / "log", sys.executable, "-c", CALL_ALL]
    variables = {"LD_LIBRARY_PATH": path, "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run(command, cwd=Path(__file__).parent, env=os.environ | variables, check=True)
    records = map(json.loads, (tmp_path / "log").read_text().splitlines())
    calls = [it for it in records if it["event"] == "call" and it["routine"] != "sdot"]
    assert [it["routine"] for it in calls] == [it[1].split("_")[1] for it in PROTOTYPES]
    # The trial of LAPACKE's geesx meets the same fault of the reference's.
    assert {it["routine"] for it in calls if it["impl"].startswith("lib")} <= {"sgeesx", "dgeesx"}
    assert {(it["args"]["layout"], it["args"].get("info", 0)) for it in calls} == {("col", 0)}
