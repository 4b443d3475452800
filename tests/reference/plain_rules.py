"""The rules a second time: plain, slow, and sharing no code with the engine."""

STOP, DRAW, REFILL, TAKE_DIE_0, TAKE_DIE_1 = range(5)


class Player:
    def __init__(self, position):
        self.position = position

    def new_round(self, coins):
        self.bag, self.table, self.drawn, self.status = list(coins), [], [], "drawing"

    @property
    def score(self):
        if self.status == "bust":
            return 0
        points = sum(coin for coin in self.drawn if isinstance(coin, int))
        return points * 2 if "doubler" in self.drawn else points


class PlainGame:
    """`chance` gives `dice()`, and `coin(seat)`."""

    def __init__(self, rules, positions, roller, chance):
        self.rules, self.chance = rules, chance
        self.coins = [*rules.coins, *["doubler"] * rules.doubler, *["poop"] * rules.poops]
        self.players = [Player(position) for position in positions]
        self.round, self.roller = 1, roller
        self.winner, self.truncated = None, False
        self.start_round()

    @property
    def over(self):
        return self.winner is not None or self.truncated

    def start_round(self):
        self.dice = self.chance.dice()
        assert all(face in die for face, die in zip(self.dice, self.rules.dice, strict=True))
        self.ranking, self.had_decision = None, False
        for player in self.players:
            player.new_round(self.coins)
        self.open_fists()

    def open_fists(self):
        for seat, player in enumerate(self.players):
            if player.status == "drawing":
                coin = self.chance.coin(seat)
                player.bag.remove(coin)
                player.table.append(coin)
                player.drawn.append(coin)
                if coin == "poop":
                    player.status = "bust"
        if any(player.status == "drawing" for player in self.players):
            return
        count = len(self.players)
        from_roller = [(self.roller + 1 + step) % count for step in range(count)]
        survivors = [seat for seat in from_roller if self.players[seat].status == "stopped"]
        self.ranking = sorted(survivors, key=lambda seat: -self.players[seat].score)
        if not survivors:
            self.end_round()

    def end_round(self):
        if self.had_decision and self.round >= self.rules.max_rounds:
            self.truncated = True
            return
        self.round += 1
        self.roller = (self.roller + 1) % len(self.players)
        self.start_round()

    def legal(self, seat):
        player = self.players[seat]
        if self.over:
            return {STOP}
        if self.ranking:
            return {TAKE_DIE_0, TAKE_DIE_1} if seat == self.ranking[0] else {STOP}
        if player.status != "drawing":
            return {STOP}
        actions = {DRAW}
        if any(isinstance(coin, int) for coin in player.drawn):
            actions.add(STOP)
        if self.rules.refill and len(player.table) > len(self.coins) / 2:
            actions.add(REFILL)
        return actions

    def step(self, actions):
        assert all(action in self.legal(seat) for seat, action in enumerate(actions))
        self.had_decision = True
        if self.ranking:
            die = actions[self.ranking[0]] - TAKE_DIE_0
            for seat, face in zip(self.ranking, [self.dice[die], self.dice[1 - die]], strict=False):
                self.players[seat].position = self.landing(self.players[seat].position, face)
                if self.players[seat].position == self.rules.kennel:
                    self.winner = seat
                    return
            self.end_round()
            return
        for player, action in zip(self.players, actions, strict=True):
            if player.status == "drawing" and action == STOP:
                player.status = "stopped"
            if action == REFILL:
                player.bag, player.table = player.bag + player.table, []
        self.open_fists()

    def landing(self, position, face):
        if face == "bone":
            ahead = [bone for bone in self.rules.bones if bone > position]
            return min(ahead) if ahead else self.rules.kennel
        return min(position + face, self.rules.kennel)

    def rewards(self):
        count = len(self.players)
        if self.winner is None:
            return [0] * count
        return [1 if seat == self.winner else -1 / (count - 1) for seat in range(count)]
