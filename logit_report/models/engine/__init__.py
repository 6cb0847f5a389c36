"""The batched solver behind the refits: profile limits, term tests, crude models and folds."""
