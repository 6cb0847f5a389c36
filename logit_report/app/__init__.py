"""The local page: a thin layer over plan, fit and report."""
