"""The Jinja2 environment of the report and the scripts."""

import json
import textwrap
from functools import cache, partial
from typing import Any

lazy import jinja2

COMMENT_WIDTH = 110


def render_template(name: str, /, **values: Any) -> str:
    return _create_environment().get_template(name).render(values)


@cache
def _create_environment() -> jinja2.Environment:
    """HTML is escaped automatically. Users' text enters a script only through one of these filters."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(python=repr, r=partial(json.dumps, ensure_ascii=False), comment=_format_comment)
    return environment


def _format_comment(text: str) -> str:
    """For Python and R. No character of `text` can end the comment."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ")
