"""Results that several pages share, computed once for each workspace."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial

from pages.ui import session
from pca_core.analysis import Analysis
from pca_core.diagnostics.clusters import ClusterSuggestion, suggest_clusters
from pca_core.diagnostics.layout import Reshaping, suggest_reshaping
from pca_core.diagnostics.stability import StabilityReport, assess_stability
from pca_core.exploration import grouping
from pca_core.exploration.labels import Groups, Labels, build_labels
from pca_core.notes import Note
from pca_core.presets import Offer
from pca_core.recipe import Stage

# Background work would otherwise compete with the browser for the CPU while it draws the first figure.
STABILITY_DELAY_SECONDS, MIN_DELAYED_CELLS = 1.5, 200_000


def color_by_column(name: str | None) -> None:
    if name is None or name in session.get_workspace().loaded.analysis.table.column_index:
        view = session.get_view()
        view.label_column, view.color_by_cluster = name, False


def get_color_cluster_count() -> int | None:
    """Return the number of clusters if they color the rows instead of a column."""
    view = session.get_view()
    return view.cluster_count if view.color_by_cluster else None


def get_label_key(result: Analysis) -> Hashable:
    cluster_count = get_color_cluster_count()
    if cluster_count:
        return result.get_cache_key(Stage.ORIENTATION), result.kept, cluster_count
    return result.get_cache_key(Stage.FIT), session.get_view().label_column


def get_labels(result: Analysis) -> Labels | None:
    """Return the labels that color the used rows."""
    cluster_count = get_color_cluster_count()
    return get_clusters(result, cluster_count) if cluster_count else get_column_labels(result)


def get_column_labels(result: Analysis) -> Labels | None:
    if (name := session.get_view().label_column) is None:
        return None
    key, assignments = (
        (result.get_cache_key(Stage.FIT), name),
        session.get_workspace().group_colors.setdefault(name, {}),
    )
    return session.get_or_compute("labels", key, lambda: build_labels(result, name, assignments))


def get_clusters(result: Analysis, cluster_count: int) -> Groups:
    key = (result.get_cache_key(Stage.ORIENTATION), result.kept, cluster_count)
    return session.get_or_compute("clusters", key, lambda: grouping.find_clusters(result, cluster_count))


def get_cluster_suggestion(result: Analysis) -> ClusterSuggestion:
    key = (result.get_cache_key(Stage.ORIENTATION), result.kept)
    return session.get_or_compute("suggestion", key, lambda: suggest_clusters(result))


def get_notes(result: Analysis) -> list[Note]:
    key = result.get_cache_key(Stage.RETENTION)
    return session.get_or_compute("notes", key, lambda: [note for note in result.notes if note.kind != "reading"])


def get_preset_offer(result: Analysis) -> Offer | None:
    key = result.get_cache_key(Stage.FIT), result.recipe.keep, result.recipe.rotation
    return session.get_or_compute("offer", key, lambda: result.preset_offer)


def get_reshaping(result: Analysis) -> Reshaping | None:
    return session.get_or_compute("reshaping", result.get_cache_key(Stage.FIT), lambda: suggest_reshaping(result))


def submit_noise_count(result: Analysis) -> Future[int]:
    key = result.get_cache_key(Stage.FIT)
    return session.get_workspace().loaded.get_or_submit("noise", key, lambda: result.above_noise)


def delay_for_figure[Value](result: Analysis, compute: Callable[[], Value]) -> Callable[[], Value]:
    def run_later() -> Value:
        if result.used_rows.row_count * len(result.columns) > MIN_DELAYED_CELLS:
            time.sleep(STABILITY_DELAY_SECONDS)
        return compute()

    return run_later


def submit_stability(result: Analysis, after_figure: bool = False) -> Future[StabilityReport]:
    assess = partial(assess_stability, result)
    task = delay_for_figure(result, assess) if after_figure else assess
    return session.get_workspace().loaded.get_or_submit("stability", result.get_cache_key(Stage.FIT), task)
