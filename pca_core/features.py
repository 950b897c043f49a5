"""Run the steps that work on a table rather than on a block, which gives the source that a pipeline reads."""

from functools import partial

import numpy as np

from pca_core.preprocessing.difference import DifferenceStep
from pca_core.preprocessing.pipeline import Pipeline, run_steps
from pca_core.schema.times import find_previous_rows
from pca_core.sources.base import Source
from pca_core.sources.frame import FrameSource


def prepare_new_rows(pipeline: Pipeline, source: Source) -> Source:
    """Return the features of a table that the pipeline was not fitted on. A stream's are built for each block."""
    if difference := pipeline.find_step(DifferenceStep):
        keys = list(filter(None, [difference.time_column, *difference.unit_columns]))
        source.require_rows(difference.whole_table_operation).check_columns_present(keys, source.all_names)
    source.check_columns_present(pipeline.table_columns, source.all_names)
    encoded_names = {name for encoder in pipeline.encoders for name in encoder.feature_names}
    source = source.conform_to([name for name in pipeline.table_columns if name not in encoded_names])
    if not source.is_in_memory:
        return source
    table = source.require_rows("Encoding").encode(pipeline.encoders)
    return build_features(pipeline, table, table)


def build_features(pipeline: Pipeline, rows: Source, series_rows: Source) -> Source:
    """Return the encoded `rows` as `pipeline.clean` takes them. Differences are taken among `series_rows`.

    The table's other rows get features too, or NaN if a step cannot take them.
    """
    if not (operation := pipeline.whole_table_operation):
        return rows
    subset, steps = rows.require_rows(operation), pipeline.cleaning_steps
    columns, width = rows.get_indices(pipeline.input_columns), len(pipeline.columns)
    values = subset.all_rows.transform(partial(run_steps, steps, is_strict=False), columns, width)
    failed: FrameSource = subset.take_rows(np.flatnonzero(np.isnan(values[subset.row_indices, 0])))
    failed.transform(partial(run_steps, steps), columns, width)
    if step := pipeline.find_step(DifferenceStep):
        previous = find_previous_rows(series_rows.require_rows(operation), step.time_column, step.unit_columns)
        for column in values.T:
            column -= column[previous]
        values[previous < 0] = np.nan
    return subset.with_numbers(values, pipeline.columns)
