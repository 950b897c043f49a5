"""Notes on what each optional step did to the table. A note's kind is its step's name."""

from pca_core.notes import Action, Note
from pca_core.preprocessing.categories import CategoryStep
from pca_core.preprocessing.derivative import DERIVATIVE_TITLES, DerivativeStep
from pca_core.preprocessing.difference import DifferenceStep
from pca_core.preprocessing.feature_selection import SelectionStep
from pca_core.preprocessing.log import LogStep
from pca_core.preprocessing.normalization import NormalizationStep
from pca_core.preprocessing.ordinal import OrdinalStep
from pca_core.preprocessing.pipeline import Pipeline
from pca_core.preprocessing.step import Step
from pca_core.utils.text import format_count, join_quoted


def describe_steps(pipeline: Pipeline) -> list[Note]:
    return [note for step in pipeline.steps if (note := _describe_step(step))]


def _describe_step(step: Step) -> Note | None:
    match step:
        case OrdinalStep():
            text = f"{' '.join(step.describe())} An answer such as “Don’t know” counts as blank."
            brief = f"the answers in {format_count(len(step.scales), 'column')} were scored"
            return Note(text, "ordinal", brief)
        case CategoryStep():
            levels = format_count(sum(map(len, step.levels.values())), "level")
            text = f"Fitted {join_quoted(step.levels)} by their {levels}. A rarer level gets a larger weight."
            return Note(
                text, "categories", f"fitted the {levels} of {format_count(len(step.levels), 'column')} of categories"
            )
        case NormalizationStep():
            text = f"Each row {step.method.effect}, over {format_count(len(step.names), 'column')}."
            if pseudocount := step.parameters.pseudocount:
                text += f" First, {pseudocount:g} was added to every value."
            undo = Action("Do not normalise", {"normalization": None})
            return Note(text, "normalization", f"each row {step.method.effect}", [undo])
        case LogStep() if step.logged_names:
            sentences = [
                f"Took {formula} of {'every column' if len(names) == len(step.names) else join_quoted(names)}"
                f"{', as there are zeros' if formula == 'log(1 + x)' else ''}."
                for formula, names in step.iter_formulas()
            ]
            brief = f"took the log of {format_count(len(step.logged_names), 'column')}"
            return Note(" ".join(sentences), "log", brief, [Action("Remove logs", {"log": ()})])
        case DerivativeStep():
            brief = f"each row was replaced by its {DERIVATIVE_TITLES[step.order]}"
            undo = Action("Remove the filter", {"derivative": 0, "smoothing_window": None})
            return Note(
                f"{brief.capitalize()}, fitted over {step.window} columns at a time.", "derivative", brief, [undo]
            )
        case DifferenceStep():
            brief = f"each value was replaced by its {step.method.noun} from the last"
            undo = Action("Use the levels", {"difference": None})
            return Note(f"{brief.capitalize()}, {step.describe_order()}.", "difference", brief, [undo])
        case SelectionStep():
            brief = f"kept the {len(step.columns):,} most variable of {step.input_count:,} columns"
            return Note(f"{brief.capitalize()}.", "selection", brief, [Action("Keep all", {"max_features": None})])
    return None
