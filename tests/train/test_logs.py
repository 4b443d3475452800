"""Logs as learners and trackers write them."""

import pytest

from hotdog_env import HotDogError
from hotdog_train import compare


@pytest.fixture
def compared(tmp_path):
    def read(text, name="metrics.csv", **options):
        (tmp_path / name).write_text(text)
        return compare([tmp_path], **options)

    return read


@pytest.mark.parametrize(
    ("text", "curves"),
    [
        (
            "steps,win_rate\n0,.1\n10,.2\n20,.3\n30,.9\n20,.4\n25,.5\n",
            [{0: 0.1, 10: 0.2, 20: 0.4, 25: 0.5}],
        ),
        ("steps,win_rate\n0,.1\n10,.25\n10,.75\n", [{0: 0.1, 10: 0.5}]),
        ("steps,win_rate\n0,NaN\n10,.3\n", [{10: 0.3}]),
        ("steps,win_rate\n20,.3\n10,.2\n0,.1\n", [{0: 0.1, 10: 0.2, 20: 0.3}]),
        (
            "seed,steps,win_rate\n1,0,.1\n1,10,.2\n2,0,.3\n2,10,.4\n",
            [{0: 0.1, 10: 0.2}, {0: 0.3, 10: 0.4}],
        ),
        (
            '"Step","a-1 - win_rate","a-1 - win_rate__MAX","b - win_rate"\n'
            '"0","0.1","1","0.2"\n"9","0.3","1",""\n',
            [{0: 0.1, 9: 0.3}, {0: 0.2}],
        ),
    ],
    ids=["resumed", "same step", "not measured", "newest first", "seeds", "side by side"],
)
def test_a_log_is_read_as_it_is_meant(compared, text, curves):
    runs = compared(text).methods[0].runs
    assert [dict(zip(run.steps, run.scores, strict=True)) for run in runs] == curves


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("steps,win_rate\n0,.1\n10,.2\n0,.3\n10,.4\n", "metrics.csv", "several runs"),
        ("steps,win_rate\n0,12\n10,45\n", "metrics.csv", "in percent"),
        ("steps,gap\n0,.9\n10,.1\n", "metrics.csv", "--lower-is-better"),
        ("#{}\nr,l,t\n1,20,0.1\n", "0.monitor.csv", "0.monitor.csv .* progress.csv"),
    ],
)
def test_a_log_that_could_be_misread_is_refused_with_the_cause(compared, text, name, cause):
    with pytest.raises(HotDogError, match=cause):
        compared(text, name)


def test_the_direction_is_known_or_given(compared):
    assert compared("steps,nash_conv\n0,.9\n").measure.lower_is_better
    assert not compared("steps,gap\n0,.9\n", lower_is_better=False).measure.lower_is_better
