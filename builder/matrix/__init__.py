"""The matrix file: schema, loading and expansion to entries."""
