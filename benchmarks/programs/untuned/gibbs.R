# A Gibbs sampler for Bayesian regression, with a prior variance for each coefficient.
set.seed(0)
n <- 2000
p <- 120
X <- matrix(rnorm(n * p), n)
y <- drop(X[, 1:10] %*% rnorm(10)) + rnorm(n)
gram <- crossprod(X)
moment <- crossprod(X, y)
noise <- 1
prior <- rep(1, p)
total <- numeric(p)
for (draw in 1:4000) {
  root <- chol(gram / noise + diag(1 / prior))
  beta <- drop(backsolve(root, backsolve(root, moment / noise, transpose = TRUE) + rnorm(p)))
  noise <- sum((y - X %*% beta)^2) / rchisq(1, n)
  prior <- (0.1 + beta^2) / rchisq(p, 3)
  total <- total + beta
}
cat(sprintf("result gibbs %.10e\n", sum(abs(total))))
