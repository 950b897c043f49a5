"""What SPSS and Stata files declare about their variables: the labels of values, and the level of measurement."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from pca_core.limits import check_shape
from pca_core.readers.containers import make_unicode_error
from pca_core.readers.layout import normalize_name
from pca_core.readers.raw_table import RawTable
from pca_core.stats.sentinel_candidates import MAX_SCALE_POINT
from pca_core.utils.text import format_count, join_quoted

MISSING_LABEL = re.compile(
    r"(?i)(^|[\W\d])(refus(ed|al|e to answer)|(don.?t|do not|doesn.?t) know|dk|n/?a|nap|iap|inap(plicable)?|missing"
    r"|no (answer|response|opinion)|not (applicable|asked|answered|ascertained|available|stated)|skipped"
    r"|(prefer not|declined?) to (say|answer)|can.?t choose|keine angabe|wei(ß|ss) nicht|verweigert|ne sait pas"
    r"|sans réponse|nsp|no sabe|no contesta|ns/nc|non sa|weet niet)\W*($|[(/,;])"
)
# "None missing" answers a question about teeth.
COUNT_LABEL = re.compile(r"(?i)\b(none|no|not|some|all|one|two|few|several|many|most|more|\d+ ?- ?\d+) missing")
# This many variables with the same labels, or without labels and with the same range, are the items of one scale,
# whatever their declared level.
MIN_SCALE_ITEMS = 3

type ValueLabels = Mapping[str, Mapping[float, str]]


def build_labelled_table(
    frame: pd.DataFrame, labels: ValueLabels, nominal: Collection[str], quantitative: Collection[str]
) -> RawTable:
    """A variable is in `nominal` or `quantitative` if the file declares its level."""
    check_shape(*frame.shape)
    numeric = [name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"]
    missing = {name: _find_missing_codes(labels.get(name, {})) for name in numeric}
    answers = {
        name: {code: text for code, text in labels.get(name, {}).items() if code not in missing[name]}
        for name in numeric
    }
    scales = {name: frozenset(answers[name].items()) or _get_scale_range(frame[name]) for name in numeric}
    scale_sizes = Counter(scales.values())
    # Some programs declare every variable nominal.
    nominal = set(nominal) if len(set(numeric) - set(nominal)) >= 2 else set()
    columns, blanked_labels, categories, label_columns = dict(frame.items()), Counter[str](), [], set()
    for name in numeric:
        if missing[name] and (is_missing := columns[name].isin(missing[name])).any():
            blanked_labels.update(map(labels[name].__getitem__, columns[name][is_missing].tolist()))
            columns[name] = columns[name].mask(is_missing)
        if name in quantitative or (scales[name] and scale_sizes[scales[name]] >= MIN_SCALE_ITEMS):
            continue
        is_fully_labelled = len(answers[name]) > 1 and columns[name].dropna().isin(list(answers[name])).all()
        if is_fully_labelled and (name in nominal or not _is_ordered_scale(answers[name])):
            columns[name] = columns[name].map(answers[name])
            categories.append(name)
        elif name in nominal:
            label_columns.add(normalize_name(name))
    table = _convert_columns(columns)
    table.label_columns, table.text_columns = label_columns, set(map(normalize_name, categories))
    if blanked_labels:
        table.notes.append(
            f"Read {format_count(blanked_labels.total(), 'value')} labelled {join_quoted(blanked_labels)} as blank."
        )
    if categories:
        table.notes.append(
            f"Replaced the codes of {join_quoted(categories)} with their labels, as they are categories."
        )
    return table


def _find_missing_codes(labels: Mapping[float, str]) -> set[float]:
    """A code inside an ordered scale, as "No opinion" between "Disagree" and "Agree", is its midpoint."""
    codes = {code for code, text in labels.items() if MISSING_LABEL.search(text) and not COUNT_LABEL.search(text)}
    answers = {code: text for code, text in labels.items() if code not in codes}
    if codes and _is_ordered_scale(answers):
        codes.discard((min(answers) + max(answers)) / 2)
    return codes


def _get_scale_range(column: pd.Series) -> tuple[float, float] | None:
    """Return the extremes of a column that could be an item without labels, such as one from 1 to 5."""
    low, high = column.min(), column.max()
    return (low, high) if low in (0, 1) and low + 3 <= high <= MAX_SCALE_POINT else None


def _is_ordered_scale(answers: Mapping[float, str]) -> bool:
    grading = r"(?i)\b(very|strongly|somewhat|never|rarely|always|often|poor|fair|agree|low|high|not at all|\d+)\b"
    return len(answers) > 2 and 2 * sum(bool(re.search(grading, text)) for text in answers.values()) >= len(answers)


def _convert_columns(columns: dict[str, pd.Series]) -> RawTable:
    try:
        series = [
            pl.Series(column.astype("str") if column.dtype == np.object_ else column, nan_to_null=True)
            for column in columns.values()
        ]
    except (UnicodeError, pa.ArrowException) as error:
        raise make_unicode_error() from error
    return RawTable.from_columns(series, [normalize_name(str(name)) for name in columns])
