# logistf's estimates, limits and p-values for each table of a folder: Rscript firth/values.R [FOLDER]
library(logistf)
folder <- c(commandArgs(TRUE), "firth")[1]
values <- list()
for (file in list.files(folder, "\\.csv$")) {
  table <- read.csv(file.path(folder, file))
  fit <- try(logistf(y ~ ., table,
    control = logistf.control(maxit = 2000, maxstep = 1, xconv = 1e-8, gconv = 1e-8),
    plcontrol = logistpl.control(maxit = 2000, maxstep = 1, xconv = 1e-7, lconv = 1e-7)
  ))
  if (inherits(fit, "try-error")) next
  values[[file]] <- lapply(list(
    estimate = coef(fit), ci_low = fit$ci.lower, ci_high = fit$ci.upper, p = fit$prob,
    flic_intercept = coef(glm(y ~ 1, binomial, table, offset = fit$linear.predictors - coef(fit)[1]))
  ), unname)
}
jsonlite::write_json(values, file.path(folder, "values.json"), digits = 8, pretty = TRUE, auto_unbox = TRUE)
