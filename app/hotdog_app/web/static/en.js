// Every word on the page, in English. `who` is null for the person at the screen.

// The subject of a sentence with its verb, as in "odds rolls" and "You roll".
const does = (who, theirs, yours) => (who ? `${who} ${theirs}` : `You ${yours}`);

export const en = {
  // The first page
  language: "Language",
  newGame: "New game",
  rules: "Rules",
  seats: "Players",
  start: "Start",
  seat: (number) => `Dog ${number}`,
  you: "You",
  presets: {
    standard: "Standard",
    young: "For the young (no doubler)",
    "no-refill": "No refill",
    poker: "Poker (hidden coins)",
    "poker-short": "Poker, a short race",
    "poker-hand": "Poker, one hand",
    custom: "Your rules file",
  },
  agents: {
    trained: "trained (strong)",
    generalist: "generalist (for any rules)",
    optimal: "optimal (the solver)",
    odds: "odds (sensible)",
    "threshold:10": "threshold:10 (stops at 10)",
    "threshold:6": "threshold:6 (stops at 6)",
    random: "random (easy)",
  },
  watching: "Put an agent in your seat to watch them play.",
  unable: (name) => `${name} (cannot play)`,
  cannotPlay: (name, why) => `${name} cannot play this game: ${why}.`,
  chooseAnother: "Choose another agent, or another game.",
  obstacles: {
    two_players: "this page solves for two players only",
    hidden_refill: "the solver does not cover hidden coins with refill",
    too_large: "these rules are too large to solve",
    not_offered: "the server was not started with these rules, so it has not solved them",
    failed: "the solver failed on these rules",
    not_shipped: "it has no network for these rules",
    misfit: "it was made for other rules, or another number of players",
  },
  solving: "The solver is still working on these rules.",
  waitingForSolver:
    "optimal can play once the solver has finished these rules. The others can play now.",
  solverStarting: "It is getting ready.",
  solverStage: (stage, done) => `Stage ${stage}: ${done} done.`,
  moreStages: "More stages may follow.",
  minutesLeft: (minutes) => `About ${minutes} min more, at the least.`,
  unfinishedGames: "Not finished",
  unfinishedGame: (round, names) => `Round ${round}: ${names}`,

  howToPlay: "How to play",
  how: {
    kennel: (space) => `Be the first to get your dog to the kennel, on space ${space}.`,
    dice: "Each round two dice are rolled. You gamble for the right to move by them.",
    fist: "Everyone draws coins from their own bag. You all choose at once, in secret: draw again, or stop.",
    numbers: (coins) => `The numbers add up to your score. Each bag has ${coins}.`,
    hidden:
      "Coins lie face down until nobody is drawing. You see how many a rival has, and any poop. A stop may be a bluff.",
    poop: (count) =>
      `Draw ${count === 1 ? "the poop" : `one of the ${count} poops`}, and you are out of the round with nothing.`,
    doubler: "The doubler doubles your score. You need a number too before you may stop.",
    refill:
      "With more than half of your coins out, you may put them back and draw on, keeping your score.",
    places:
      "The best score picks a die and moves. The second best gets the other die. Ties go clockwise from the roller, who comes last.",
    bone: "A bone on the die jumps you to the next bone space, or from the last one to the kennel.",
    boneToKennel: "A bone on the die jumps you straight to the kennel.",
    limit: (rounds) => `If no dog is home after round ${rounds}, nobody wins.`,
  },

  // Records
  openRecord: "Replay a saved game",
  uploading: "Reading the file…",
  gamesOf: (first, last, count) => `Games ${first} to ${last} of ${count}`,
  earlier: "Earlier",
  later: "Later",
  whichGame: "Game number",
  open: "Open",
  openGame: (number) => `Open game ${number}`,
  gameColumn: "Game",
  winner: "Winner",
  rounds: "Rounds",
  endings: { truncated: "nobody", unfinished: "unfinished" },
  unreadable: { damaged: "Damaged", newer: "From a newer release", illegal: "Breaks the rules" },
  previousGame: "‹ Previous",
  nextGame: "Next game ›",
  gameOf: (number, count) => `${number} of ${count}`,
  passedOver: (count) =>
    `Passed over ${count === 1 ? "a game" : `${count} games`} that cannot be shown.`,

  // The table
  round: (number, who) => `Round ${number}, rolled by ${who ?? "you"}`,
  face: (face) => (face === "bone" ? "the bone" : `the ${face}`),
  coin: (coin) =>
    ({ doubler: "the doubler", poop: "the poop", hidden: "a coin, face down" })[coin] ??
    String(coin),
  space: (space, kennel) => (space === kennel ? "the kennel" : `space ${space}`),
  status: {
    drawing: "drawing",
    stopped: "stopped",
    bust: "bust",
    first: "first",
    second: "second",
    winner: "winner!",
  },
  score: (score) => (score === null ? "score hidden" : `score ${score}`),
  onSpace: (space) => `on ${space}`,
  closedFist: "closed fist",

  // The controls
  actions: ["Stop", "Draw", "Refill"],
  take: (face) => `Take ${en.face(face)}`,
  keep: (score) => `keep ${score}`,
  oneMore: "one more coin",
  refillHelp: "coins back, then draw",
  poopChance: (chance) => `${chance} poop`,
  goes: (who, where) => `${who ?? "you"} to ${where}`,
  wins: (chance) => `${chance} to win`,
  best: "★ best",
  yourMove: "Draw or stop?",
  yourMoveWithRefill: "Draw, refill or stop?",
  mustDraw: "With only the doubler, you must draw again.",
  yourPick: "You are first. Pick a die.",
  playingOn: "The others play on…",
  opening: "Fists open…",
  roundOver: "The round is over.",
  yourDie: "You are first, and both dice show the same.",
  waitingForModel: "Waiting for the language model…",
  agentsPlay: "The game is on.",
  paused: "Paused.",
  unfinished: "The record ends here.",
  overtaken: "Your move was not played: the game had gone on in another tab.",
  halted: "The game cannot go on just now, and the table may be out of date.",
  back: "Step back",
  pause: "Pause",
  resume: "Go on",
  step: "One step",
  skip: "Skip ahead",
  toReview: "See the review",
  pace: "Pace",
  slow: "Slow",
  normal: "Normal",
  fast: "Fast",
  instant: "No waiting",
  download: "Download this game",
  downloadNote: "This round’s coins are left out of the file until they are turned up.",
  seed: (seed) => `To play these dice and coins again: --seed ${seed}`,

  // The log
  log: "What happened",
  events: {
    roll: (event, who) =>
      `Round ${event.round}: ${does(who, "rolls", "roll")} ${event.dice.join(" and ")}.`,
    stop: (event, who) =>
      `${does(who, "stops", "stop")}${event.score === null ? "" : ` with ${event.score}`}.`,
    refill: (event, who) => `${does(who, "puts", "put")} the coins back in the bag.`,
    draw: (event, who) => {
      const outcome =
        { hidden: ".", poop: ": out of this round!" }[event.coin] ?? `: score ${event.score}.`;
      return `${does(who, "draws", "draw")} ${en.coin(event.coin)}${outcome}`;
    },
    reveal: (event, who) =>
      `${does(who, "turns", "turn")} up ${event.coins.map(en.coin).join(", ")}: score ${event.score}.`,
    rank: (event, who) =>
      `${does(who, "is", "are")} ${event.place === 1 ? "first" : "second"} with ${event.score}.`,
    all_bust: () => "Everyone drew the poop, so no dog moves.",
    move: (event, who, kennel) =>
      `${does(who, "takes", "take")} ${en.face(event.face)}, to ${en.space(event.position, kennel)}.`,
    win: (event, who) => `${does(who, "wins", "win")}!`,
    truncated: () => "That was the last round. Nobody wins.",
  },
  tie: (score, ahead, behind, reason) =>
    `A tie at ${score}: ${ahead ?? "you"} before ${behind ?? "you"}, as ${reason}.`,
  rollerLoses: "the roller loses ties",
  clockwise: (roller) => `ties go clockwise from the roller, ${roller ?? "you"}`,

  // The coach
  coach: "Coach",
  bagOf: (who) => (who ? `Left in the bag of ${who}` : "Left in your bag"),
  risk: (chance) => `The chance of poop is ${chance}.`,
  chanceOf: (who, chance) => `${who ? `Chance that ${who} wins` : "Your chance to win"}: ${chance}`,
  graph: "The chance of winning, step by step",
  noChances: (why) => `No chances of winning here: ${why}.`,
  coachStarting: "The coach is working it out.",
  coachFailed: "The coach does not answer. The page will ask again.",
  byOwnCoins: (who) => `From what ${who ?? "you"} can see, against a rival who plays perfectly.`,
  withoutLimit: (rounds) => `The chances leave out that the game stops after round ${rounds}.`,
  wouldDo: (agent, mix) => `The agent ${agent}, which is not perfect, would choose: ${mix}.`,
  unreadableReply: "no readable reply, so the default move was played",
  mixesIn: (round) => `What the agents had in mind in round ${round}`,
  afterCoin: (count) => `When choosing after coin ${count}`,
  atThePick: "When picking a die",
  withScore: (who, score) => `${who}, with ${score}`,

  // The review
  review: "Review",
  reviewHelp: (who) =>
    `What moved ${who ? `the chance that ${who} wins` : "your chance to win"}, in percentage points. The bold lines add up to the last.`,
  atTheStart: "At the start",
  atTheEnd: "At the end",
  luck: "Luck",
  limit: "The limit on rounds",
  mistakes: (who) => (who ? `Mistakes by ${who}` : "Your mistakes"),
  smallerOnes: "Smaller ones",
  position: (round, dice, seats) => `Round ${round}, dice ${dice.join(" and ")}: ${seats}.`,
  seatAt: (who, space, status, holding) => {
    const state = status === "bust" ? "bust" : `${en.status[status]} with ${holding}`;
    return `${who ?? "you"} on space ${space}, ${state}`;
  },
  faceDown: (count) => `${count} face down`,
  option: (action, chance) => `“${action}” (${chance} to win)`,
  chose: (who, chosen, best) => `${who ?? "You"} chose ${chosen}; ${best} was better.`,
  showIt: "Show it",

  // Trouble
  retry: "Try again",
  dismiss: "Close",
  errors: {
    offline: "The server does not answer. If it was stopped, run hotdog play --web again.",
    server_error: "The server failed. Its terminal says why.",
    no_game: "The server does not hold that game any more. Start a new one.",
    no_record: "The server does not hold that record any more. Open the file again.",
    changed: "The server was started again with other choices. These are the new ones.",
    too_many: "Too many games are open. Finish one, or restart the server.",
    too_large: "That file is too large. hotdog replay reads a record of any size.",
    too_long: "That game is too long to show here.",
    not_a_record: "That file is not a game record.",
    empty_record: "That record holds no game.",
    newer_record: "That record is from a newer release. Upgrade casino-hotdog to open it.",
    bad_header: "That record is cut off or damaged in its first line.",
    bad_record: "That game cannot be replayed.",
    bad_request: "The server refused that.",
    bad_agent: "An agent failed.",
    solving: "The solver is still working on these rules.",
  },
};
