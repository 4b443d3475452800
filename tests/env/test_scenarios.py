"""Each point of the rules, played with stated dice and coins."""

import pytest

from hotdog_env import Action, BatchEnv, HotDogError, Rules, hotdog_v1
from scenarios import allowed, alone, finish, fists, start
from support import tolerance

STOP, DRAW, REFILL, DIE_0, DIE_1 = Action


def test_the_first_draw_is_made_unasked():
    env = hotdog_v1.env(4)
    env.reset(seed=3)
    assert [len(player.coins) for player in env.table().players] == [1] * 4


def test_the_seed_picks_the_first_roller_evenly():
    rollers = BatchEnv(30_000, 3).reset(seed=1).observations[:, 0, 1:4].mean(axis=0)
    assert rollers == pytest.approx(1 / 3, abs=tolerance(1 / 3, 30_000))


def test_the_next_seat_rolls_next_and_all_coins_go_back():
    story = start([5, "doubler", 1], roller=2)
    fists(story, None, 4, None)
    finish(story, DIE_0)
    story.roll([1, 3])
    story.open([5, 4, 1])
    table = story.view()
    assert (table.round, table.roller) == (2, 0)
    assert [(p.coins, p.score, p.doubled) for p in table.players] == [
        ((5,), 5, False),
        ((4,), 4, False),
        ((1,), 1, False),
    ]


def test_a_stop_is_final():
    story = start([1, 2])
    fists(story, None, 3)
    assert allowed(story, 0) == {STOP}
    assert story.view().players[0].status == "stopped"


def test_a_drawn_coin_has_left_the_bag():
    with pytest.raises(HotDogError, match="does not hold 5"):
        alone(5, 5)


def test_the_poop_takes_the_score_and_the_round():
    story = start([5, 1])
    fists(story, "poop", 1)
    assert (story.view().players[0].score, allowed(story)) == (0, {STOP})
    assert finish(story, DIE_1) == [0, 4]


def test_the_doubler_alone_forces_a_draw():
    assert allowed(alone("doubler")) == {DRAW}
    assert allowed(alone("doubler", 1)) == {STOP, DRAW}


@pytest.mark.parametrize("coins", [("doubler", 2, 3), (2, "doubler", 3), (2, 3, "doubler")])
def test_the_doubler_doubles_coins_before_and_after_it(coins):
    assert alone(*coins).view().players[0].score == 10


@pytest.mark.parametrize("doubler", [True, False])
def test_a_refill_needs_more_than_half_of_the_bag_on_the_table(doubler):
    assert REFILL not in allowed(alone(1, 1, 2, 2, doubler=doubler))
    assert REFILL in allowed(alone(1, 1, 2, 2, 3, doubler=doubler))


def test_the_doubler_counts_toward_a_refill():
    assert REFILL in allowed(alone(1, 1, 2, 2, "doubler"))


def test_no_refill_under_that_rule():
    assert allowed(alone(1, 1, 2, 2, 3, 4, refill=False)) == {STOP, DRAW}


def test_young_players_have_no_doubler():
    with pytest.raises(HotDogError, match="does not hold"):
        alone("doubler", doubler=False)


def test_a_refill_keeps_the_points_and_the_doubling():
    player = alone(5, "doubler", 1, 1, 2, [5]).view().players[0]
    assert (player.coins, player.score, player.doubled) == ((5,), 28, True)


def test_refills_have_no_limit():
    story = alone(1, 1, 2, 2, 3, *[[1], 1, 2, 2, 3] * 9)
    assert story.view().players[0].score == 90
    assert REFILL in allowed(story)


def test_a_first_doubler_right_after_a_refill_doubles_all_and_allows_a_stop():
    story = alone(1, 1, 2, 2, 3, ["doubler"])
    assert (story.view().players[0].coins, story.view().players[0].score) == (("doubler",), 18)
    assert allowed(story) == {STOP, DRAW}


def test_a_second_doubler_lies_on_the_table_and_adds_nothing():
    player = alone(1, 1, 2, 2, "doubler", ["doubler"]).view().players[0]
    assert (player.coins, player.score) == (("doubler",), 12)


def test_the_poop_after_a_refill_loses_the_kept_points():
    assert alone(1, 1, 2, 2, 3, ["poop"]).view().players[0].score == 0


def test_draw_stays_legal_with_only_the_poop_left():
    story = alone(1, 1, 2, 2, 3, 4, 5, "doubler")
    assert story.view().players[0].poop_chance == 1
    assert DRAW in allowed(story)


def test_the_last_one_standing_must_still_say_stop():
    assert (alone(3).view().phase, allowed(alone(3))) == ("drawing", {STOP, DRAW})


@pytest.mark.parametrize(
    ("coins", "roller", "places"),
    [
        ([1, 5, 3, 2], 0, (1, 2)),
        ([2, 2], 0, (1, 0)),
        ([2, 2], 1, (0, 1)),
        ([2, 2, 2, 2], 2, (3, 0)),
        ([2, 5, 2, 2], 2, (1, 3)),
        ([2, 5, 2, "poop"], 2, (1, 0)),
        (["poop", 1, "poop"], 1, (1, None)),
    ],
)
def test_ranking_and_its_ties(coins, roller, places):
    story = start(coins, roller=roller)
    fists(story, *[None] * len(coins))
    assert (story.view().first, story.view().second) == places


@pytest.mark.parametrize(("die", "spaces"), [(DIE_0, [4, 1, 0]), (DIE_1, [1, 4, 0])])
def test_first_picks_a_die_second_gets_the_other_and_third_stays(die, spaces):
    assert finish(start([3, 5, 1]), die) == spaces


@pytest.mark.parametrize(("die", "spaces"), [(DIE_0, [1, 0]), (DIE_1, [4, 0])])
def test_a_sole_survivor_takes_either_die(die, spaces):
    assert finish(alone(1), die) == spaces


def test_nobody_moves_when_all_are_bust():
    story = start([1, 1], at=[3, 4])
    fists(story, "poop", "poop")
    assert [player.position for player in story.view().players] == [3, 4]
    assert (story.view().round, story.events[-1].kind) == (2, "all_bust")


def test_first_is_asked_even_when_the_dice_are_alike_and_dogs_may_share():
    story = start([2, 1], dice=("bone", "bone"))
    fists(story, None, None)
    assert allowed(story) == {DIE_0, DIE_1}
    story.answer([DIE_1, STOP])
    assert [player.position for player in story.view().players] == [2, 2]


@pytest.mark.parametrize(("space", "to"), [(0, 2), (2, 7), (6, 7), (7, 10), (13, 14), (14, 18)])
def test_a_bone_goes_to_the_next_bone_strictly_ahead_or_the_kennel(space, to):
    assert finish(start([2, "poop"], ("bone", 3), at=[space, 0]), DIE_0)[0] == to


def test_first_wins_at_once_and_second_does_not_move():
    story = start([2, 1], at=[16, 17])
    assert finish(story, DIE_1) == [18, 17]
    assert (story.view().winner, story.view().phase) == (0, "over")


def test_second_wins_if_first_falls_short():
    story = start([2, 1], at=[3, 17])
    assert (finish(story, DIE_1), story.view().winner) == ([7, 18], 1)


def test_the_last_round_truncates_unless_it_is_won():
    story, won = start([2, 1], max_rounds=1), start([2, 1], at=[17, 0], max_rounds=1)
    finish(story, DIE_0)
    finish(won, DIE_0)
    assert (story.events[-1].kind, won.events[-1].kind) == ("truncated", "win")


def test_a_round_without_a_decision_never_truncates():
    story = start(["poop", "poop"], max_rounds=1)
    story.roll([1, 3])
    story.open(["doubler", "poop"])
    fists(story, "poop", None)
    assert (story.view().round, story.events[-1].kind) == (2, "truncated")


def test_reset_plays_through_rounds_in_which_all_draw_the_poop():
    env, rounds = hotdog_v1.env(rules=Rules(coins=[1], poops=5, max_rounds=1)), []
    for seed in range(20):
        env.reset(seed=seed)
        rounds.append(env.table().round)
        assert env.table().phase == "drawing"
        assert [e.kind for e in env.table().events].count("all_bust") == rounds[-1] - 1
    assert max(rounds) > 2
