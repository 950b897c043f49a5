"""The pca-lens command."""
