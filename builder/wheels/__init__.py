"""Reading, judging and indexing wheels."""
