"""How well a model predicts, on its own rows and on others."""
