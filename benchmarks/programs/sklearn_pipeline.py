# mypy: disable-error-code="import-untyped,import-not-found"
"""scikit-learn on a table: PCA, ridge, logistic regression, k-means, NMF, a mixture and a small MLP."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, PCA
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from steps import rng, step

warnings.filterwarnings("ignore", message=".*(onverge|aximum).*")
centres = rng.normal(size=(20, 300))
label = rng.integers(20, size=12000)
X = 0.3 * centres[label] + rng.normal(size=(12000, 300))
y = X @ rng.normal(size=300) + rng.normal(size=12000)


@step
def pca_auto() -> object:
    return PCA(30).fit(X).explained_variance_


@step
def pca_full() -> object:
    return PCA(30, svd_solver="full").fit(X).explained_variance_


@step
def pca_randomized() -> object:
    return PCA(30, svd_solver="randomized", random_state=0).fit(X).explained_variance_


@step
def linear() -> object:
    return LinearRegression().fit(X, y).coef_


@step
def ridge() -> object:
    return [Ridge(alpha).fit(X, y).coef_ for alpha in (0.1, 1, 10, 100)]


@step
def ridge_cv() -> object:
    return RidgeCV().fit(X, y).coef_


@step
def logistic() -> object:
    return LogisticRegression(max_iter=30).fit(X, label).coef_


@step
def kmeans() -> object:
    return KMeans(20, n_init=2, max_iter=20, random_state=0).fit(X).inertia_


@step
def knn() -> object:
    return KNeighborsClassifier().fit(X, label).kneighbors(X[:2000])[0]


@step
def nmf() -> object:
    return NMF(20, max_iter=30, random_state=0).fit(np.abs(X)).reconstruction_err_


@step
def mixture() -> object:
    return GaussianMixture(10, max_iter=10, tol=0, random_state=0).fit(X[:, :60]).lower_bound_


@step
def mlp() -> object:
    return MLPClassifier((128,), max_iter=5, random_state=0).fit(X, label).loss_
