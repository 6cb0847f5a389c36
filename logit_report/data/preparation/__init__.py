"""What a column's values mean: the steps that the user asks for, and the rules that need no asking."""
