"""Step 5: multiply unit vectors by the covariance matrix."""

import numpy as np

from pca_core.plotting.style import BLUE, GRAY, PINK, TRANSLUCENT_GRAY, Spec
from pca_core.reporting.glossary import explain_terms
from pca_core.tutorial import specs
from pca_core.tutorial.animation import AnimationFrame, build_animation
from pca_core.tutorial.data.point_cloud import UNIT_VECTOR_COUNT, PointCloud
from pca_core.tutorial.lesson import Lesson, LessonInput
from pca_core.tutorial.lessons.line_fit import build_column_axes, load_cloud

FRAME_COUNT = 25
QUADRANT_SIZE = UNIT_VECTOR_COUNT // 4
# Name, color, and indices of the two unit vectors that are parallel to the component.
EIGENVECTORS = (("PC1", BLUE, [0, 2 * QUADRANT_SIZE]), ("PC2", PINK, [QUADRANT_SIZE, 3 * QUADRANT_SIZE]))
ANISOTROPIC_SENTENCES = (
    "Press Play to multiply a fan of arrows by it: they stretch or shrink, and nearly all of them turn.",
    "Those that keep their direction are its eigenvectors, and they are PC1 and PC2.",
)
ISOTROPIC_SENTENCES = (
    "Press Play to multiply a fan of arrows by it: in a round cloud, none of them turns.",
    "Arrows that keep their direction are its eigenvectors, so here any two at a right angle can be PC1 and PC2.",
)

MATHEMATICS = r"""
With the covariance matrix $S = Z'Z/(n-1)$, the spread along $u$ is $u'Su$. To maximise it while $u'u = 1$, take a
Lagrange multiplier $\lambda$:

$L = u'Su - \lambda\,(u'u - 1).$

At the maximum, the gradient $2Su - 2\lambda u$ is zero, so

$Su = \lambda u.$

The spread is then $u'Su = \lambda$. So PC1 is the eigenvector with the largest eigenvalue.
"""


def build_lesson(inputs: LessonInput) -> Lesson:
    cloud, source = load_cloud(inputs)
    limit = max(float(cloud.eigenvalues[0]), 1) * 1.08
    figure = build_animation(
        [_build_frame(cloud, progress, limit) for progress in np.linspace(0, 1, FRAME_COUNT).tolist()],
        {0: "Arrows of length 1", 1: "Multiplied by the matrix"},
        frame_duration_ms=90,
        **specs.build_canvas((0, 0.72), (0, 1), limit * 1.27, limit * 0.94),
    )
    sentences = [
        explain_terms("covariance matrix"),
        *(ISOTROPIC_SENTENCES if cloud.is_isotropic else ANISOTROPIC_SENTENCES),
        "The stretch of each is its eigenvalue, which is the variance of that component.",
    ]
    return Lesson(figure, sentences, source)


def _build_frame(cloud: PointCloud, progress: float, limit: float) -> AnimationFrame:
    unit_vectors, transformed = cloud.transform_unit_vectors()
    tips = unit_vectors + progress * (transformed - unit_vectors)
    is_off_axis = np.arange(UNIT_VECTOR_COUNT) % QUADRANT_SIZE > 0
    axes, annotations = build_column_axes(cloud, [limit * 1.25, limit * 0.86])
    traces = [
        axes,
        specs.build_markers("Rows", cloud.points, TRANSLUCENT_GRAY, 5),
        specs.build_markers("Starts", unit_vectors, GRAY, 4),
        specs.build_segments("Trails", unit_vectors, tips, TRANSLUCENT_GRAY, 1.5),
        specs.build_arrows("Other arrows", tips[is_off_axis], GRAY, 1.5),
    ]
    annotations += _build_matrix_labels(cloud)
    for index, (name, color, vector_indices) in enumerate(EIGENVECTORS):
        traces += [
            specs.build_polyline(f"{name}’s direction", unit_vectors[vector_indices] * limit, color, 1, "dot"),
            specs.build_arrows(name, tips[vector_indices], color, 4),
        ]
        length, eigenvalue = np.hypot(*tips[vector_indices[0]]), cloud.eigenvalues[index]
        text = f"{specs.format_colored(f'Eigenvector {name}', color)}<br>Length now: <b>{length:.2f}</b>"
        annotations.append(specs.build_caption(f"{text}<br>Eigenvalue: {eigenvalue:.2f}", 0.76, 0.58 - 0.27 * index))
    if not progress:
        return AnimationFrame("Arrows in every direction", traces, annotations)
    title = "No arrow turns" if cloud.is_isotropic else "Only the coloured arrows stay on their lines"
    return AnimationFrame(title, traces, annotations)


def _build_matrix_labels(cloud: PointCloud) -> list[Spec]:
    style = {"width": 56, "height": 30, "align": "center", "bordercolor": TRANSLUCENT_GRAY, "font": {"size": 18}}
    cells = [
        specs.build_caption(
            f"{round(value, 2) + 0.0:.2f}", 0.76, 0.98, xshift=4 + 66 * column, yshift=-28 - 37 * row, **style
        )
        for (row, column), value in np.ndenumerate(cloud.covariance)
    ]
    return [specs.build_caption("<b>Covariance matrix</b>", 0.76, 0.98), *cells]
