# Bioassays above control mortality, by a general optimiser and numerical derivatives. Usage: Rscript values.R
d <- read.csv("../../../examples/assay.csv", stringsAsFactors = TRUE)
dosed <- d$conc > 0; d$x <- log10(ifelse(dosed, d$conc, 1))

assay <- function(formula, F, dead = d$dead, fixed = NULL) {
  X <- model.matrix(formula, d); k <- ncol(X)
  p <- function(b) { c <- if (is.null(fixed)) b[k + 1] else fixed; c + (1 - c) * F(c(X %*% b[1:k])) * dosed }
  loss <- function(b) if (any(p(b) <= 0)) 1e10 else -sum(dbinom(dead, d$total, pmin(p(b), 1), log = TRUE))
  b <- c(-1, -1, 2, rep(0, k - 3), if (is.null(fixed)) .1)
  for (round in 1:20) b <- optim(b, loss, control = list(reltol = 1e-16, maxit = 20000))$par
  J <- sapply(seq_along(b), function(j) { h <- 1e-6 * (seq_along(b) == j); (p(b + h) - p(b - h)) / 2e-6 })
  V <- solve(crossprod(J, J * d$total / p(b) / (1 - p(b))))
  list(b = b, V = V, p = p(b), J = J, loglik = -loss(b), squares = (dead - d$total * p(b))^2 / (d$total * p(b) * (1 - p(b))))
}
# Fieller's limits are the log doses x at which a Wald test of contrast(x) = target just rejects.
fieller <- function(m, contrast, target, critical = qnorm(.975), scale = 1) {
  z <- function(x) { a <- c(contrast(x), 0)[seq_along(m$b)]; (sum(a * m$b) - target) / sqrt(scale * c(a %*% m$V %*% a)) }
  10^sapply(c(0, -critical, critical), function(at) uniroot(function(x) z(x) - at, c(-2, 3), tol = 1e-12)$root)
}
told <- function(m, quantile, ...) list(
  coefficients = m$b[1:3], loglik = m$loglik, share = m$b[4],
  ed99 = fieller(m, function(x) c(1, 1, x), quantile(.99), ...), ratio = fieller(m, function(x) c(0, 1, x), 0, ...))

parallel <- assay(~ compound + x, pnorm); separate <- assay(~ compound * x, pnorm)
scattered <- pmin(30, pmax(0, d$dead + c(-4, 0, 4) * (d$conc < 16))); rough <- assay(~ compound + x, pnorm, scattered)
dispersion <- sum(rough$squares) / 44
rows <- c(4, 37); half <- with(parallel, qnorm(.975) * sqrt(rowSums((J %*% V) * J)) / p / (1 - p))
values <- list(
  probit = told(parallel, qnorm),
  logit = told(assay(~ compound + x, plogis), qlogis),
  cloglog = told(assay(~ compound + x, function(eta) -expm1(-exp(eta))), function(p) log(-log(1 - p))),
  abbott = told(assay(~ compound + x, pnorm, fixed = 26 / 180), qnorm),
  scattered = c(told(rough, qnorm, qt(.975, 44), dispersion), list(dead = scattered, dispersion = dispersion)),
  separate = with(separate, list(
    slope = c(b[3], b[3] + b[4]), se = sqrt(c(V[3, 3], sum(V[3:4, 3:4]))), parallelism = 2 * (loglik - parallel$loglik),
    chi_square = c(tapply(squares[dosed], d$compound[dosed], sum), use.names = FALSE),
    ed50 = fieller(separate, function(x) c(1, 1, x, x), 0))),
  predicted = list(rows = rows - 1, values = plogis(qlogis(parallel$p) + outer(half, c(0, -1, 1)))[rows, ]))
writeLines(jsonlite::toJSON(values, auto_unbox = TRUE, digits = 9, na = "null"), "values.json")
