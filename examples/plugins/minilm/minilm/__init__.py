"""A decision model for the decision engine, on sentence embeddings."""
