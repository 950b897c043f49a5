"""Table.holds_counts, on simulated tables."""

import numpy as np
import pandas as pd
import pytest

from tests.support.reading import read_content

SYMBOLS = ["Actb", "Gapdh", "B2m", "Pgk1", "Ppia", "Sdha", "Tbp"]


def make_text(names, first="feature", is_sample_in_rows=False, samples=("a", "b", "c", "d")):
    values = np.random.default_rng(0).poisson(50, (len(names), 4))
    frame = pd.DataFrame(values, pd.Index(names, name=first), list(samples))
    return (frame.T if is_sample_in_rows else frame).to_csv(sep="\t")


def make_names(template):
    return [template.format(number) for number in range(12)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (make_names("ENSG{:011}.2"), True),
        (make_names("OTU_{}"), True),
        ([*SYMBOLS, *(f"Gm{number}" for number in range(1000))], True),
        (SYMBOLS, False),
        (make_names("ENSG{:011}_at"), False),
        (make_names("ILMN_{}"), False),
        (make_names("cg{:08}"), False),
        (make_names("item{}"), False),
    ],
)
def test_identifiers_decide_in_either_orientation(names, expected):
    assert read_content(make_text(names), transpose=True).holds_counts is expected
    assert read_content(make_text(names, is_sample_in_rows=True)).holds_counts is expected
    assert not read_content(make_text(names), transpose=False).holds_counts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (make_text(make_names("f{}"), "#OTU ID"), True),
        (make_text([*make_names("f{}"), "__no_feature"]), True),
        ('!Series_title\t"Simulated"\n' + make_text(make_names("ENSG{:011}"), "ID_REF"), False),
        (make_text(make_names("ENSG{:011}"), "Protein IDs", samples=[f"Intensity {name}" for name in "abcd"]), False),
    ],
)
def test_format_decides_before_identifiers(text, expected):
    table = read_content(text)
    assert (table.is_transposed, table.holds_counts) == (True, expected)
    assert not read_content(text, transpose=False).holds_counts
