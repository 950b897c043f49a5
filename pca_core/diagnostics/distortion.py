"""Offer the robust fit where outliers distort the classical components."""

from pca_core.analysis import Analysis
from pca_core.notes import Action, Note


def check_distortion(analysis: Analysis) -> Note | None:
    if not (distortion := analysis.fit.distortion):
        return None
    subject = "the first holds" if distortion.component_count == 1 else "the first two hold"
    if distortion.changes_share:
        classical, robust = (min(share, 0.99) for share in (distortion.classical_share, distortion.robust_share))
        effect = f"{subject} about {classical:.0%} of the variance with them, and {robust:.0%} without"
    else:
        effect = f"without them, the first {'points' if distortion.component_count == 1 else 'two point'} another way"
    text = f"Far rows bend the components: {effect}. A robust fit sets such rows aside, and still scores them."
    return Note(text, "doubt", "far rows bend the components", [Action("Use robust fit", {"method": "robust"})])
