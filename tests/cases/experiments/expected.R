# Writes expected.json. Run it in this folder: Rscript expected.R
suppressMessages({library(emmeans); library(marginaleffects); library(survey)})

pairs_of <- function(fit, spec, df = Inf) {
  found <- summary(contrast(emmeans(fit, spec, df = df), "revpairwise"), infer = TRUE, type = "response")
  limits <- found[, grep("CL$", names(found))]
  levels <- do.call(rbind, strsplit(as.character(found$contrast), " / "))
  data.frame(to = levels[, 1], from = levels[, 2], given = if (is.factor(found[[2]])) found[[2]] else NA,
             estimate = found$odds.ratio, low = limits[[1]], high = limits[[2]], p = found$p.value)
}
exact <- glm.control(epsilon = 1e-13)

titanic <- read.csv("../../../examples/titanic.csv", na.strings = "?")
titanic <- na.omit(titanic[c("survived", "pclass", "sex", "age")])
titanic$pclass <- factor(titanic$pclass, labels = c("first", "second", "third"))
crossed <- glm(survived ~ pclass * sex + sex * age, binomial, titanic, control = exact)
cells <- avg_predictions(crossed, variables = c("pclass", "sex"), type = "response", numderiv = "richardson")

seeds <- setNames(read.csv("../../../examples/orobanche.csv"), c("seed", "extract", "seeds", "germinated"))
seeds$treatment <- paste0(seeds$seed, seeds$extract)
quasi <- glm(cbind(germinated, seeds - germinated) ~ treatment, quasibinomial, seeds, control = exact)
factorial <- glm(cbind(germinated, seeds - germinated) ~ seed * extract, quasibinomial, seeds, control = exact)
compared <- function(fit, name, how) {
  found <- avg_comparisons(fit, variables = name, comparison = how, wts = "seeds", df = 17, numderiv = "richardson")
  as.data.frame(found)[c("contrast", "estimate", "conf.low", "conf.high", "p.value")]
}

titanic$weight <- 1 + (seq_len(nrow(titanic)) %% 7) / 3
design <- svydesign(~1, weights = ~weight, data = subset(titanic, survived == 1))

jsonlite::write_json(list(
  pairs_within = pairs_of(crossed, ~ pclass | sex),
  pairs_on_t = pairs_of(quasi, ~treatment, df = 17),
  cells = as.data.frame(cells)[c("pclass", "sex", "estimate", "std.error")],
  arms = list(difference = compared(quasi, "treatment", "differenceavg"), log_ratio = compared(quasi, "treatment", "lnratioavg")),
  averaged = list(difference = compared(factorial, "extract", "differenceavg"), log_ratio = compared(factorial, "extract", "lnratioavg")),
  weighted_survivors = list(
    mean = coef(svymean(~age, design))[[1]], sd = sqrt(coef(svyvar(~age, design))[[1]]),
    quartiles = unname(coef(svyquantile(~age, design, c(0.25, 0.5, 0.75)))),
    male = coef(svymean(~sex, design))[["sexmale"]]
  )
), "expected.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
