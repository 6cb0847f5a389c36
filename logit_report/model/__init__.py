"""What a fitted model is: its variables, design columns and link. Fitting and scoring share it."""
