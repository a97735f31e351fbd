"""Pages that work from disk. Users' text travels as JSON, and scripts insert it as text."""

import json
import os
from pathlib import Path
from urllib.parse import quote

from filmstrip.disk.files import real_path


def web_page(template: Path, data: object, *, parts: Path | None = None) -> bytes:
    """The template with the style sheet and the script of the same name, and `data`, inside it.

    `parts` is a folder of further style sheets, and of modules that the script imports by stem.
    """
    style, script = (template.with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
    scripts = _json_element('id="data" type="application/json"', data)
    if parts:
        style += "".join(path.read_text("utf-8") for path in sorted(parts.glob("*.css")))
        # A page opened from disk may not load modules from files.
        modules = {
            path.stem: f"data:text/javascript;charset=utf-8,{quote(path.read_bytes())}"
            for path in sorted(parts.glob("*.js"))
        }
        scripts += _json_element('type="importmap"', {"imports": modules})
    scripts += f"<script{' type=module' * bool(parts)}>\n{script}</script>\n"
    page = template.read_text("utf-8").replace("</head>", f"<style>\n{style}</style>\n</head>")
    return page.replace("</body>", f"{scripts}</body>").encode()


def _json_element(attributes: str, data: object) -> str:
    # With no `<` left in it, nothing in the data can end its element.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"<script {attributes}>{encoded}</script>\n"


def quote_path(relative: Path) -> str:
    return quote(os.fsencode(relative.as_posix()))


def link_from(page: Path, target: Path) -> str:
    """A relative address, so that the two can move together."""
    if real_path(page).anchor != real_path(target).anchor:
        return real_path(target).as_uri()
    return quote_path(Path(os.path.relpath(real_path(target), real_path(page).parent)))
