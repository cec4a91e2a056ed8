# mypy: disable-error-code="import-untyped,import-not-found"
"""SciPy's sparse and iterative solvers, an optimizer and a stiff ODE."""

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spl
from scipy.integrate import solve_ivp
from scipy.optimize import minimize, rosen, rosen_der
from steps import rng, step

line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(250, 250))
laplace = sp.kronsum(line, line, format="csc")
b = rng.normal(size=250 * 250)


@step
def superlu() -> object:
    return [spl.splu(laplace).solve(b) for _ in range(2)]


@step
def cg() -> object:
    return spl.cg(laplace, b, rtol=1e-10)[0]


@step
def arpack() -> object:
    matrix = sp.random(20000, 3000, 0.003, random_state=rng, format="csr")
    return spl.svds(matrix, 40, random_state=0)[1]


@step
def lbfgs() -> object:
    return minimize(rosen, np.zeros(500), jac=rosen_der, method="L-BFGS-B").x.round(2)


@step
def stiff_ode() -> object:
    D = -1e4 * line.toarray()
    start = np.sin(np.linspace(0, np.pi, 250)) + 0.1 * rng.normal(size=250)
    solved = solve_ivp(lambda _, u: D @ u + u - u**3, (0, 1), start, "Radau", rtol=1e-9, atol=1e-11)
    return solved.y[:, -1]
