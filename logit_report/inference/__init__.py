"""What is estimated from a fit: comparisons, tests, margins and effective doses."""
