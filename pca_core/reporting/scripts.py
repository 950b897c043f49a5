"""Short programs that reproduce an analysis."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from pca_core.decomposition import rotation
from pca_core.preprocessing.scaling import SCALINGS
from pca_core.projection import Projection
from pca_core.recipe import Recipe
from pca_core.reporting.sentences import describe_preparation
from pca_core.reporting.templating import render_template

PREPARED_FILE, MODEL_FILE = "prepared.csv", "model.json"
# A longer list of rows or columns is read from the saved model instead.
MAX_LISTED_ITEMS = 200
# Between double quotes, these characters are literal in cmd.exe, PowerShell and POSIX shells alike.
PORTABLE_FILE_NAME = re.compile(r"[\w .,()+&'@#=~-]+")


def format_streaming_advice(file_name: str) -> str:
    """The visitor's shell is unknown, so a name that no quoting makes literal in every shell is left out."""
    lead, argument = "To analyse it without holding it in memory, run", "FILE"
    if PORTABLE_FILE_NAME.fullmatch(file_name):
        argument = f'"./{file_name}"' if file_name.startswith(("-", "~")) else f'"{file_name}"'
    else:
        lead += " this, with its path for FILE"
    return f"{lead}: pca-lens fit {argument} --stream --report report.html"


def render_pca_core_script(result: Projection, file_name: str, options: Mapping[str, Any], sheet_name: str = "") -> str:
    """The script reads the original file, with the reading `options`, and its sample sheet if it has one."""
    choices = {
        name: dict(value) if name in ("names", "ordinal") else list(value) if isinstance(value, tuple) else value
        for name, value in vars(result.recipe).items()
        if value != getattr(Recipe, name)
    }
    is_short = all(len(value) <= MAX_LISTED_ITEMS for value in choices.values() if isinstance(value, list | dict))
    values = {"file_name": file_name, "options": options, "model_file": MODEL_FILE, "sheet_name": sheet_name}
    return render_template("pca_core.py.j2", choices=choices if is_short else None, **values)


def render_sklearn_script(result: Projection) -> str:
    return _render_peer_script("sklearn.py.j2", result)


def render_r_script(result: Projection) -> str:
    return _render_peer_script("prcomp.R.j2", result)


def _render_peer_script(template: str, result: Projection) -> str:
    """The script reads the prepared table, and takes each component's sign from its strongest column."""
    components, recipe = result.components, result.recipe
    loadings = components.get_loadings(components.kept_numbers)
    strongest = np.abs(loadings).argmax(axis=0)
    return render_template(
        template,
        prepared_file=PREPARED_FILE,
        preparation=describe_preparation(result),
        has_outliers=bool(result.rejected_row_count),
        scaling=SCALINGS[recipe.scaling],
        indicators=[index for block in components.pipeline.category_blocks for index in block.tolist()],
        rotation_name=recipe.rotation,
        constants=rotation,
        names=components.get_names(components.kept_numbers),
        strongest=strongest.tolist(),
        signs=np.sign(loadings[strongest, range(result.kept)]).astype(int).tolist(),
    )
