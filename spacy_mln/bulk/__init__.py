"""Runs a pipeline over many texts: in one process, in several, or on a Dask cluster."""
