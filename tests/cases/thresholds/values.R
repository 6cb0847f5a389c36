# Run in tests/cases: Rscript thresholds/values.R
suppressMessages({library(pROC); library(splines); library(survey); library(jsonlite)})
train <- read.csv("../../examples/pima_train.csv"); test <- read.csv("../../examples/pima_test.csv")
model <- glm(type == "Yes" ~ ., binomial, train, epsilon = 1e-14)
test <- transform(test, y = as.numeric(type == "Yes"), eta = predict(model, test), p = predict(model, test, type = "response"))
test <- transform(test, flag = as.numeric(p >= 0.3), ward = age %/% 2, w = 1 + npreg %% 3 / 2)

# The smooth calibration curve: a natural spline with Harrell's four knots, over the middle 99% of the predictions.
knots <- quantile(test$eta, c(0.05, 0.35, 0.65, 0.95))
curve <- y ~ ns(eta, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
ends <- quantile(test$eta, c(0.005, 0.995), type = 1)
at <- data.frame(eta = seq(ends[1], ends[2], length.out = 60)[c(1, 15, 30, 45, 60)])
band <- function(fit, se, critical) cbind(plogis(at$eta), plogis(fit), plogis(fit - critical * se), plogis(fit + critical * se))
fitted <- predict(glm(curve, binomial, test, epsilon = 1e-14), at, se.fit = TRUE)

wilson <- function(x) c(mean(x), prop.test(sum(x), length(x), correct = FALSE)$conf.int)
# A likelihood ratio is the risk ratio of a result, between those with and without the event.
ratio <- function(result) {
  fit <- glm(result ~ test$y, binomial("log"), start = c(log(mean(result[test$y == 0])), 0.1), epsilon = 1e-14)
  unname(exp(c(coef(fit)[2], confint.default(fit)[2, ])))
}
independent <- with(test, list(
  curve = band(fitted$fit, fitted$se.fit, qnorm(0.975)),
  sensitivity = wilson(flag[y == 1]), specificity = wilson(1 - flag[y == 0]),
  ppv = wilson(y[flag == 1]), npv = wilson(1 - y[flag == 0]),
  positive_lr = ratio(flag), negative_lr = ratio(1 - flag),
  recalibration = unname(coef(glm(y ~ eta, binomial, epsilon = 1e-14))),
  youden = unlist(coords(roc(y, p, quiet = TRUE), "best")[c("sensitivity", "specificity")], use.names = FALSE)))

design <- svydesign(~ward, weights = ~w, data = test)
with_se <- function(x) unname(c(coef(x), SE(x)))
x <- cbind(1, ns(at$eta, knots = knots[2:3], Boundary.knots = knots[c(1, 4)]))
test$basis <- ns(test$eta, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])[, ]
unweighted <- svyglm(y ~ basis, svydesign(~ward, weights = rep(1, nrow(test)), data = test), family = quasibinomial, epsilon = 1e-14)
clustered <- list(
  curve = band(x %*% coef(unweighted), sqrt(rowSums(x %*% vcov(unweighted) * x)), qt(0.975, degf(design))),
  sensitivity = with_se(svyratio(~I(y * flag), ~y, design)),
  npv = with_se(svyratio(~I((1 - y) * (1 - flag)), ~I(1 - flag), design)),
  net_benefit = with_se(svymean(~I(y * flag - (1 - y) * flag * 0.3 / 0.7), design)),
  observed_expected = with_se(svyratio(~y, ~p, design)))

marker <- function(x) {
  found <- roc(train$type, x, quiet = TRUE); best <- coords(found, "best")
  list(value = best$threshold, sensitivity = best$sensitivity, specificity = best$specificity,
       auc = as.numeric(auc(found)), auc_low = ci.auc(found)[1])
}
cutoffs <- with(train, list(glu = marker(glu), ped = marker(ped), youth = marker(100 - age),
                            gappy = marker(replace(bmi, seq(1, 200, 5), NA))))
write_json(list(independent = independent, clustered = clustered, cutoffs = cutoffs), "thresholds/values.json",
           digits = 10, auto_unbox = TRUE, pretty = TRUE)
