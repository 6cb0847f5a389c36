# Computes values.json, independently of the project. Run it in the folder above: Rscript intervals/values.R
library(jsonlite)
bacteria <- transform(read.csv("reference/bacteria.csv"), y = y == "y", trt = relevel(factor(trt), "placebo"))
few <- subset(bacteria, ID %in% sort(unique(ID))[seq(1, 50, 2)])

# Mancl and DeRouen's sandwich as their paper gives it: each cluster's residuals, times (I - H)^-1.
corrected <- function(formula, link) {
  m <- glm(formula, binomial(link), few, control = glm.control(epsilon = 1e-14, maxit = 200))
  X <- model.matrix(m) * sqrt(m$weights); r <- residuals(m, "pearson"); B <- solve(crossprod(X))
  scores <- sapply(split(seq_along(r), few$ID), function(i) {
    Xi <- X[i, , drop = FALSE]
    t(Xi) %*% solve(diag(length(i)) - Xi %*% B %*% t(Xi), r[i])
  })
  se <- sqrt(diag(B %*% tcrossprod(scores) %*% B))
  # It is the jackknife of glm's own first step without each cluster.
  steps <- sapply(unique(few$ID), function(id) coef(m) - coef(suppressWarnings(
    glm(formula, binomial(link), few[few$ID != id, ], start = coef(m), control = glm.control(maxit = 1)))))
  stopifnot(all.equal(se, sqrt(rowSums(steps^2)), tolerance = 1e-6, check.attributes = FALSE))
  list(se = se, p = 2 * pt(-abs(coef(m) / se), ncol(scores) - 1))
}
write_json(list(logit = corrected(y ~ week + trt, "logit"), probit = corrected(y ~ week + trt, "probit"),
                crude = corrected(y ~ trt, "logit")), "intervals/values.json", digits = 10, pretty = TRUE)
