"""Plotly figures."""

lazy from pca_core.plotting.result_figures import plot_loadings, plot_scores, plot_scree

__all__ = ["plot_loadings", "plot_scores", "plot_scree"]
