# Expected values for one exposure, beyond those of ../studies. Run in tests/cases: Rscript exposure/values.R
suppressMessages({ library(marginaleffects); library(sandwich); library(rms); library(pROC) })
n <- na.omit(read.csv("../../examples/nhefs.csv")[c("death", "qsmk", "sex", "age", "race", "education", "exercise", "sbp")])
n <- transform(n, qsmk = factor(qsmk), sex = factor(sex), exercise = factor(exercise))
trial <- transform(read.csv("../../examples/indo_rct.csv", stringsAsFactors = TRUE), y = as.numeric(outcome == "1_yes"))
fit <- function(formula, d = n, link = "logit") suppressWarnings(glm(formula, binomial(link), d, control = list(epsilon = 1e-13, maxit = 100)))
lr <- function(small, large) anova(small, large, test = "LRT")[2, "Pr(>Chi)"]
rows <- function(x) unname(as.matrix(as.data.frame(x)[c("estimate", "conf.low", "conf.high")]))
wald <- function(m, L, V = vcov(m)) { b <- c(L %*% coef(m)); se <- sqrt(diag(L %*% V %*% t(L))); unname(cbind(b, b - qnorm(.975) * se, b + qnorm(.975) * se)) }
compared <- function(m, variables, ...) list(
  risk_difference = rows(avg_comparisons(m, variables = variables, ...)),
  risk_ratio = exp(rows(avg_comparisons(m, variables = variables, comparison = "lnratioavg", ...))),
  marginal_odds_ratio = exp(rows(avg_comparisons(m, variables = variables, comparison = "lnoravg", ...))))
values <- list()

m <- fit(death ~ exercise + age + sbp + sex)
values$levels <- c(compared(m, "exercise"), list(trend = lr(fit(death ~ age + sbp + sex), fit(death ~ as.numeric(exercise) + age + sbp + sex))))
scored <- fit(death ~ as.numeric(exercise) + age + sbp + sex)
values$robust <- c(compared(m, "exercise", vcov = sandwich(m)), list(trend = 2 * pnorm(-abs(coef(scored)[[2]]) / sqrt(sandwich(scored)[2, 2]))))
values$amount <- compared(fit(death ~ sbp + age), list(sbp = "iqr"))

m <- fit(death ~ qsmk * sex + age + sbp)
values$interaction <- c(compared(m, "qsmk"), list(odds_ratio = exp(wald(m, rbind(c(0, 1, 0, 0, 0, 0), c(0, 1, 0, 0, 0, 1))))))
m <- fit(death ~ qsmk + age + sbp, link = "probit")
values$probit <- c(compared(m, "qsmk"), list(link_difference = wald(m, rbind(c(0, 1, 0, 0)))))

knots <- quantile(n$sbp, c(.05, .35, .65, .95)); basis <- function(x) rcspline.eval(x, knots, inclx = TRUE)
m <- fit(death ~ basis(sbp) + age); ends <- quantile(n$sbp, c(.01, .99))
values$spline <- list(nonlinearity = lr(fit(death ~ sbp + age), m),
                      curve_ends = exp(wald(m, cbind(0, sweep(basis(ends), 2, basis(median(n$sbp))), 0))))

# A subgroup variable that the model lacks, and one with a level (3 patients) that has no event.
m <- fit(y ~ age + site + site:rx, trial); within <- grep(":rx", names(coef(m)))[1:3]
values$sites <- list(interaction = lr(fit(y ~ rx + age + site, trial), m), odds_ratio = exp(wald(m, diag(length(coef(m)))[within, ])))

# Ye et al.'s (2023) variance for three arms, with each arm's mean residual added, which is zero under the logit.
ye <- function(m, arm) {
  A <- m$data[[arm]]; P <- sapply(levels(A), function(l) { d <- m$data; d[[arm]][] <- l; predict(m, d, type = "response") })
  own <- lapply(levels(A), `==`, A); K <- seq_along(own); Q <- t(sapply(own, function(a) cov(m$y[a], P[a, ])))
  risk <- colMeans(P) + sapply(K, function(k) mean((m$y - P[, k])[own[[k]]]))
  V <- (Q + t(Q) - cov(P) + diag(sapply(K, function(k) var((m$y - P[, k])[own[[k]]]) / mean(own[[k]])))) / nrow(P)
  L <- cbind(-1, diag(length(K) - 1)); half <- qnorm(.975) * sqrt(diag(L %*% V %*% t(L)))
  list(risk_difference = unname(c(L %*% risk) + cbind(0, -half, half)))
}
values$three_arms <- ye(fit(death ~ exercise + age + sbp), "exercise")
values$three_arms_cloglog <- ye(fit(death ~ exercise + age + sbp, link = "cloglog"), "exercise")

models <- list(fit(death ~ age), fit(death ~ age + sbp), fit(death ~ age + sbp + exercise + sex))
values$added <- list(aic = sapply(models, AIC), p = c(lr(models[[1]], models[[2]]), lr(models[[2]], models[[3]])),
                     auc = sapply(models, function(m) as.numeric(auc(m$y, round(predict(m), 10), quiet = TRUE))))
# Matched sets, with a subgroup that is constant within each; and sampling weights, with t on their degrees of freedom.
library(survival); sets <- transform(read.csv("../../examples/infert.csv"), late = factor(stratum > 40))
conditional <- function(formula) clogit(update(formula, case ~ . + induced + strata(stratum)), sets)
drop <- function(small, large, df) pchisq(2 * (large$loglik[2] - small$loglik[2]), df, lower.tail = FALSE)
values$matched <- list(trend = drop(conditional(~ 1), conditional(~ spontaneous), 1),
                       interaction = drop(conditional(~ factor(spontaneous)), conditional(~ factor(spontaneous) * late), 2))
# Ten sets whose case is exposed, as a subgroup; and a confounder's level that only controls have. Neither has an estimate.
sets <- transform(sets, ever = as.numeric(spontaneous > 0), rare = factor(case == 0 & stratum <= 3))
sets$part <- with(sets, ifelse(stratum %in% stratum[case == 1 & ever == 1][1:10], "c", ifelse(stratum > 50, "b", "a")))
m <- suppressWarnings(conditional(~ ever:part)); told <- function(m, k) exp(wald(m, diag(length(coef(m)))[k, , drop = FALSE]))
values$matched_limit <- list(interaction = drop(conditional(~ ever), m, 2), odds_ratio = told(m, 2:3),
                             adjusted = told(suppressWarnings(conditional(~ ever + rare)), 1))
# Risks on a curve, at a reference of 120 and at the quartiles.
basis <- function(x) rcspline.eval(x, knots, inclx = TRUE); m <- fit(death ~ basis(sbp) + age)
values$referred <- sapply(unname(c(120, quantile(n$sbp, 1:3 / 4))), function(at) mean(predict(m, transform(n, sbp = at), type = "response")))
n$w <- n$age / 10
m <- survey::svyglm(death ~ qsmk + sbp, survey::svydesign(~1, weights = ~w, data = n), family = quasibinomial())
values$survey <- compared(m, "qsmk", newdata = n, wts = "w", df = nrow(n) - 1)

writeLines(jsonlite::toJSON(values, digits = 10, auto_unbox = TRUE), "exposure/values.json")
