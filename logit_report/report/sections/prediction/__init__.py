"""The sections of a report about prediction."""
