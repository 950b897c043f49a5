"""Text formatting shared by notes, error messages and reports."""

from collections.abc import Iterable, Sequence

MAX_QUOTE_LENGTH, MAX_NAME_LENGTH = 60, 80


def truncate_text(text: str, max_length: int = MAX_QUOTE_LENGTH) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def shorten_name(name: str, max_length: int = MAX_QUOTE_LENGTH) -> str:
    """Elide the middle, as related names tend to differ at their ends."""
    tail_length = (max_length - 1) * 3 // 5
    return name if len(name) <= max_length else f"{name[: max_length - 1 - tail_length]}…{name[-tail_length:]}"


def shorten_names(names: Sequence[str], max_length: int = MAX_QUOTE_LENGTH) -> list[str]:
    """Names that `shorten_name` would make equal show the part where they start to differ instead."""
    shortened, groups = [shorten_name(name, max_length) for name in names], dict[str, list[int]]()
    for index, text in enumerate(shortened):
        groups.setdefault(text, []).append(index)
    for indices in groups.values():
        if len(group := {names[index] for index in indices}) > 1:
            first, last = min(group), max(group)
            prefix = first[
                : next((size for size, pair in enumerate(zip(first, last, strict=False)) if len({*pair}) > 1), None)
            ]
            start = prefix.rfind(" ", max(len(prefix) - max_length // 3, 0)) + 1 or max(len(prefix) - 3, 0)
            head = names[indices[0]][: min(max_length // 4, start)]
            for index in indices:
                shortened[index] = truncate_text(f"{head}…{names[index][start:]}", max_length)
    return shortened


def quote(text: object) -> str:
    return f"“{truncate_text(str(text))}”"


def format_count(number: int, noun: str, plural: str | None = None) -> str:
    """Format `number` with the singular or plural of `noun`, such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def join_items(items: Iterable[object], max_items: int = 5) -> str:
    """Return "a, b and c", or "a, b and 12 more" if there are more than `max_items`."""
    all_items = list(items)
    parts = [str(item) for item in all_items[:max_items]]
    if len(all_items) > max_items:
        parts.append(f"{len(all_items) - max_items:,} more")
    return " and ".join(parts) if len(parts) < 3 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def join_quoted(items: Iterable[object], max_items: int = 5) -> str:
    return join_items(map(quote, items), max_items)


def join_names(names: Iterable[object]) -> str:
    return join_items(map(delimit_name, shorten_names(list(map(str, names)), MAX_NAME_LENGTH)))


def delimit_name(name: str) -> str:
    """Quote a name that would blend into a sentence or a list."""
    return f"“{name}”" if ", " in name or name.replace(" = ", "=").count(" ") >= 2 else name


def format_cell(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def normalize_answer(text: str) -> str:
    """Return the form in which two spellings of an answer compare equal: without case, padding or curly apostrophes."""
    return " ".join(text.casefold().replace("’", "'").split())


def format_percent(share: float) -> str:
    """Format `share` with one decimal, without rounding a value below 1 up to 100%."""
    return "over 99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:.1%}"


def make_unique_names(names: Iterable[str]) -> list[str]:
    """Suffix duplicates as "x", "x (2)", skipping suffixed names that already occur in `names`."""
    original_names = list(names)
    used_names = set(original_names)
    if len(used_names) == len(original_names):
        return original_names
    counts: dict[str, int] = {}
    unique_names = []
    for name in original_names:
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            while f"{name} ({counts[name]})" in used_names:
                counts[name] += 1
            name = f"{name} ({counts[name]})"
            used_names.add(name)
        unique_names.append(name)
    return unique_names
