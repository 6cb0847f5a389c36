# Makes gaps.csv, a made-up study with an amount, a yes/no and a grade missing at random, and mice's answers for it.
# Usage, from tests/cases: Rscript imputation/values.R
library(mice)
set.seed(7); n <- 600
age <- round(rnorm(n, 60, 10)); bmi <- round(20 + 0.1 * age + rnorm(n, 0, 3), 1)
smoker <- factor(ifelse(runif(n) < plogis((bmi - 27) / 5), "yes", "no"))
grade <- factor(c("a", "b", "c")[max.col(outer((age - 60) / 10, c(0, 0.4, 0.8)) - log(rexp(3 * n)))])
died <- rbinom(n, 1, plogis(-1.2 + 0.03 * (age - 60) + 0.12 * (bmi - 26) + 0.7 * (smoker == "yes") + c(0, 0.4, 1)[grade]))
d <- data.frame(died, age, bmi, smoker, grade)
for (name in c("bmi", "smoker", "grade")) d[runif(n) < plogis(-1.8 + 0.8 * died + 0.03 * (age - 60)), name] <- NA
write.csv(d, "imputation/gaps.csv", row.names = FALSE, na = "", quote = FALSE)

fits_of <- function(imputed, formula) as.mira(lapply(complete(imputed, "all"), function(one) glm(formula, binomial, one)))
f <- died ~ age + bmi + smoker + grade
table_of <- function(fits) with(pool(fits)$pooled, data.frame(estimate, se = sqrt(t), df, fmi))

# Many imputations, whose pooled estimates ours should approach; and five, stored, which we must pool exactly alike.
many <- mice(d, m = 300, maxit = 6, printFlag = FALSE, seed = 1)
five <- mice(d, m = 5, maxit = 6, printFlag = FALSE, seed = 2)
fits <- fits_of(five, f)
joint <- D1(fits, fits_of(five, died ~ age + bmi + smoker), dfcom = n - 6)$result
effects <- sapply(complete(five, "all"), function(one)
  unlist(marginaleffects::avg_comparisons(glm(f, binomial, one), variables = "smoker", newdata = one)[c("estimate", "std.error")]))
effect <- pool.scalar(effects[1, ], effects[2, ]^2, n, 6)
aucs <- sapply(fits$analyses, function(m) { r <- pROC::roc(m$y, fitted(m), quiet = TRUE); c(r$auc, pROC::var(r)) })
auc <- pool.scalar(aucs[1, ], aucs[2, ])
jsonlite::write_json(list(
  many = table_of(fits_of(many, f)),
  shares = lapply(many$imp[c("smoker", "grade")], function(it) as.numeric(prop.table(table(unlist(it))))),
  complete_cases = setNames(as.data.frame(coef(summary(glm(f, binomial, d)))[, 1:2]), c("estimate", "se")),
  imputed = lapply(five$imp[c("bmi", "smoker", "grade")], function(it) unname(lapply(it, as.vector))),
  five = table_of(fits),
  crude_bmi = table_of(fits_of(five, died ~ bmi))[2, ],
  grade = list(statistic = joint[1], df = joint[3], p = joint[4]),
  smoker_effect = list(estimate = effect$qbar, se = sqrt(effect$t)),
  auc = list(estimate = auc$qbar, se = sqrt(auc$t))
), "imputation/values.json", digits = 10, auto_unbox = TRUE)
