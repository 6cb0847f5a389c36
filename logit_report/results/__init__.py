"""What an analysis found, free of any language or format."""
