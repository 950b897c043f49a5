"""From a source and a Recipe to a decomposition."""
