# Performance corrected for optimism by 200 bootstrap resamples, with rms. Usage: Rscript bootstrap.R DATA.csv OUTCOME
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], stringsAsFactors = TRUE)
model <- rms::lrm(as.formula(paste(arguments[2], "~ .")), data = rows, x = TRUE, y = TRUE)
print(rms::validate(model, B = 200))
