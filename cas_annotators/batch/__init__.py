"""Enrich many documents: serially, in a pool or on Spark."""
