"""What a program can name. tests/typed_calls.py holds what a type checker must catch."""

import dataclasses
import inspect
import re
from annotationlib import Format, get_annotations

import filmstrip
from filmstrip.results import culling, enhancement, library, photos, summary


def test_every_type_inside_a_result_is_exported():
    modules = (culling, enhancement, library, photos, summary)
    kinds = {name for module in modules for name, _ in inspect.getmembers(module, inspect.isclass)}
    exported = [getattr(filmstrip, name) for name in filmstrip.__all__]
    for result in filter(dataclasses.is_dataclass, exported):
        named = re.findall(r"\w+", " ".join(get_annotations(result, format=Format.STRING).values()))
        assert kinds.intersection(named) - {"Path"} <= set(filmstrip.__all__), result


def test_the_async_client_has_each_call_with_its_arguments():
    calls = {name for name in vars(filmstrip.Client) if not name.startswith("_")} - {"stoppable"}
    for name in calls:
        assert inspect.iscoroutinefunction(getattr(filmstrip.AsyncClient, name))
    for name in (*calls, "__init__"):
        own, awaited = (getattr(kind, name) for kind in (filmstrip.Client, filmstrip.AsyncClient))
        assert inspect.signature(awaited) == inspect.signature(own)
