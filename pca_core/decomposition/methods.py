"""The fit methods, which differ in the rows that shape the components."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FitMethod:
    help: str
    rejects_outliers: bool = False


METHODS = {
    "classical": FitMethod("fits every used row"),
    "robust": FitMethod("fits the rows that are not outliers, and scores all", rejects_outliers=True),
}
