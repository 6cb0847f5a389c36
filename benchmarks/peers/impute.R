# Twenty imputations of ten rounds each, fitted and pooled, with mice. Usage: Rscript impute.R DATA.csv OUTCOME
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], stringsAsFactors = TRUE, na.strings = "")
chains <- mice::mice(rows, m = 20, maxit = 10, seed = 1, printFlag = FALSE)
fit_one <- function(index) glm(paste(arguments[2], "~ ."), family = binomial, data = mice::complete(chains, index))
print(summary(mice::pool(lapply(seq_len(chains$m), fit_one)), conf.int = TRUE))
