"""Format signatures that identify the sample axis and the non-data rows and columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import DataError, Recipe, analyze, analyze_stream, limits, read_table
from tests.support.tables import has_note, make_factors

SAMPLES = ["s1", "s2", "s3", "s4"]
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(60, (6, 4)), [f"g{row}" for row in range(6)], SAMPLES)


def format_tsv(table, index_name):
    return table.to_csv(sep="\t", index_label=index_name)


def insert_columns(**columns):
    return pd.concat([pd.DataFrame(columns, COUNTS.index), COUNTS], axis=1)


def append_rows(table, *names):
    return pd.concat([table, table.iloc[[0] * len(names)].set_axis(names)])


GEO_DESCRIPTION = (
    '!Series_title\t"Simulated"\n\n!Sample_title\t"a"\t"b"\t"c"\t"d"\n!Sample_taxid_ch1\t9606\t9606\t9606\t9606\n'
    '!Sample_characteristics_ch1\t"dose: 0"\t"dose: 0"\t"dose: 5"\t"dose: 5"\n!series_matrix_table_begin\n'
)

FORMAT_TEXTS = {
    "featureCounts": '# Program:featureCounts v2.0.6; Command:"featureCounts"\n'
    + format_tsv(insert_columns(Chr="I;I", Start=range(6), End=range(9, 15), Strand="+", Length=77), "Geneid"),
    "HTSeq": format_tsv(append_rows(COUNTS, "__no_feature", "__ambiguous"), "gene"),
    "nf-core": format_tsv(insert_columns(gene_name=list("ABCDEF")), "gene_id"),
    "GEO": GEO_DESCRIPTION + format_tsv(COUNTS, "ID_REF") + "!series_matrix_table_end\n",
    "BIOM": "# Constructed from biom file\n" + format_tsv(COUNTS.assign(taxonomy="k__B; p__F"), "#OTU ID"),
    "MaxQuant": format_tsv(
        append_rows(COUNTS.add_prefix("LFQ intensity "), "REV__x", "P9").assign(
            Score=range(8), Intensity=5, **{"Potential contaminant": [""] * 7 + ["+"]}
        ),
        "Protein IDs",
    ),
}


@pytest.mark.parametrize("format_name", FORMAT_TEXTS)
@pytest.mark.parametrize("rewrite", [str, lambda text: text.replace("\t", ",").replace("\n", "\r\n")])
def test_samples_in_columns_are_transposed_automatically(format_name, rewrite):
    table = read_table(rewrite(FORMAT_TEXTS[format_name]).encode())
    assert table.is_transposed and has_note(table.notes, "has its samples in columns")
    assert table.frame["Row name"].str.removeprefix("LFQ intensity ").tolist() == SAMPLES
    pd.testing.assert_frame_equal(table.frame.select_dtypes("number"), COUNTS.T.reset_index(drop=True))


@pytest.mark.parametrize("format_name", FORMAT_TEXTS)
def test_transpose_false_disables_automatic_transposition(format_name):
    result = analyze(read_table(FORMAT_TEXTS[format_name].encode(), transpose=False).frame)
    assert_allclose(result.prepared(), COUNTS)


def test_keep_all_rows_keeps_htseq_counters():
    assert "__no_feature" in read_table(FORMAT_TEXTS["HTSeq"].encode(), keep_all_rows=True).frame


def test_geo_descriptions_become_labels():
    frame = read_table(FORMAT_TEXTS["GEO"].encode()).frame
    assert frame[["title", "dose"]].to_numpy().T.tolist() == [list("abcd"), list("0055")]
    with pytest.raises(DataError, match="holds no values"):
        read_table(f"{GEO_DESCRIPTION}ID_REF\ta\tb\n!series_matrix_table_end\n".encode())


def test_only_gene_identifiers_trigger_transposition(tmp_path):
    genes = COUNTS.set_axis([f"ENSG{row:011}" for row in range(6)])
    assert read_table(genes.to_csv().encode()).is_transposed
    assert not read_table(COUNTS.to_csv().encode()).is_transposed
    assert not read_table(genes.rename(columns={"s4": "padj"}).to_csv().encode()).is_transposed
    genes.to_csv(tmp_path / "t.csv")
    with pytest.raises(DataError, match="samples in columns"):
        analyze_stream(tmp_path / "t.csv")
    assert analyze_stream(tmp_path / "t.csv", transpose=False).columns == tuple(SAMPLES)


def test_single_salmon_sample_is_rejected():
    with pytest.raises(DataError, match=r"salmon.*one sample"):
        read_table(
            format_tsv(COUNTS.set_axis(["Length", "EffectiveLength", "TPM", "NumReads"], axis=1), "Name").encode()
        )


def test_annotation_rows_become_labels_after_transposition():
    text = ",s1,s2,s3,s4\nGrade,3,1,2,2\nSite,e,e,w,w\n" + COUNTS.to_csv(header=False) + "g6,1,<2,NA,4\n"
    frame = read_table(text.encode(), transpose=True).frame
    assert frame[["Grade", "Site"]].to_numpy().T.tolist() == [list("3122"), list("eeww")]
    assert_allclose(frame.select_dtypes("number"), COUNTS.T.assign(g6=[1, 1, np.nan, 4]))


def test_sample_with_periodic_text_cells_is_kept():
    table = make_factors(500, 4).astype(object).set_axis([f"g{row}" for row in range(500)])
    table.iloc[::10, 2] = "failed"
    assert len(read_table(table.to_csv().encode(), transpose=True).frame) == 4


def test_size_limit_applies_only_to_smaller_fitted_dimension(monkeypatch):
    genes = pd.DataFrame(np.random.default_rng(0).poisson(30, (60_000, 5))).add_prefix("s").rename("ENSG{:011}".format)
    assert analyze(read_table(genes.to_csv().encode()).frame).scores.shape[0] == 5
    monkeypatch.setattr(limits, "MAX_SMALLER_SIDE", 8)
    frame = read_table(make_factors(30, 20).to_csv(index=False).encode()).frame
    assert analyze(frame, Recipe(columns=["x1:x8"])).kept
    with pytest.raises(DataError, match="one of the two must be at most 8"):
        analyze(frame)


def test_qualtrics_metadata_is_not_fitted():
    lines = [
        "ResponseId,Progress,Duration (in seconds),Q1,Q2,Q3_Click Count",
        "Response ID,Progress,Duration,Like,Back,Timing",
    ]
    lines.append(",".join(['"{""ImportId"":""x""}"'] * 6))
    lines += [f"R_{row},{90 + row},{row**3},{row % 5 + 1},{row % 3 + 1 or 1},{row % 4}" for row in range(8)]
    lines.append("R_9,100,50,7 = Very much,2,1")
    result = analyze(read_table("\n".join(lines).encode()).frame)
    assert result.columns == ("Q1", "Q2") and result.prepared()["Q1"].tolist() == [1, 2, 3, 4, 5, 1, 2, 3, 7]


def test_eurostat_flags_and_dimensions_are_parsed():
    text = "freq,geo\\TIME_PERIOD\t2019 \t2020 \nA,XA\t410 be\t: c\nA,NA\t12.5 \t13 p\n"
    frame = read_table(text.encode()).frame
    assert list(frame) == ["freq", "geo", "2019", "2020"]
    assert_allclose(frame.iloc[:, 2:], [[410, np.nan], [12.5, 13]])


def test_arff_dense_and_sparse_rows_are_parsed():
    text = (
        "% Simulated\n@RELATION r\n@attribute 'a b' numeric\n@attribute c REAL\n@attribute kind {1, 'x, y'}\n@data\n"
        "1.234,?,1\n% comment\n2,3,'x, y'\n{1 7}\n"
    )
    frame = read_table(text.encode()).frame
    assert_allclose(frame[["a b", "c"]], [[1.234, np.nan], [2, 3], [0, 7]])
    assert frame["kind"].tolist() == ["1", "x, y", "1"]


@pytest.mark.parametrize("masks_upper_triangle", [False, True])
def test_correlation_matrix_is_rejected(masks_upper_triangle):
    matrix = make_factors(50, 4).corr().round(2)
    frame = read_table(matrix.mask(masks_upper_triangle & ~np.tri(4, dtype=bool)).to_csv().encode()).frame
    with pytest.raises(DataError, match="correlation matrix"):
        analyze(frame)
    assert analyze(matrix, Recipe(columns=["*"])).kept and analyze(make_factors(4, 4).clip(-1, 1)).kept


@pytest.mark.parametrize(
    "text",
    [
        "model,a,b,c\nfull,1.5,2,3\nsmall,2.5,1,7\nbig,4.5,4,1\nno_feature,3.5,8,2\n",
        "gene_id,exons,dnds,halflife\n" + "".join(f"ENSG{row:011},{row**2},0.{row}7,{row}.5\n" for row in range(4)),
    ],
)
def test_tables_resembling_signature_are_unchanged(text):
    table = read_table(text.encode())
    assert not table.is_transposed and table.frame.shape == (4, 4)


def test_omitted_annotation_columns_are_not_counted_as_lines():
    result = analyze(read_table(FORMAT_TEXTS["nf-core"].encode()).frame)
    assert not has_note([*result.findings, *result.notes], "of the file")


@pytest.mark.parametrize(("offset", "column_count"), [(0, 6), (50_000, 7)])
def test_total_row_does_not_become_gene_column(offset, column_count):
    counts = COUNTS.set_axis([f"ENSG{row:011}" for row in range(len(COUNTS))])
    counts.loc["Total"] = counts.sum() + offset
    frame = read_table(format_tsv(counts, "gene").encode()).frame
    assert_allclose(frame.select_dtypes("number"), counts[:column_count].T)
