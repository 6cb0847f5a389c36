"""A saved model and new rows in, probabilities out."""
