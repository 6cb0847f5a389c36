# Computes values.json, independently of the project. Run it in the folder above: Rscript methods/values.R
# Each case names its data and options, and holds tables whose fields are those that test_against_r.py reads.
suppressMessages({library(jsonlite); library(car); library(MASS); library(sandwich); library(logistf)
                  library(marginaleffects); library(splines)})
tight <- glm.control(epsilon = 1e-13, maxit = 200)
fit <- function(formula, d, family = binomial()) do.call(glm, list(formula, family, d, control = tight))
read <- function(path) read.csv(path, stringsAsFactors = TRUE)
birthwt <- transform(read("../../examples/birthwt.csv"), race = factor(race))
budworm <- transform(read("../../examples/budworm.csv"), dose = 2^ldose)
beetles <- read("../../examples/beetles.csv")
bacteria <- transform(read("reference/bacteria.csv"), trt = relevel(trt, "placebo"))
orobanche <- read("../../examples/orobanche.csv")
menarche <- read("reference/menarche.csv")

cases <- list()
case <- function(name, data, options, ...) cases[[name]] <<- list(data = data, options = options, tables = list(...))
rows <- function(...) do.call(rbind, list(...))
design <- function(m, at) model.matrix(delete.response(terms(m)), at, xlev = m$xlevels)

# The change in the linear predictor from the first row of `at` to the second, with profile limits.
profiled <- function(m, at, level = .95) profiled_contrast(m, diff(design(m, at))[1, ], level)
profiled_contrast <- function(m, contrast, level = .95) {
  X <- model.matrix(m); estimate <- sum(contrast * coef(m)); se <- sqrt(drop(contrast %*% vcov(m) %*% contrast))
  lost <- function(value) suppressWarnings(glm.fit(
    X %*% Null(contrast), m$y, m$prior.weights, offset = drop(X %*% contrast) * value / sum(contrast^2),
    family = m$family, control = tight))$deviance - m$deviance
  limit <- function(side)
    estimate + side * se * uniroot(function(k) lost(estimate + side * k * se) - qchisq(level, 1), c(.5, 4), tol = 1e-11)$root
  data.frame(value = estimate, se = se, low = limit(-1), high = limit(1), p = pchisq(lost(0), 1, lower.tail = FALSE))
}
all_profiled <- function(m, level = .95)
  do.call(rbind, lapply(seq_along(coef(m)), function(j) profiled_contrast(m, diag(length(coef(m)))[j, ], level)))

# Fieller's limits are the doses at which a Wald test of the probability just rejects.
doses <- function(m, cf, back = identity, slope = function(x) 1, critical = qnorm(.975)) {
  found <- dose.p(m, cf, c(.1, .5, .9)); x <- as.vector(found); b <- coef(m)[cf]; V <- vcov(m)[cf, cf]
  limits <- sapply(m$family$linkfun(c(.1, .5, .9)), function(target) sort(Re(polyroot(
    c((b[1] - target)^2, 2 * (b[1] - target) * b[2], b[2]^2) - critical^2 * c(V[1, 1], 2 * V[1, 2], V[2, 2])))))
  data.frame(dose = back(x), se = as.vector(attr(found, "SE")) * slope(x), low = back(limits[1, ]), high = back(limits[2, ]))
}
for (link in c("logit", "probit", "cloglog")) {
  m <- fit(cbind(killed, exposed - killed) ~ dose, beetles, binomial(link))
  case(paste0("doses_", link), "beetles", list(outcome = "killed", trials = "exposed", dose = "dose", link = link),
       doses = doses(m, 1:2), coefficients = all_profiled(m))
}
m <- fit(cbind(dead, total - dead) ~ sex / log(dose) - 1, budworm)
case("log_doses_by_level", "budworm", list(formula = "dead ~ sex * log(dose)", trials = "total", dose = "dose", level = .9),
     doses = rows(doses(m, c(1, 3), exp, exp, qnorm(.95)), doses(m, c(2, 4), exp, exp, qnorm(.95))))
m <- fit(cbind(Menarche, Total - Menarche) ~ Age, menarche, quasibinomial())
case("doses_quasi", "menarche", list(outcome = "Menarche", trials = "Total", dose = "Age", dispersion = "quasi"),
     doses = doses(m, 1:2, critical = qt(.975, m$df.residual)))

m <- fit(low ~ age + lwt + smoke, birthwt)
case("level", "birthwt", list(formula = "low ~ age + lwt + smoke", level = .99), coefficients = all_profiled(m, .99))

lr_tests <- function(m) with(Anova(m), data.frame(statistic = `LR Chisq`, df = Df, p = `Pr(>Chisq)`))
knots <- quantile(birthwt$lwt, c(.05, .35, .65, .95))
m <- fit(low ~ ns(lwt, knots = knots[2:3], Boundary.knots = knots[c(1, 4)]) + smoke, birthwt)
quartiles <- unname(quantile(birthwt$lwt, c(.25, .5, .75)))
margin <- function(found) data.frame(value = found$estimate, se = found$std.error)
averaged <- function(m, name, at)
  margin(do.call(rbind, lapply(at, function(value) avg_predictions(
    m, newdata = replace(birthwt, name, list(value)), type = "response", numderiv = "richardson"))))
slopes <- function(m, name) margin(avg_slopes(m, variables = name, eps = 1e-3, numderiv = "richardson"))
case("spline", "birthwt", list(formula = "low ~ spline(lwt, 4) + smoke"), terms = lr_tests(m),
     `comparisons lwt` = rows(profiled(m, data.frame(lwt = quartiles[1:2], smoke = 0)),
                              profiled(m, data.frame(lwt = quartiles[2:3], smoke = 0))),
     `probabilities lwt` = averaged(m, "lwt", quartiles), `slope lwt` = slopes(m, "lwt"))

m <- fit(low ~ smoke * race + lwt, birthwt)
case("interacting_levels", "birthwt", list(formula = "low ~ smoke * C(race) + lwt"), terms = lr_tests(m),
     `comparisons smoke` = do.call(rbind, lapply(levels(birthwt$race), function(race)
       profiled(m, data.frame(smoke = 0:1, race = race, lwt = 0)))),
     `probabilities smoke` = averaged(m, "smoke", 0:1), `slope smoke` = slopes(m, "smoke"),
     `slope race` = slopes(m, "race"))

for (link in c("logit", "probit", "cloglog")) {
  m <- fit(low ~ smoke * log(lwt) + age + I(age^2), birthwt, binomial(link))
  case(paste0("interacting_transforms_", link), "birthwt",
       list(formula = "low ~ smoke * log(lwt) + age + I(age**2)", link = link), terms = lr_tests(m),
       `comparisons lwt` = rows(profiled(m, data.frame(smoke = 0, lwt = 1:2, age = 0)),
                                profiled(m, data.frame(smoke = 1, lwt = 1:2, age = 0))),
       `comparisons smoke` = do.call(rbind, lapply(quartiles, function(lwt)
         profiled(m, data.frame(smoke = 0:1, lwt = lwt, age = 0)))),
       `probabilities lwt` = averaged(m, "lwt", quartiles), `probabilities smoke` = averaged(m, "smoke", 0:1),
       `slope lwt` = slopes(m, "lwt"), `slope age` = slopes(m, "age"), `slope smoke` = slopes(m, "smoke"))
}

cooks <- function(m) data.frame(cooks_distance = unname(sort(cooks.distance(m), decreasing = TRUE)[1:5]))
# Ten groups, each value going whole to the tenth in which its middle rank falls.
hosmer <- function(m) {
  p <- fitted(m); group <- floor(10 * (rank(round(p, 12)) - .5) / length(p))
  observed <- tapply(m$y, group, sum); expected <- tapply(p, group, sum); size <- tapply(p, group, length)
  statistic <- sum((observed - expected)^2 / (expected * (1 - expected / size)))
  data.frame(statistic = statistic, df = length(size) - 2, p = pchisq(statistic, length(size) - 2, lower.tail = FALSE))
}
m <- fit(low ~ age + lwt + race + smoke, birthwt)
case("diagnostics", "birthwt", list(formula = "low ~ age + lwt + C(race) + smoke"), influence = cooks(m), hosmer = hosmer(m))

seeds <- list(formula = "y ~ seed * root", trials = "n")
f <- cbind(y, n - y) ~ seed * root
case("influence_of_groups", "orobanche", c(seeds, dispersion = "binomial"), influence = cooks(fit(f, orobanche)))

wald_tests <- function(m, V, df = NULL) {
  a <- Anova(m, vcov. = V, test.statistic = "Wald")
  if (is.null(df)) return(data.frame(statistic = a$Chisq, df = a$Df, p = a[[3]]))
  data.frame(statistic = a$Chisq / a$Df, df = a$Df, p = pf(a$Chisq / a$Df, a$Df, df, lower.tail = FALSE))
}
m <- fit(f, orobanche, quasibinomial())
case("quasi_tests", "orobanche", seeds, terms = wald_tests(m, vcov(m), m$df.residual), influence = cooks(m))
m <- fit(low ~ smoke * race + lwt, birthwt)
case("robust_tests", "birthwt", list(formula = "low ~ smoke * C(race) + lwt", robust = TRUE), terms = wald_tests(m, sandwich(m)))
m <- fit(y == "y" ~ trt * week, bacteria)
case("clustered_tests", "bacteria", list(formula = "y ~ trt * week", cluster = "ID"),
     terms = wald_tests(m, vcovCL(m, bacteria$ID, type = "HC1"), nlevels(bacteria$ID) - 1))

long <- rows(transform(budworm, y = 1, count = dead), transform(budworm, y = 0, count = total - dead))
m <- logistf(y ~ sex * ldose, long[rep(seq_len(nrow(long)), long$count), ],
             control = logistf.control(maxit = 500, xconv = 1e-10, gconv = 1e-10, lconv = 1e-10),
             plcontrol = logistpl.control(maxit = 2000, xconv = 1e-9, lconv = 1e-9))
case("firth_on_groups", "budworm", list(formula = "dead ~ sex * ldose", trials = "total", method = "firth"),
     coefficients = data.frame(value = coef(m), low = m$ci.lower, high = m$ci.upper, p = m$prob))

for (name in names(cases)) cases[[name]]$tables <- lapply(cases[[name]]$tables, `rownames<-`, NULL)
write_json(cases, "methods/values.json", auto_unbox = TRUE, digits = I(10), pretty = TRUE)
