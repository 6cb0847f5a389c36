"""Multiple imputation: drawing the missing values, fitting each completed sample, and pooling the fits."""
