"""Where the steps meet: what is computed and told for each kind of question."""
