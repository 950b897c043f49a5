"""Format 1, which has a fixed set of steps. These lists are frozen: they are what release 0.2 can open."""

from typing import Any

RECIPE_KEYS = "columns scaling missing keep variance rotation without log keep_codes exclude flip names".split()  # noqa: SIM905
READING_KEYS = ("sheet", "separator", "decimal", "header_row", "encoding", "transpose")
METHODS = {
    "scaling": ("standard", "none"),
    "missing": ("iterative", "mean", "drop"),
    "keep": ("variance", "kaiser", "broken-stick", "parallel"),
    "rotation": ("varimax",),
}
STEP_KEYS = {
    "sentinels": ("codes",),
    "log": ("log", "log1p"),
    "imputation": ("fills", "imputer"),
    "scaling": ("centre", "remainder", "std_dev"),
}
STEP_METHODS = {"imputation": "missing", "scaling": "scaling"}
SHARED_KEYS = ("table_digest", "rows", "kept", "columns", "eigenvalues", "rotation", "limits", "weights")
# Release 0.2 ignores "additions", which it does not need in order to score rows. Its own files were read like this.
ADDED_RECIPE_KEYS = ("missing_codes",)
ALL_RECIPE_KEYS = (*RECIPE_KEYS, *ADDED_RECIPE_KEYS)
DEFAULT_ADDITIONS = {"recipe": {}, "reading": {"transpose": False, "raw_values": True}}


def can_hold(document: dict[str, Any]) -> bool:
    """`document` lists a newer Recipe field only if it is in use."""
    recipe = document["recipe"]
    return (
        [step["step"] for step in document["steps"]] == list(STEP_KEYS)
        and all(not isinstance(recipe[key], str) or recipe[key] in names for key, names in METHODS.items())
        and all(key in ALL_RECIPE_KEYS for key in recipe)
    )


def downgrade_document(document: dict[str, Any]) -> dict[str, Any]:
    recipe, reading = document["recipe"], document["reading"]
    return {
        "recipe": {key: recipe[key] for key in RECIPE_KEYS},
        "reading": {key: value for key, value in reading.items() if key in READING_KEYS},
        "additions": {
            "recipe": {key: recipe[key] for key in ADDED_RECIPE_KEYS},
            "reading": {key: value for key, value in reading.items() if key not in READING_KEYS},
            **({"view": document["view"]} if document["view"] else {}),
        },
        **{key: step[key] for step in document["steps"] for key in STEP_KEYS[step["step"]]},
        **{key: document[key] for key in SHARED_KEYS},
    }


def upgrade_document(saved: dict[str, Any]) -> dict[str, Any]:
    additions = saved.get("additions", DEFAULT_ADDITIONS)
    recipe = {**saved["recipe"], **additions["recipe"]}
    steps = {name: {"step": name, **{key: saved[key] for key in keys}} for name, keys in STEP_KEYS.items()}
    for name, key in STEP_METHODS.items():
        steps[name]["method"] = recipe[key]
    return {
        "recipe": recipe,
        "reading": {**additions["reading"], **saved["reading"]},
        "view": additions.get("view"),
        "steps": list(steps.values()),
        **{key: saved[key] for key in SHARED_KEYS},
    }
