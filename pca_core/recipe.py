"""The analyst's choices, and their defaults."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum, auto
from numbers import Integral, Real
from typing import Any, cast

from pca_core.decomposition.methods import METHODS
from pca_core.decomposition.retention import RETENTION_RULES, get_retention_rule
from pca_core.decomposition.rotation import ROTATIONS
from pca_core.errors import DataError
from pca_core.preprocessing.conditions import Condition, normalize_conditions
from pca_core.preprocessing.difference import DIFFERENCES
from pca_core.preprocessing.imputation import DEFAULT_IMPUTER, IMPUTERS
from pca_core.preprocessing.normalization import NORMALIZATIONS
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.utils.text import format_cell, join_quoted, normalize_answer, quote

SELECTOR_FIELDS = ("columns", "without", "log", "keep_codes", "row_names", "ignore", "categorical")
# These treat all columns as one quantity, or assume normal ones, which indicators are not.
NUMERIC_ONLY_FIELDS = ("normalization", "derivative", "smoothing_window", "difference", "max_features", "method")
# The fields that change a column's values or weight. A preset is neither applied nor offered once one is set.
PREPARATION_FIELDS = (
    "scaling",
    "log",
    "normalization",
    "pseudocount",
    "derivative",
    "smoothing_window",
    "difference",
    "max_features",
)


class Stage(IntEnum):
    """The first stage of the computation that a field affects."""

    SCHEMA = auto()  # what each column is, and which of its values are missing
    VALUES = auto()  # the prepared values of a column
    FIT = auto()
    RETENTION = auto()
    ORIENTATION = auto()  # the rotation, signs and names of the components


def _define_field(default: Any, stage: Stage, noun: str) -> Any:
    """`noun` is what a message calls the choice."""
    return field(default=default, metadata={"stage": stage, "noun": noun})


@dataclass(frozen=True)
class Recipe:
    """Every choice that changes the scores. Lists and dicts are accepted, and stored as tuples.

    The SELECTOR_FIELDS take names, patterns ("mfcc_*") and ranges ("528:", "a:b"). `columns=None` means every
    measurement. `keep_codes` lists the columns in which a value such as -999 is real, and `missing_codes` maps columns
    to values that are missing. `exclude` holds row indices from 0; `flip` and `names` number components from 1.
    `where` holds conditions such as ("year", "==", 2007), and `ordinal` maps columns to their answers, lowest first.
    `row_names` and `time` are inferred while they are None; () and "" mean that there are none.
    """

    columns: Sequence[str] | None = _define_field(None, Stage.FIT, "columns")
    scaling: str = _define_field("standard", Stage.FIT, "scaling")
    missing: str = _define_field(DEFAULT_IMPUTER, Stage.VALUES, "blanks")
    keep: str | int = _define_field("variance", Stage.RETENTION, "kept components")
    variance: float = _define_field(0.90, Stage.RETENTION, "threshold")
    rotation: str | None = _define_field(None, Stage.ORIENTATION, "rotation")
    without: Sequence[str] = _define_field((), Stage.FIT, "columns")
    log: Sequence[str] = _define_field((), Stage.VALUES, "logs")
    keep_codes: Sequence[str] = _define_field((), Stage.SCHEMA, "blanks")
    exclude: Sequence[int] = _define_field((), Stage.VALUES, "rows")
    flip: Sequence[int] = _define_field((), Stage.ORIENTATION, "signs")
    names: Mapping[int, str] | Sequence[tuple[int, str]] = _define_field((), Stage.ORIENTATION, "names")
    missing_codes: Mapping[str, float | Sequence[float]] | Sequence[tuple[str, float]] = _define_field(
        (), Stage.SCHEMA, "blanks"
    )
    normalization: str | None = _define_field(None, Stage.VALUES, "normalisation")
    pseudocount: float | None = _define_field(None, Stage.VALUES, "pseudocount")
    derivative: int = _define_field(0, Stage.VALUES, "derivative")
    smoothing_window: int | None = _define_field(None, Stage.VALUES, "smoothing")
    difference: str | None = _define_field(None, Stage.VALUES, "differences")
    max_features: int | None = _define_field(None, Stage.FIT, "columns")
    where: Sequence[Condition] = _define_field((), Stage.SCHEMA, "conditions")
    ordinal: Mapping[str, Sequence[Any]] | Sequence[tuple[str, Sequence[Any]]] = _define_field(
        (), Stage.SCHEMA, "ordered answers"
    )
    row_names: Sequence[str] | None = _define_field(None, Stage.SCHEMA, "roles")
    time: str | None = _define_field(None, Stage.SCHEMA, "roles")
    ignore: Sequence[str] = _define_field((), Stage.SCHEMA, "roles")
    categorical: Sequence[str] = _define_field((), Stage.SCHEMA, "categories")
    method: str = _define_field("classical", Stage.FIT, "method")

    def __post_init__(self) -> None:
        _check_choice("scaling", self.scaling, SCALINGS)
        _check_choice("method", self.method, METHODS)
        _check_choice("missing", self.missing, IMPUTERS)
        _check_choice("rotation", self.rotation, (None, *ROTATIONS))
        if isinstance(self.keep, Integral) and not isinstance(self.keep, bool) and int(self.keep) >= 1:
            self._store("keep", int(self.keep))
        elif self.keep not in list(RETENTION_RULES):
            rules = join_quoted(RETENTION_RULES, len(RETENTION_RULES))
            raise DataError(f"keep is {self.keep!r}, but must be a count of at least 1 or one of {rules}.")
        if not isinstance(self.variance, Real) or not 0 < float(self.variance) <= 1:
            raise DataError(f"variance is {self.variance!r}, but must be above 0 and at most 1, such as 0.9 for 90%.")
        self._store("variance", float(self.variance))
        for name in SELECTOR_FIELDS:
            if (value := getattr(self, name)) is not None or getattr(Recipe, name) is not None:
                self._store(name, (value,) if isinstance(value, str) else tuple(map(str, value)))
        self._store("exclude", _normalize_integers("exclude", self.exclude, minimum=0))
        self._store("flip", _normalize_integers("flip", self.flip, minimum=1))
        self._store("missing_codes", _normalize_codes(self.missing_codes))
        self._store("names", _normalize_names(dict(self.names)))
        self._store("where", normalize_conditions(self.where))
        self._store("ordinal", _normalize_ordinal(self.ordinal))
        self._store("time", None if self.time is None else str(self.time))
        self._check_preparation()
        if self.categorical and (conflicts := self.category_conflicts):
            raise DataError(f"Categories cannot be fitted together with {join_quoted(conflicts)}. Remove one of them.")

    def _check_preparation(self) -> None:
        _check_choice("normalization", self.normalization, (None, *NORMALIZATIONS))
        _check_choice("difference", self.difference, (None, *DIFFERENCES))
        _check_choice("derivative", self.derivative, (0, 1, 2))
        self._store("derivative", int(self.derivative))
        for name, minimum in (("smoothing_window", 3), ("max_features", 2)):
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, Integral) or int(value) < minimum:
                    raise DataError(f"Recipe.{name} must be an integer >= {minimum}; got {value!r}.")
                self._store(name, int(value))
        if self.smoothing_window and self.smoothing_window % 2 == 0:
            raise DataError(f"Recipe.smoothing_window must be odd; got {self.smoothing_window}.")
        if self.pseudocount is not None:
            if not isinstance(self.pseudocount, Real) or not 0 <= float(self.pseudocount) < math.inf:
                raise DataError(f"Recipe.pseudocount must be a finite number >= 0; got {self.pseudocount!r}.")
            self._store("pseudocount", float(self.pseudocount))

    def _store(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    @property
    def sentinel_pairs(self) -> tuple[tuple[str, float], ...]:
        """`missing_codes` as it is stored."""
        return cast("tuple[tuple[str, float], ...]", self.missing_codes)

    @property
    def has_preparation(self) -> bool:
        return any(getattr(self, name) != getattr(Recipe, name) for name in PREPARATION_FIELDS)

    @property
    def category_conflicts(self) -> list[str]:
        names = [name for name in NUMERIC_ONLY_FIELDS if getattr(self, name) != getattr(Recipe, name)]
        return [*names, str(self.keep)] if get_retention_rule(self.keep).needs_cross_validation else names

    @property
    def changes_values(self) -> bool:
        """Whether any step before the imputation does more than mask cells."""
        return any(getattr(self, name) for name in PREPARATION_FIELDS if name not in ("scaling", "pseudocount"))

    def get_key(self, last_stage: Stage, first_stage: Stage = Stage.SCHEMA) -> tuple[object, ...]:
        """Return the values of the fields of these stages."""
        names = [item.name for item in fields(self) if first_stage <= item.metadata["stage"] <= last_stage]
        return tuple(getattr(self, name) for name in names)

    def matches(self, other: Recipe, last_stage: Stage) -> bool:
        return self.get_key(last_stage) == other.get_key(last_stage)


@dataclass(frozen=True)
class AppliedPreset:
    name: str
    changes: Mapping[str, Any]  # the Recipe fields that it filled in
    is_automatic: bool

    def is_in_force(self, recipe: Recipe) -> bool:
        """Whether `recipe` still has the preset's steps. The user may have chosen other columns since."""
        steps = {name: value for name, value in self.changes.items() if name not in ("columns", "without")}
        return replace(recipe, **steps) == recipe

    @property
    def defaults(self) -> dict[str, Any]:
        """The changes that undo it."""
        return {name: getattr(Recipe, name) for name in self.changes}


class _ValidatedIntegers(tuple[int, ...]):
    """Sorted, and exempt from a second check: a million excluded rows would slow every change of a Recipe."""


def _normalize_integers(name: str, values: Iterable[Any], minimum: int) -> tuple[int, ...]:
    if isinstance(values, _ValidatedIntegers):
        return values
    distinct = set(values)
    invalid_types = {kind for kind in set(map(type, distinct)) if not issubclass(kind, Integral) or kind is bool}
    if invalid_types or min(distinct, default=minimum) < minimum:
        invalid = [value for value in distinct if type(value) in invalid_types or value < minimum]
        raise DataError(f"Recipe.{name} must contain integers >= {minimum}; got {invalid[:5]!r}.")
    return _ValidatedIntegers(sorted(map(int, distinct)))


def _normalize_names(names: dict[int, str]) -> tuple[tuple[int, str], ...]:
    named = {number: text for number in _normalize_integers("names", names, 1) if (text := str(names[number]).strip())}
    for number, name in named.items():
        default = re.fullmatch(r"[PR]C(\d+)", name)
        if list(named.values()).count(name) > 1 or (default and int(default[1]) != number):
            raise DataError(f"Two components would be called {quote(name)}. Give each a name of its own.")
    return tuple(named.items())


def _normalize_codes(codes: Any) -> tuple[tuple[str, float], ...]:
    try:
        pairs = [
            (str(selector), float(value))
            for selector, values in (codes.items() if isinstance(codes, Mapping) else codes)
            for value in ([values] if isinstance(values, Real | str) else values)
        ]
    except (TypeError, ValueError) as error:
        message = f'Recipe.missing_codes must map columns to numbers, as in {{"q*": 9}}; got {codes!r}.'
        raise DataError(message) from error
    if not all(math.isfinite(value) for _, value in pairs):
        raise DataError(f"Recipe.missing_codes must hold finite numbers; got {codes!r}.")
    return tuple(dict.fromkeys(pairs))


def _normalize_ordinal(ordinal: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    try:
        scales = {
            str(selector): () if isinstance(levels, str) else tuple(map(format_cell, levels))
            for selector, levels in dict(ordinal).items()
        }
    except (TypeError, ValueError) as error:
        message = f'Recipe.ordinal must map columns to answers, as in {{"q1": ["No", "Yes"]}}; got {ordinal!r}.'
        raise DataError(message) from error
    for selector, levels in scales.items():
        if not 2 <= len(levels) == len(set(map(normalize_answer, levels))):
            raise DataError(f"Recipe.ordinal must list at least two answers for {quote(selector)}, each once.")
    return tuple(scales.items())


def _check_choice(name: str, value: object, allowed: Collection[object]) -> None:
    if value not in list(allowed):
        raise DataError(f"{name} is {value!r}, but must be one of {join_quoted(allowed, len(allowed))}.")
