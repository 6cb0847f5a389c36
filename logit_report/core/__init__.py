"""What every stage stands on: refusals, limits, rows held in parts, and summaries that add up over them."""
