"""What differs on Windows, with its modules mocked."""

import runpy
import sys
import types

from hotdog_app.terminal import keys


def as_on_windows(module, monkeypatch, **msvcrt):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(**msvcrt))
        return runpy.run_path(module.__file__)


def test_delete_page_down_and_function_keys_are_no_moves(monkeypatch):
    typed = iter("\xe0S" + "\xe0Q" + "\x00D" + "d\x1a")
    windows = as_on_windows(keys, monkeypatch, getwch=typed.__next__)
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(isatty=lambda: True))
    with windows["keyboard"]() as pressed:
        assert list(iter(pressed.next_key, None)) == ["\x1b", "\x1b", "\x1b", "d"]


def test_keys_typed_before_a_question_are_dropped(monkeypatch):
    waiting = list("dd")
    windows = as_on_windows(keys, monkeypatch, getwch=waiting.pop, kbhit=lambda: bool(waiting))
    pressed = windows["Keyboard"](at_terminal=True)
    pressed.discard_typed()
    waiting.insert(0, "s")
    assert pressed.next_key() == "s"
