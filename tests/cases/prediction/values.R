# Expected values for --prediction. Run in tests/cases: Rscript prediction/values.R
suppressMessages({ library(rms); library(pROC); library(pmsampsize) })
d <- transform(read.csv("../../examples/pima_train.csv"), y = as.numeric(type == "Yes"))
fit <- function(formula) glm(formula, binomial, d, control = list(epsilon = 1e-13))
size <- function(m) {
  p <- length(coef(m)) - 1; lr <- m$null.deviance - m$deviance
  found <- pmsampsize(type = "b", csrsquared = (1 - exp(-lr / nrow(d))) * (1 - p / lr), parameters = p, prevalence = mean(d$y))
  unname(found$results_table[1:3, "Samp_size"])
}
whole <- y ~ npreg + glu + bp + skin + bmi + ped + age
paired <- roc.test(roc(d$y, fitted(fit(y ~ glu + age + bmi + ped)), quiet = TRUE), roc(d$y, fitted(fit(y ~ glu + age)), quiet = TRUE), method = "delong")
set.seed(1)
corrected <- validate(lrm(whole, d, x = TRUE, y = TRUE), B = 5000)[, "index.corrected"]
jsonlite::write_json(list(
  sample_size = list(strong = size(fit(whole)), weak = size(fit(y ~ bp + skin + ped))),
  paired = list(difference = -diff(unname(paired$estimate)), se = -diff(unname(paired$estimate)) / unname(paired$statistic)),
  corrected = list(auc = corrected[["Dxy"]] / 2 + 0.5, calibration_slope = corrected[["Slope"]], brier = corrected[["B"]])
), "prediction/values.json", auto_unbox = TRUE, digits = 10, pretty = TRUE)
