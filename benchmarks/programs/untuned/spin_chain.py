"""A quench of a spin chain as a matrix product state: complex contractions, QR and truncated SVDs."""

import numpy as np

SITES, BOND, STEPS = 24, 48, 60

x, z, one = np.array([[0, 1], [1, 0]]), np.diag([1, -1]), np.eye(2)
coupling = np.kron(z, z) + 0.45 * (np.kron(x, one) + np.kron(one, x)) + 0.4 * np.kron(z, one)
energies, states = np.linalg.eigh(coupling)
gate = (states * np.exp(-0.15j * energies) @ states.T).reshape(2, 2, 2, 2)

chain = [np.full((1, 2, 1), 0.5**0.5, complex) for _ in range(SITES)]
entropy = 0.0
for _ in range(STEPS):
    for site in range(SITES - 1):
        pair = np.tensordot(chain[site], chain[site + 1], 1)
        pair = np.tensordot(pair, gate, ([1, 2], [2, 3])).transpose(0, 2, 3, 1)
        u, s, vh = np.linalg.svd(pair.reshape(2 * len(pair), -1), full_matrices=False)
        s = s[:BOND] / np.linalg.norm(s[:BOND])
        chain[site] = u[:, :BOND].reshape(-1, 2, len(s))
        chain[site + 1] = (s[:, None] * vh[:BOND]).reshape(len(s), 2, -1)
        entropy -= float(s**2 @ np.log(s**2 + 1e-300))
    for site in range(SITES - 1, 0, -1):
        q, r = np.linalg.qr(chain[site].reshape(len(chain[site]), -1).T)
        chain[site] = q.T.reshape(q.shape[1], 2, -1)
        chain[site - 1] = chain[site - 1] @ r.T
print(f"result entropy {entropy:.10e}")
