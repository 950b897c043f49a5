"""One sentence for each term, and the step of the Learn page that shows it."""

from typing import NamedTuple


class Term(NamedTuple):
    meaning: str
    step: int | None = None


GLOSSARY = {
    "PCA": Term(
        "Principal component analysis turns a table’s axes to the directions in which its rows spread most.", 1
    ),
    "map": Term(
        "This map is also called a score plot. Its rows are also called observations or individuals, the columns "
        "variables or features, and a map with arrows for them a biplot."
    ),
    "projection": Term("A projection is the shadow of a row on a line or a plane: the nearest point on it.", 1),
    "variance": Term("Variance measures how widely values spread around their average.", 1),
    "component": Term(
        "A component is a new column, made by mixing the original ones so that it spreads the rows as widely as it "
        "can; PC1 is the first and widest.",
        1,
    ),
    "regression": Term("Regression predicts one column from another, with the line whose vertical gaps are least.", 1),
    "dimension": Term("A dimension is one independent way in which rows can differ.", 2),
    "correlation": Term("Correlation runs from -1 to 1, and says how closely two columns rise and fall together.", 2),
    "standardise": Term(
        "Standardising gives every column an average of 0 and a spread of 1, so that none wins because of its unit.", 3
    ),
    "standard deviation": Term(
        "The standard deviation is the typical distance from the average: the square root of the variance.", 3
    ),
    "weight": Term("A weight is how much of a column goes into a component.", 4),
    "loading": Term("A loading is the correlation of a column with a component, from -1 to 1.", 4),
    "covariance matrix": Term(
        "The covariance matrix is a grid of numbers that says how much the columns vary, alone and together.", 5
    ),
    "eigenvector": Term(
        "An eigenvector is a direction that the covariance matrix stretches without turning; each is a component.", 5
    ),
    "eigenvalue": Term("An eigenvalue is the variance of a component.", 5),
    "scree plot": Term("A scree plot shows each component’s share of the variance, largest first.", 6),
    "threshold": Term("The threshold is the share of the variance that the kept components must hold together.", 6),
    "score": Term("A score is a row’s position on a component: its values times the weights, added up.", 7),
    "noise line": Term(
        "The noise line is the share a component would reach only one time in twenty if the columns were unrelated "
        "and the rows independent."
    ),
    "contribution": Term(
        "A contribution is the part of a component that comes from one column; a component’s contributions add up to 1."
    ),
    "cos²": Term("cos² is the share of a column’s variance that a component reproduces: the loading squared."),
    "rotation": Term(
        "A rotation turns the kept components so that each leans on fewer columns, and is easier to name."
    ),
    "varimax": Term(
        "Varimax turns the kept components so that each leans on fewer columns; together they hold the same variance."
    ),
    "promax": Term("Promax starts from varimax, then lets the components correlate to make small values smaller."),
    "oblimin": Term("Oblimin turns the components so that each column leans on few of them, and lets them correlate."),
    "pattern": Term(
        "A pattern coefficient is how much a column rises with one component while the others are fixed; it can pass 1."
    ),
    "communality": Term("A communality is the share of a column’s variance that the kept components reproduce."),
    "alpha": Term(
        "Cronbach’s alpha says how consistently a component’s columns agree, up to 1; 0.7 is a common minimum. "
        "Use the standardised one if their units differ."
    ),
    "KMO": Term("KMO, the Kaiser–Meyer–Olkin measure, is high when columns correlate in groups, not just in pairs."),
    "Bartlett’s test": Term("Bartlett’s test asks whether the columns correlate at all."),
    "bootstrap": Term(
        "The bootstrap repeats the analysis on rows drawn again at random, to see how much the result moves."
    ),
    "cross-validation": Term(
        "Cross-validation hides each cell in turn, and predicts it from the rest of its row with components that were "
        "fitted to other rows."
    ),
    "biplot": Term("A biplot adds an arrow for each column, pointing the way in which that column grows."),
    "k-means": Term("k-means splits the rows into a chosen number of clusters, each gathered around its own centre."),
    "T²": Term("T² says how extreme a row is along the pattern that the leading components describe."),
    "Q": Term("Q says how badly a row fits that pattern: it is what those components fail to rebuild."),
    "robust fit": Term(
        "Distances are measured from a robust fit, which leaves far rows out so that they cannot hide by bending it."
    ),
    "model": Term(
        "A model holds the centres, scales and weights of an analysis, but no rows, "
        "so that new rows can be put on the same axes."
    ),
}


def explain_terms(*terms: str) -> str:
    return " ".join(GLOSSARY[term].meaning for term in terms)


def get_terms_up_to(step: int) -> dict[str, str]:
    """The meanings of the terms that the Learn page has shown by this step, the latest first."""
    shown = sorted(GLOSSARY.items(), key=lambda entry: -(entry[1].step or 0))
    return {name: term.meaning for name, term in shown if term.step and term.step <= step}
