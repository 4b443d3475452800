import pytest

from hotdog_train.runs import evaluator, publisher


@pytest.fixture(autouse=True)
def brief_measurements(request, monkeypatch):
    """Most of a tiny run's time would go to its 2,000 test games and to drawing its curve."""
    monkeypatch.setattr(evaluator, "GAMES", 20)
    if "drawn_curve" not in request.fixturenames:
        monkeypatch.setattr(publisher, "learning_curve", lambda *_: b"a curve")


@pytest.fixture
def drawn_curve():
    """Have runs really draw theirs."""
