"""Flags and help. pandas is not imported here, so that --help is quick."""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from typing import Any

from pca_core.decomposition.methods import METHODS
from pca_core.decomposition.retention import RETENTION_RULES
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.preprocessing.difference import DIFFERENCES
from pca_core.preprocessing.imputation import IMPUTERS
from pca_core.preprocessing.normalization import NORMALIZATIONS
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.readers.options import SEPARATORS, ReadOptions
from pca_core.recipe import Recipe

DASHBOARD_HELP = """commands:
  pca-lens fit FILE ...          analyse a table; see pca-lens fit --help
  pca-lens apply MODEL FILE ...  score new rows; see pca-lens apply --help

examples:
  pca-lens                       the dashboard, on a sample
  pca-lens tracks.csv            the dashboard, on your file
  pca-lens fit tracks.csv --report report.html
"""
FIT_HELP = """COLUMN is a name, a pattern such as "mfcc_*", or a range such as "528:" or "energy:tempo".

examples:
  pca-lens fit tracks.csv --variance 0.95 --label genre --scores scores.csv
  pca-lens fit counts.csv --metadata samples.csv --report report.html
  pca-lens fit countries.csv --where year=2007 --log gdp
  pca-lens fit survey.xlsx --keep parallel --rotation varimax --model model.json
  pca-lens fit "parts/*.parquet" --stream --json
"""
APPLY_HELP = """example:
  pca-lens apply model.json new_tracks.csv --scores new_scores.csv --flags
"""


def build_dashboard_parser() -> argparse.ArgumentParser:
    parser = _create_parser("pca-lens", "Explore a table's principal components in your browser.", DASHBOARD_HELP)
    parser.add_argument("file", nargs="?", metavar="FILE", help="the table to open (default: a sample)")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    _add_reading_flags(parser)
    return parser


def build_fit_parser() -> argparse.ArgumentParser:
    description = "Analyse a table and print each component's share of the variance."
    parser = _create_parser("pca-lens fit", description, FIT_HELP)
    parser.add_argument("file", metavar="FILE", help="a table, or a quoted glob of tables with the same columns")
    defaults, scalings = Recipe(), "; ".join(f"{name} {method.help}" for name, method in SCALINGS.items())
    group = parser.add_argument_group("analysis")
    add_list = partial(group.add_argument, nargs="+", action="extend", metavar="COLUMN")
    add_list("--columns", help="the columns to use (default: every measurement)")
    add_list("--without", help="columns to leave out")
    label_help = "keep out of the fit, carry into the outputs, and colour the report by"
    group.add_argument("--label", action="append", metavar="COLUMN", help=label_help)
    variance_help = f"the threshold, such as 0.95 or 95%% (default: {defaults.variance})"
    group.add_argument("--variance", type=_parse_share, metavar="SHARE", help=variance_help)
    keep_help = f"{', '.join(RETENTION_RULES)} or a count (default: {defaults.keep})"
    group.add_argument("--keep", type=_parse_rule, metavar="RULE_OR_COUNT", help=keep_help)
    group.add_argument("--scaling", choices=SCALINGS, help=f"{scalings} (default: {defaults.scaling})")
    methods = "; ".join(f"{name} {method.help}" for name, method in METHODS.items())
    group.add_argument("--method", choices=METHODS, help=f"{methods} (default: {defaults.method})")
    group.add_argument("--missing", choices=IMPUTERS, help=f"what to do with blanks (default: {defaults.missing})")
    add_list("--log", help="columns to take the log of")
    add_list("--keep-codes", help="columns where a value such as -999 is real")
    add_list("--missing-codes", metavar="COLUMN=VALUE", type=_parse_sentinel, help="values to read as blank")
    exclude_help = "rows to exclude; the first under the header is 1"
    add_list("--exclude", metavar="ROW", type=_parse_positive_int, help=exclude_help)
    group.add_argument("--rotation", choices=ROTATIONS, help="rotate the kept components")
    add_list("--flip", metavar="N", type=_parse_positive_int, help="components whose sign to flip")
    group.add_argument(
        "--name", dest="names", action="append", type=_parse_component_name, metavar="N=NAME", help="name a component"
    )
    group.add_argument("--reopen", metavar="MODEL", help="take every choice from a model that was saved from this file")
    _add_preparation_flags(parser)
    _add_reading_flags(parser)
    group = _add_output_flags(parser, scores_required=False)
    group.add_argument("--clusters", type=_parse_positive_int, metavar="K", help="add k-means clusters to the scores")
    group.add_argument("--prepared", metavar="PATH", help="the used rows and columns after every step but the scaling")
    group.add_argument("--workbook", metavar="PATH", help="everything in one Excel file")
    group.add_argument("--report", metavar="PATH", help="an HTML report that opens offline")
    group.add_argument("--figure", metavar="PATH", help="the map of the first two components, as .svg, .png or .pdf")
    group.add_argument("--no-rows", action="store_true", help="leave row-level data out of the report")
    group.add_argument("--model", metavar="PATH", help="the model as JSON, for pca-lens apply")
    group.add_argument(
        "--associations", action="store_true", help="print how each column outside the fit relates to the components"
    )
    group.add_argument("--compare-groups", metavar="COLUMN", help="print the test of this column's groups and pairs")
    group.add_argument("--json", action="store_true", help="print one JSON object instead of the table")
    return parser


def build_apply_parser() -> argparse.ArgumentParser:
    description = "Score new rows with a saved model, read as its own file was. Columns are matched by name."
    parser = _create_parser("pca-lens apply", description, APPLY_HELP)
    parser.add_argument("saved", metavar="MODEL", help="a model saved by pca-lens fit --model or the Export page")
    parser.add_argument("file", metavar="FILE", help="a table, or a quoted glob of tables")
    _add_reading_flags(parser)
    _add_output_flags(parser, scores_required=True)
    return parser


def parse_read_options(arguments: argparse.Namespace, defaults: Mapping[str, Any] = {}) -> ReadOptions:
    """Each reading flag that is given overrides its entry in `defaults`."""
    flags = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    if len(names := arguments.pivot or ()) > 3:
        flags["pivot"] = names[:-2], *names[-2:]
    return ReadOptions(**{**defaults, **{name: value for name, value in flags.items() if value is not None}})


def _create_parser(name: str, description: str, epilog: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(
        name, description=description, epilog=epilog, formatter_class=formatter, allow_abbrev=False
    )


def _add_preparation_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("preparation")
    add_list = partial(group.add_argument, nargs="+", action="extend", metavar="COLUMN")
    preset_help = "counts, composition, spectra, questionnaire, time-series or none (default: counts where recognised)"
    group.add_argument("--preset", default="auto", metavar="NAME", help=preset_help)
    add_list("--where", metavar="CONDITION", help='use only such rows, as in "year=2007" or "site in A,B"')
    add_list("--ordinal", metavar="COLUMN=ANSWERS", help='score ordered answers, as in "q*=Never,Sometimes,Often"')
    add_list("--categorical", help="columns of categories to fit too, as FAMD or MCA do")
    add_list("--row-names", help="the columns that name a row")
    group.add_argument("--time", metavar="COLUMN", help="the column that puts the rows in time order")
    add_list("--ignore", help="columns to keep out of the fit and of every output")
    normalizations = "; ".join(f"{name} {method.help}" for name, method in NORMALIZATIONS.items())
    group.add_argument("--normalization", choices=NORMALIZATIONS, help=normalizations)
    group.add_argument("--pseudocount", type=float, metavar="C", help="add this before any log")
    group.add_argument("--derivative", type=int, choices=(0, 1, 2), help="Savitzky-Golay, along each row")
    group.add_argument("--smoothing-window", type=int, metavar="N", help="that filter's width in columns, odd")
    group.add_argument("--difference", choices=DIFFERENCES, help="analyse the changes from row to row, in time order")
    group.add_argument("--max-features", type=int, metavar="N", help="keep the N columns of largest variance")


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (each is guessed unless given)")
    group.add_argument("--sheet", help="a name, or a number from 1")
    group.add_argument("--separator", help=f"a character, or one of: {', '.join(SEPARATORS)}")
    group.add_argument("--decimal", help="point or comma")
    group.add_argument("--header-row", type=int, metavar="N", help="the line that holds the names, from 1; 0 for none")
    group.add_argument("--encoding", help="such as utf-8, cp1250 or shift-jis")
    add_boolean = partial(group.add_argument, action=argparse.BooleanOptionalAction)
    add_boolean("--transpose", help="the samples are in columns")
    add_boolean("--keep-all-rows", help="keep totals, footnotes, decoys and the like")
    add_boolean("--raw-values", help="leave stored percentages, labelled codes and <x as they are")
    pivot_help = "make a long table wide: the row’s key or keys, the column of names, the column of values"
    group.add_argument("--pivot", nargs="+", metavar="COLUMN", help=pivot_help)
    group.add_argument("--metadata", metavar="FILE", help="a sample sheet, whose columns are joined by ID as labels")


def _add_output_flags(parser: argparse.ArgumentParser, scores_required: bool) -> Any:
    group = parser.add_argument_group("large tables")
    group.add_argument("--stream", action="store_true", help="read in blocks; automatic past the size limits")
    group.add_argument("--scheduler", metavar="ADDRESS", help="stream on this Dask cluster")
    group = parser.add_argument_group("outputs")
    group.add_argument(
        "--scores", metavar="PATH", required=scores_required, help="names, labels and scores, as .csv or .parquet"
    )
    group.add_argument("--flags", action="store_true", help="add t2, q, unusual and outlier to the scores")
    group.add_argument("--rebuilt", metavar="PATH", help="the table as the kept components reproduce it")
    return group


def _parse_share(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.95 or 95%") from None


def _parse_rule(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _parse_sentinel(text: str) -> tuple[str, float]:
    selector, _, value = text.rpartition("=")
    try:
        return selector or "*", float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form age=-1") from None


def _parse_component_name(text: str) -> tuple[int, str]:
    number, separator, name = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form 1=Loudness")
    return _parse_positive_int(number), name
