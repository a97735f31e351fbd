"""Pages that work from disk. Users' text travels as JSON, and scripts insert it as text."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from filmstrip.files import real_path


def web_page(template: Path, data: object) -> bytes:
    """The template with the style sheet and the script of the same name, and `data`, inside it."""
    style, script = (template.with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
    # With no `<` left in it, nothing in the data can end its element.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    page = template.read_text("utf-8").replace("</head>", f"<style>\n{style}</style>\n</head>")
    scripts = f'<script id="data" type="application/json">{encoded}</script>\n'
    return page.replace("</body>", f"{scripts}<script>\n{script}</script>\n</body>").encode()


def quote_path(relative: Path) -> str:
    return quote(os.fsencode(relative.as_posix()))


def link_from(page: Path, target: Path) -> str:
    """A relative address, so that the two can move together."""
    if real_path(page).anchor != real_path(target).anchor:
        return real_path(target).as_uri()
    return quote_path(Path(os.path.relpath(real_path(target), real_path(page).parent)))
