# Simulates sets.csv, and writes expected.json from survival and survey. Run it in this folder: Rscript expected.R
library(survival); library(survey)
options(survey.lonely.psu = "adjust")
set.seed(15)
sizes <- sample(c(1:9, 25), 60, TRUE)
sets <- data.frame(set = rep(seq_along(sizes), sizes))
sets <- transform(sets, age = sample(40:70, 60, TRUE)[set], x = round(rnorm(nrow(sets)), 2),
                  diet = sample(c("a", "b", "c"), nrow(sets), TRUE), shift = round(runif(nrow(sets)), 2))
sets$y <- rbinom(nrow(sets), 1, plogis(rnorm(60)[sets$set] + .8 * sets$x + .6 * (sets$diet == "b")))
sets <- sets[sample(nrow(sets)), ]
write.csv(sets, "sets.csv", row.names = FALSE)

fitted_sets <- function(formula, d = sets) clogit(formula, d, method = "exact", control = coxph.control(eps = 1e-11))
told <- function(m) list(estimate = I(unname(coef(m))), se = I(unname(sqrt(diag(vcov(m))))))
full <- fitted_sets(y ~ x + diet + strata(set)); alone <- fitted_sets(y ~ x + strata(set))
drop_at <- function(b) {
  d <- transform(sets, held = b * x)
  2 * (full$loglik[2] - fitted_sets(y ~ diet + offset(held) + strata(set), d)$loglik[2]) - qchisq(.95, 1)
}
matched <- c(told(full), list(
  loglik = full$loglik[2], crude = coef(alone)[[1]], diet_chi_square = 2 * (full$loglik[2] - alone$loglik[2]),
  limits = sapply(c(-1, 1), function(side) uniroot(drop_at, sort(coef(full)[[1]] + c(0, side)), tol = 1e-10)$root),
  idle = sum(tapply(sets$y, sets$set, function(y) all(y == y[1])))))

nhanes <- transform(read.csv("../../../examples/nhanes.csv"), race = factor(race))
model <- function(design, family = quasibinomial()) {
  svyglm(HI_CHOL ~ agecat + RIAGENDR, design, family = family, control = glm.control(1e-13, 100))
}
surveyed <- function(design, ...) c(told(model(design, ...)), df = degf(design))
design_of <- function(d, ids = ~SDMVPSU, strata = ~SDMVSTRA) svydesign(ids, strata = strata, weights = ~WTMEC2YR, nest = TRUE, data = d)
whole <- design_of(nhanes); complete <- subset(whole, !is.na(HI_CHOL))
by_age <- svyby(~HI_CHOL, ~agecat, complete, svymean)
wald <- regTermTest(model(whole), ~agecat, df = Inf)$chisq[[1]]
risk <- function(age) weighted.mean(c(predict(model(whole), transform(complete$variables, agecat = age), type = "response")), weights(complete))
writeLines(jsonlite::toJSON(list(
  matched = matched,
  modified = told(fitted_sets(y ~ x + x:age + strata(set))),
  offset = told(fitted_sets(y ~ x + offset(shift) + strata(set))),
  survey = list(
    lonely = surveyed(design_of(subset(nhanes, SDMVSTRA != 75 | SDMVPSU == 1))),
    domain = surveyed(subset(whole, race == 4 & (SDMVSTRA > 80 | SDMVPSU == 1))),
    zero_weights = surveyed(design_of(transform(nhanes, WTMEC2YR = WTMEC2YR * (SDMVSTRA != 75 | SDMVPSU == 1)))),
    weights_alone = surveyed(design_of(nhanes, ~1, NULL)),
    strata_alone = surveyed(subset(design_of(nhanes, ~1), race == 3)),
    units_alone = surveyed(design_of(nhanes, ~SDMVSTRA, NULL)),
    probit = surveyed(whole, quasibinomial("probit"))),
  described = list(share = coef(svymean(~HI_CHOL, complete))[[1]], shares = by_age$HI_CHOL, se = by_age$se,
                   people = c(table(complete$variables$agecat), use.names = FALSE), wald = wald,
                   risks = unname(sapply(by_age$agecat, function(age) risk(as.character(age)))))
), auto_unbox = TRUE, digits = 10, pretty = TRUE), "expected.json")
