"""Variables, terms and links: how a table's columns become a model's."""
