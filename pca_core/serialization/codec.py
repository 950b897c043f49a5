"""Between JSON and a document of the current format, whose structure is validated here."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict

import msgspec
import numpy as np

from pca_core.errors import DataError
from pca_core.serialization import format_1

KIND, CURRENT_FORMAT = "pca-lens model", 2

Positive = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=1, le=2**53)]


class Distribution(TypedDict):
    median: Positive
    freedom: Positive
    tail_freedom: Positive


class Limits(TypedDict):
    q: Distribution | None
    t2: Distribution | None


class View(TypedDict):
    label_column: str | None
    cluster_count: Annotated[int, msgspec.Meta(ge=2, le=12)] | None
    axes: tuple[Count, Count]


class Document(TypedDict):
    """Format 2. The shapes of the arrays, and the keys of each step, are checked by the classes that own them."""

    recipe: dict[str, Any]
    reading: dict[str, Any]
    view: View | None
    table_digest: str
    rows: Annotated[int, msgspec.Meta(ge=3, le=2**53)]
    kept: Count
    columns: Annotated[list[str], msgspec.Meta(min_length=2)]
    steps: list[dict[str, Any]]
    eigenvalues: list[float]
    rotation: list[list[float]] | None
    limits: Limits
    weights: list[list[float]]


def encode_document(document: dict[str, Any]) -> bytes:
    """Use format 1 while it can hold `document`, so that older releases can open the file."""
    version, body = (
        (1, format_1.downgrade_document(document)) if format_1.can_hold(document) else (CURRENT_FORMAT, document)
    )
    return msgspec.json.encode({"kind": KIND, "format": version, **body}, enc_hook=_convert_value)


def omit_newer_defaults(recipe: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the Recipe fields that are off, unless format 1 has them."""
    return {key: value for key, value in recipe.items() if key in format_1.ALL_RECIPE_KEYS or value != defaults[key]}


def _convert_value(value: Any) -> Any:
    return str(value) if isinstance(value, str) else np.asarray_chkfinite(value).tolist()


def is_model_file(data: bytes) -> bool:
    """Tell a model, even a damaged one, from a table."""
    return b"{" in data[:100] and re.search(rb'"kind"\s*:\s*"%s"' % KIND.encode(), data) is not None


@contextmanager
def decode_document(data: bytes) -> Iterator[Any]:
    """Yield `data` as a Document. An error in using it is reported as damage to the file."""
    if not is_model_file(data):
        raise DataError("This file is not a PCA Lens model. Choose one saved from the Export page or with --model.")
    with _report_damage():
        document = msgspec.json.decode(data.decode("utf-8-sig"), type=dict[str, Any])
        version = msgspec.convert(document["format"], Count)
    if version > CURRENT_FORMAT:
        raise DataError(
            f"This model has format {version} and comes from a newer PCA Lens; this one reads up to format "
            f"{CURRENT_FORMAT}. Upgrade PCA Lens to open it."
        )
    with _report_damage():
        yield msgspec.convert(format_1.upgrade_document(document) if version == 1 else document, Document)


@contextmanager
def _report_damage() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DataError(f"This model file is damaged: {cause}. Save the model again from its analysis.") from error
