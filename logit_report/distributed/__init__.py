"""The same parts and passes, on the workers of a Dask cluster."""
