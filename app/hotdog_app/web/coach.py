"""The coach of a two-player game: seat 0's chance of winning, and what has moved it.

From one position to the next, the chance changes by what each seat's action gave away against
perfect play. The rest is luck: the coins, the dice, and how two mixed choices happened to meet.
"""

from typing import Any

from hotdog_agents import explain
from hotdog_app.web.games import Game

REVIEWED, NOTICEABLE = 3, 5e-4


def coach(game: Game) -> dict[str, Any]:
    with game.lock:
        positions, steps, notes = list(game.positions), list(game.steps), list(game.notes)
        over, winner = game.over, game.winner
    for observations, _ in positions[
        len(notes) :
    ]:  # the game's lock is free while the solver works
        own, rival = (explain(observation, game.source.rules) for observation in observations)
        notes.append({"value": own.value, "own": own.chances, "rival": rival.chances})
    game.notes = notes
    values = [note["value"] for note in notes[: len(positions)]]
    values += [float(winner == 0)] if winner is not None else []
    advice = {
        "turn": len(steps),
        "values": values,
        "chances": {} if over else notes[len(steps)]["own"],
    }
    if not (over and values):
        return advice
    moves = []
    for note, step in zip(notes, steps, strict=False):
        for seat, chances in enumerate((note["own"], note["rival"])):
            best, action = max(chances, key=chances.get), step.actions[seat]
            where = {"round": step.frames[0].round, "dice": step.frames[0].dice, "seat": seat}
            cost = chances[best] - chances[action]
            moves.append({**where, "action": action, "best": best, "cost": cost})
    own_cost, rival_cost = (sum(m["cost"] for m in moves if m["seat"] == seat) for seat in (0, 1))
    costly = [move for move in moves if move["seat"] == 0 and move["cost"] >= NOTICEABLE]
    review = {
        "own": -own_cost,
        "rival": rival_cost,
        "luck": values[-1] - 0.5 + own_cost - rival_cost,
        "worst": sorted(costly, key=lambda move: -move["cost"])[:REVIEWED],
    }
    return {**advice, "review": review}
