"""The pieces of a report about one exposure."""
