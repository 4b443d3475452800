"""Whose code may run when an agent file is opened.

The agent of a user's own algorithm may be stored as the name of its class and its state. Loading it
imports and runs that class, and such files get passed around. So that takes the user's word: they
have named the class themselves, or they trust whatever the file names.
"""

import contextlib
import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hotdog_env.support.errors import HotDogError, brief

# package.module:name or package.module:name:argument. People also write mine.py:name.
IMPORT_PATH = re.compile(
    r"(?P<module>[^\W\d][\w.]*?)(\.py)?:(?P<attribute>[^\W\d][\w.]*)(:(?P<argument>.+))?"
)

_named_classes: dict[str, type] = {}


@contextlib.contextmanager
def no_class_named() -> Iterator[None]:
    """Set the named classes aside for a `with` block: a command trusts only its own arguments."""
    earlier = dict(_named_classes)
    _named_classes.clear()
    try:
        yield
    finally:
        _named_classes.clear()
        _named_classes.update(earlier)


def trust_class(name: str, kind: Any) -> None:
    """Note that the user has named this class, so that its agents load from now on."""
    _named_classes[name] = kind


def trusted_class(name: str, path: object, trust_code: bool = False) -> Any:
    """The class that the file at `path` asks for, if the user has named it or trusts its code."""
    if name in _named_classes:
        return _named_classes[name]
    if not trust_code:
        raise HotDogError(
            f"to load {path} would run the code of the class {brief(name)}, which it names. If you "
            "trust it, pass --trust-code (trust_code=True in Python), or name the class yourself: "
            "as package.module:Class:PATH for an agent, or by --algo to resume"
        )
    return find_class(name, f"the class of {path},")


def find_class(name: str, what: str) -> Any:
    """Import the class of a `class_name`. The running script is not imported a second time."""
    module, _, qualified = name.partition(":")
    if module == Path(getattr(sys.modules["__main__"], "__file__", "")).stem:
        name = f"__main__:{qualified}"
    if "<locals>" in name and name in _named_classes:
        return _named_classes[name]
    return import_object(name, what)


def class_name(kind: type) -> str:
    """`package.module:Class`. A script's class is named as another program would import it."""
    module = kind.__module__
    if module == "__main__":
        functions = filter(inspect.isfunction, vars(kind).values())
        files = (Path(function.__code__.co_filename) for function in functions)
        module = next((file.stem for file in files if file.is_file()), module)
    return f"{module}:{kind.__qualname__}"


def import_object(path: str, what: str) -> Any:
    """Import `package.module:name`, from the current folder too. An error calls it `what`."""
    parts = IMPORT_PATH.fullmatch(path)
    if parts is None or parts["argument"]:
        raise HotDogError(f"{what} {path!r} is not of the form package.module:name")
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())  # a command, unlike a script, does not look there by itself
    try:
        found: Any = importlib.import_module(parts["module"])
        for attribute in parts["attribute"].split("."):
            found = getattr(found, attribute)
    except Exception as error:
        raise HotDogError(f"cannot load {what} {path}: {type(error).__name__}: {error}") from error
    return found
