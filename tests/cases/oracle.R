# Computes the expected values in cases.json with R, independently of the project.
# Usage: Rscript oracle.R FOLDER   (reads FOLDER/cases.R, writes FOLDER/cases.json; last run with R 4.5.3)
suppressMessages({library(jsonlite); library(car); library(pROC); library(sandwich)
                  library(logistf); library(marginaleffects); library(splines)})
folder <- commandArgs(TRUE)[1]
tight <- glm.control(epsilon = 1e-13, maxit = 200)
cases <- list()

load_data <- function(file, factors = character()) {
  paths <- c(file.path(folder, file), file.path(folder, "../../../examples", file))
  d <- read.csv(paths[file.exists(paths)][1], na.strings = c("", "NA", "?"), check.names = FALSE, encoding = "UTF-8")
  for (v in names(d)) if (is.character(d[[v]]) || v %in% factors)
    d[[v]] <- factor(d[[v]], levels = sort(unique(d[[v]]), method = "radix"))
  d
}

fit <- function(formula, d, family = binomial(), ...)
  do.call(glm, list(formula, family, d, control = tight, ...))

# Deviance with coefficient j held at `value`.
held_deviance <- function(m, j, value) {
  X <- model.matrix(m); offset <- if (is.null(m$offset)) 0 else m$offset
  suppressWarnings(glm.fit(X[, -j, drop = FALSE], m$y, m$prior.weights, offset = offset + value * X[, j],
                           family = m$family, control = tight))$deviance
}

profile_bound <- function(m, j, side) {
  b <- coef(m)[[j]]; se <- sqrt(vcov(m)[j, j])
  gap <- function(k) held_deviance(m, j, b + side * k * se) - m$deviance - qchisq(.95, 1)
  b + side * se * uniroot(gap, c(0.5, 5), tol = 1e-10)$root
}

coefficients_of <- function(m, V = vcov(m), profile = TRUE) {
  b <- coef(m); se <- sqrt(diag(V)); j <- seq_along(b)
  out <- data.frame(r_name = names(b), estimate = b, se = se, row.names = NULL)
  if (profile) {
    out$p_wald <- 2 * pnorm(-abs(b / se))
    out$p <- sapply(j, function(k) pchisq(held_deviance(m, k, 0) - m$deviance, 1, lower.tail = FALSE))
    out$ci_low <- sapply(j, profile_bound, m = m, side = -1)
    out$ci_high <- sapply(j, profile_bound, m = m, side = 1)
  }
  out
}

wald_of <- function(m, V = vcov(m)) {
  out <- coefficients_of(m, V, FALSE)
  transform(out, p = 2 * pnorm(-abs(estimate / se)),
            ci_low = estimate - qnorm(.975) * se, ci_high = estimate + qnorm(.975) * se)
}

model_of <- function(m)
  list(method = "ml", loglik = as.numeric(logLik(m)), aic = AIC(m), deviance = m$deviance,
       null_deviance = m$null.deviance, df_resid = m$df.residual)

terms_of <- function(m, collinearity = TRUE) {
  a <- Anova(m, type = 2, test.statistic = "LR")
  out <- data.frame(lr_chi2 = a[[1]], df = a$Df, p = a[[3]], r_name = rownames(a))
  if (collinearity && nrow(a) > 1) { v <- vif(m); out$gvif <- if (is.matrix(v)) v[, 1] else v }
  out
}

# Measures of the individuals, so grouped and one-row-each data agree.
individuals_of <- function(m) {
  events <- round(m$y * m$prior.weights); others <- round(m$prior.weights) - events
  p <- c(rep(fitted(m), events), rep(fitted(m), others)); y <- rep(1:0, c(sum(events), sum(others)))
  ll <- sum(dbinom(y, 1, p, log = TRUE)); ll0 <- sum(dbinom(y, 1, mean(y), log = TRUE)); n <- length(y)
  auc <- as.numeric(ci.auc(roc(y, round(p, 12), levels = 0:1, direction = "<"), method = "delong"))
  list(model = list(r2_mcfadden = 1 - ll / ll0, r2_tjur = mean(p[y == 1]) - mean(p[y == 0]),
                    r2_nagelkerke = (1 - exp(2 * (ll0 - ll) / n)) / (1 - exp(2 * ll0 / n))),
       performance = list(apparent = list(auc = auc[2], auc_low = auc[1], auc_high = auc[3], brier = mean((y - p)^2))))
}

everything_of <- function(m, collinearity = TRUE)
  modifyList(list(data = list(rows_used = nobs(m)), model = model_of(m), coefficients = coefficients_of(m),
                  terms = terms_of(m, collinearity)), individuals_of(m))

with_crude_and_marginal <- function(expect, m) {
  used <- model.frame(m); names(used)[1] <- "outcome"; labels <- attr(terms(m), "term.labels")
  crude <- unlist(lapply(labels, function(t) coef(fit(reformulate(t, "outcome"), used))[-1]))
  slopes <- as.data.frame(avg_slopes(m)); numeric <- sapply(slopes$term, function(t) is.numeric(used[[t]]))
  key <- ifelse(numeric, slopes$term, paste0(slopes$term, sub(" - .*", "", slopes$contrast)))
  names <- expect$coefficients$r_name
  expect$coefficients$crude_estimate <- crude[names]
  expect$coefficients$ame <- slopes$estimate[match(names, key)]
  expect$coefficients$ame_se <- slopes$std.error[match(names, key)]
  expect
}

firth_of <- function(formula, d) {
  m <- logistf(formula, d, control = logistf.control(maxit = 500, xconv = 1e-10, gconv = 1e-10, lconv = 1e-10),
               plcontrol = logistpl.control(maxit = 2000, xconv = 1e-9, lconv = 1e-9))
  list(model = list(method = "firth"),
       coefficients = data.frame(r_name = names(coef(m)), estimate = coef(m), ci_low = m$ci.lower,
                                 ci_high = m$ci.upper, p = m$prob, row.names = NULL))
}

wls_of <- function(rhs, d, events, trials) {
  half <- ifelse(events == 0 | events == trials, .5, 0); a <- events + half; b <- trials - events + half
  d$logit <- log(a / b); d$w <- a * b / (a + b)
  m <- lm(update(rhs, logit ~ .), d, weights = w)
  list(model = list(method = "wls"), coefficients = coefficients_of(m, summary(m)$cov.unscaled, FALSE))
}

quasi_of <- function(formula, d) {
  m <- fit(formula, d, quasibinomial())
  list(model = list(dispersion = summary(m)$dispersion),
       coefficients = transform(coefficients_of(m, profile = FALSE), p_wald = unname(coef(summary(m))[, 4])))
}

add <- function(...) cases[[length(cases) + 1]] <<- Filter(Negate(is.null), list(...))

words <- function(x) if (length(x)) I(x)

case <- function(name, data, args, expect, findings = NULL, absent = NULL, tolerance = NULL, says = NULL, ...)
  add(name = name, data = data, args = I(args), findings = words(findings), absent = words(absent),
      says = words(says), tolerance = tolerance, ..., expect = expect)

refusal <- function(name, data, args, words) add(name = name, data = data, args = I(args), refuse = I(words))

source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "studies.R"), local = TRUE)
source(file.path(folder, "cases.R"), local = TRUE)
write_json(cases, file.path(folder, "cases.json"), auto_unbox = TRUE, digits = I(10), pretty = TRUE, null = "null")
