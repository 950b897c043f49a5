"""The files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the dashboard inside the package; a checkout has it beside the package.
APP_DIRECTORY = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").exists() else _PACKAGE.parent

SAMPLES = {
    "Penguins": "penguins.csv",
    "Music (simulated)": "music_simulated.csv",
    "Wine": "wine.csv",
    "Handwritten digits": "digits.csv",
    "Gene counts (simulated)": "counts_simulated.csv",
    "Spectra (simulated)": "spectra_simulated.csv",
    "Questionnaire (simulated)": "questionnaire_simulated.csv",
}
SAMPLE_SHEETS = {"counts_simulated.csv": "counts_simulated_samples.csv"}
DEFAULT_SAMPLE = next(iter(SAMPLES))
# `pca-lens FILE` passes its path, read options and sample sheet to the dashboard in this variable, as JSON.
START_VARIABLE = "PCA_LENS_START"


def get_sample_path(title: str) -> Path:
    return APP_DIRECTORY / "sample_data" / SAMPLES[title]
