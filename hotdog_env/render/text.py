"""A table, and what happens at it, in words."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from hotdog_env.game.rules import Face, Rules
from hotdog_env.game.views import Event, Player, SeenCoin, Table

YOU = "You"  # a seat of this name is spoken to in the second person
TRACK_CELLS = 40  # a longer track is drawn to scale


def percentage(share: float, decimals: int = 0) -> Decimal:
    """A share in percent. A half is rounded up, as in a browser: one in eight is 13."""
    exact = Decimal(str(share)).scaleb(2)
    return exact.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)


def coin_word(coin: SeenCoin) -> str:
    """A coin in a few letters."""
    return {"doubler": "x2", "hidden": "?"}.get(str(coin), str(coin))


def score_words(player: Player) -> str:
    """A player's score, or a question mark while their coins lie face down."""
    return "?" if player.score is None else str(player.score)


def face_words(face: Face | None) -> str:
    """A face of a die, as the object of a sentence."""
    return "the bone" if face == "bone" else f"the {face}"


def status_words(player: Player) -> str:
    """A player's status, with the risk of drawing on."""
    if player.status == "drawing":
        return f"drawing, {percentage(player.poop_chance)}% poop"
    return player.status


def sentence(event: Event, names: Sequence[str]) -> str:
    """One plain sentence for an event."""
    name = "" if event.seat is None else names[event.seat]

    def who(third_person: str, second_person: str) -> str:
        return f"{name} {second_person if name == YOU else third_person}"

    match event.kind:
        case "roll":
            dice = " and ".join(str(face) for face in event.dice or ())
            return f"Round {event.round}: {who('rolls', 'roll')} {dice}."
        case "stop" if event.score is None:
            return f"{who('stops', 'stop')}."
        case "stop":
            return f"{who('stops', 'stop')} with {event.score}."
        case "refill":
            return f"{who('puts', 'put')} the coins back in the bag, keeping the points."
        case "draw" if event.coin == "poop":
            return f"{who('draws', 'draw')} the poop: out of this round!"
        case "draw" if event.coin == "hidden":
            return f"{who('draws', 'draw')} a coin, face down."
        case "reveal":
            coins = " ".join(f"({coin_word(coin)})" for coin in event.coins or ())
            return f"{who('turns', 'turn')} up {coins}: score {event.score}."
        case "draw":
            coin = "the doubler (x2)" if event.coin == "doubler" else event.coin
            return f"{who('draws', 'draw')} {coin}: score {event.score}."
        case "rank" if event.place == 1:
            return f"{who('is', 'are')} first with {event.score}, and may pick a die."
        case "rank":
            return f"{who('is', 'are')} second with {event.score}, and will get the other die."
        case "all_bust":
            return "Everyone drew the poop, so no dog moves."
        case "move":
            way = f"from space {event.origin} to {event.position}"
            return f"{who('takes', 'take')} {face_words(event.face)}: {way}."
        case "win":
            return f"{who('reaches', 'reach')} the kennel first. {who('wins', 'win')}!"
        case "truncated":
            return "That was the last round, and nobody has reached the kennel."


def track(rules: Rules, position: int) -> str:
    """One dog's lane: @ is the dog, b a bone and K the kennel."""
    last = min(rules.kennel, TRACK_CELLS)
    cells = ["."] * last + ["K"]
    for bone in rules.bones:
        cells[bone * last // rules.kennel] = "b"
    cells[position * last // rules.kennel] = "@"
    return (" " if last <= TRACK_CELLS // 2 else "").join(cells)


def board(table: Table, rules: Rules, names: Sequence[str]) -> str:
    """The whole table: the dice, the dogs, the coins, and the latest events."""
    seats = list(zip(names, table.players, strict=False))
    width = max(len(name) for name, _ in seats)
    dice = " ".join(f"[{face}]" for face in table.dice)
    lines = [f"Round {table.round}, rolled by {names[table.roller]}: {dice}", ""]
    for name, player in seats:
        lane = track(rules, player.position)
        lines.append(f"{name:<{width}}  {lane}  {player.position}/{rules.kennel}")
    lines.append("")
    for name, player in seats:
        coins = " ".join(f"({coin_word(coin)})" for coin in player.coins)
        standing = f"score {score_words(player):<3} {status_words(player):<18}"
        lines.append(f"{name:<{width}}  {standing} {coins}")
    return "\n".join([*lines, "", *(sentence(event, names) for event in table.events)]) + "\n"


def one_line(table: Table) -> str:
    """The position, for an error message."""
    seats = "; ".join(
        f"seat {seat} on space {player.position}, {player.status}, score {score_words(player)}, "
        f"coins [{' '.join(map(coin_word, player.coins))}]"
        for seat, player in enumerate(table.players)
    )
    dice = " and ".join(map(str, table.dice))
    return f"the position: {table.phase}, roller {table.roller}, dice {dice}; {seats}"
