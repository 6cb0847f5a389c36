"""Cases in, results out. The only importer of statsmodels; it knows no formats or charts."""
