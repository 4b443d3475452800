"""What differs on Windows, with its modules mocked."""

import runpy
import sys
import types

import pytest

from hotdog_agents import bench
from hotdog_agents.arena import workers
from hotdog_app.terminal import keys
from hotdog_env.support import locking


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


def test_the_byte_that_was_locked_is_unlocked(monkeypatch, tmp_path):
    def note_call(descriptor, mode, size):
        calls.append((mode, file.tell(), size))

    calls = []
    windows = as_on_windows(locking, monkeypatch, locking=note_call, LK_LOCK="on", LK_UNLCK="off")
    with open(tmp_path / "games", "a+b") as file, windows["locked"](file):
        file.write(b"a game")
    assert calls == [("on", 2**31 - 2, 1), ("off", 2**31 - 2, 1)]


def test_no_more_workers_are_asked_for_than_it_allows(monkeypatch):
    def pool(count, *_):
        raise LookupError(count)

    monkeypatch.setattr(workers, "sys", types.SimpleNamespace(platform="win32"))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    with pytest.raises(LookupError, match=r"^61$"):
        bench(["odds", "odds"], workers=64)
