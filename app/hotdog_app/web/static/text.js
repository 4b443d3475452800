// Every word on the page, in English and Danish. `who` is null for the person at the screen.

const en = {
  language: "Language", newGame: "New game", rules: "Rules", seats: "Players", start: "Start",
  seat: (n) => `Dog ${n}`, you: "You", openRecord: "Replay a saved game", file: "Record",
  whichGame: "Game number", howToPlay: "How to play", coach: "Coach", log: "What happened",
  pace: "Pace", slow: "Slow", normal: "Normal", fast: "Fast", instant: "No waiting",
  download: "Download this game", pause: "Pause", resume: "Go on", step: "One step",
  skip: "Skip ahead", retry: "Try again",
  presets: { standard: "Standard", young: "For the young (no doubler)", "no-refill": "No refill", poker: "Poker (hidden)", custom: "Your rules file" },
  agents: {
    trained: "trained (strong)", optimal: "optimal (the solver)", odds: "odds (sensible)",
    "threshold:10": "threshold:10 (stops at 10)", "threshold:6": "threshold:6 (stops at 6)",
    random: "random (easy)",
  },
  watching: "Put an agent in your seat to watch them play.",
  how: {
    kennel: "Be the first to get your dog to the kennel.",
    dice: "Each round two dice are rolled. You gamble for the right to move by them.",
    fist: "Everyone draws coins from their own bag. You all choose at once, in secret: draw again, or stop.",
    number: "The numbers add up to your score.",
    hidden: "Coins lie face down until nobody is drawing. You see how many a rival has, and any poop. A stop may be a bluff.",
    poop: "Draw the poop, and you are out of the round with nothing.",
    doubler: "The doubler doubles your score. You need a number too before you may stop.",
    refill: "With more than half of your coins out, you may put them back and draw on, keeping your score.",
    places: "The best score picks a die and moves. The second best gets the other die. Ties go clockwise from the roller, who comes last.",
    bone: "A bone on the die jumps you to the next bone space, or from the last one to the kennel.",
  },
  round: (n, who) => `Round ${n}, rolled by ${who ?? "you"}`,
  face: (face) => (face === "bone" ? "the bone" : `the ${face}`),
  coin: (coin) => ({ doubler: "the doubler", poop: "the poop", hidden: "a coin, face down" })[coin] ?? String(coin),
  space: (n, last) => (n === last ? "the kennel" : `space ${n}`),
  status: { drawing: "drawing", stopped: "stopped", bust: "bust", first: "first", second: "second", winner: "winner!" },
  score: (n) => (n === null ? "score hidden" : `score ${n}`), closedFist: "closed fist",
  actions: ["Stop", "Draw", "Refill"], take: (face) => `Take ${en.face(face)}`,
  keep: (n) => `keep ${n}`, oneMore: "one more coin", refillHelp: "coins back, then draw",
  poopChance: (p) => `${p} poop`, goes: (who, where) => `${who ?? "you"} to ${where}`,
  wins: (p) => `${p} to win`,
  yourMove: "Draw or stop?", mustDraw: "With only the doubler, you must draw again.",
  yourPick: "You are first. Pick a die.", playingOn: "The others play on…", opening: "Fists open…",
  agentsPlay: "The game is on.", paused: "Paused.", unfinished: "The record ends here.",
  events: {
    roll: (e, who) => `Round ${e.round}: ${who ? `${who} rolls` : "You roll"} ${e.dice.join(" and ")}.`,
    stop: (e, who) => `${who ? `${who} stops` : "You stop"}${e.score === null ? "" : ` with ${e.score}`}.`,
    refill: (e, who) => `${who ? `${who} puts` : "You put"} the coins back in the bag.`,
    draw: (e, who) => `${who ? `${who} draws` : "You draw"} ${en.coin(e.coin)}${e.coin === "hidden" ? "." : e.coin === "poop" ? ": out of this round!" : `: score ${e.score}.`}`,
    reveal: (e, who) => `${who ? `${who} turns` : "You turn"} up ${e.coins.map(en.coin).join(", ")}: score ${e.score}.`,
    rank: (e, who) => `${who ? `${who} is` : "You are"} ${e.place === 1 ? "first" : "second"} with ${e.score}.`,
    all_bust: () => "Everyone drew the poop, so no dog moves.",
    move: (e, who, last) => `${who ? `${who} takes` : "You take"} ${en.face(e.face)}, to ${en.space(e.position, last)}.`,
    win: (e, who) => (who ? `${who} wins!` : "You win!"),
    truncated: () => "That was the last round. Nobody wins.",
  },
  bagOf: (who) => (who ? `Left in the bag of ${who}` : "Left in your bag"),
  risk: (p) => `The chance of poop is ${p}.`,
  chanceOf: (who, p) => `${who ? `Chance that ${who} wins` : "Your chance to win"}: ${p}`,
  graph: "The chance of winning, step by step", solving: "The solver is still working on these rules.",
  noSolver: "No chances of winning here. The solver takes two players, the rules on offer, and hidden coins only without refill.",
  byOwnCoins: (who) => `From what ${who ?? "you"} can see, against a rival who plays perfectly.`,
  mixes: "What the agents had in mind", mixesIn: (n) => `What the agents had in mind in round ${n}`,
  review: "Review, in points of winning chance", luck: "Luck",
  mistakes: (who) => (who ? `Mistakes by ${who}` : "Your mistakes"),
  better: (round, did, best, cost) => `Round ${round}: “${best}” was ${cost} better than “${did}”.`,
  errors: {
    offline: "The server does not answer. If it was stopped, run hotdog play --web again.",
    no_game: "The server does not hold that game any more. Start a new one.",
    too_many: "Too many games are open. Finish one, or restart the server.",
    too_large: "That file is too large.", too_long: "That game is too long to show here.",
    bad_record: "That file cannot be replayed.", bad_request: "The server refused that.",
    bad_agent: "An agent failed.", solving: "The solver is still working on these rules. Try again soon.",
  },
};

const da = {
  language: "Sprog", newGame: "Nyt spil", rules: "Regler", seats: "Spillere", start: "Start",
  seat: (n) => `Hund ${n}`, you: "Dig", openRecord: "Se et gemt spil igen", file: "Fil",
  whichGame: "Spil nummer", howToPlay: "Sådan spiller du", coach: "Træner", log: "Det er sket",
  pace: "Tempo", slow: "Langsomt", normal: "Normalt", fast: "Hurtigt", instant: "Uden ventetid",
  download: "Hent dette spil", pause: "Pause", resume: "Fortsæt", step: "Et skridt",
  skip: "Spring frem", retry: "Prøv igen",
  presets: { standard: "Standard", young: "For de yngste (uden fordobler)", "no-refill": "Uden genopfyldning", poker: "Poker (skjult)", custom: "Din regelfil" },
  agents: {
    trained: "trained (stærk)", optimal: "optimal (løseren)", odds: "odds (fornuftig)",
    "threshold:10": "threshold:10 (stopper ved 10)", "threshold:6": "threshold:6 (stopper ved 6)",
    random: "random (let)",
  },
  watching: "Sæt en agent på din plads for at se dem spille.",
  how: {
    kennel: "Få din hund først hjem til kennelen.",
    dice: "Hver runde slås der med to terninger. I spiller om retten til at rykke efter dem.",
    fist: "Alle trækker mønter fra deres egen pose. I vælger samtidig og i hemmelighed: træk igen, eller stop.",
    number: "Tallene lægges sammen til dine point.",
    hidden: "Mønterne ligger med bagsiden op, til ingen trækker mere. Du ser, hvor mange de andre har, og om de får høm-høm’en. Et stop kan være bluf.",
    poop: "Trækker du høm-høm’en, er du ude af runden uden point.",
    doubler: "Fordobleren fordobler dine point. Du skal også have et tal, før du må stoppe.",
    refill: "Når over halvdelen af dine mønter er ude, må du lægge dem tilbage og trække videre. Du beholder dine point.",
    places: "Flest point vælger en terning og rykker. Nummer to får den anden. Står det lige, går det med uret fra den, der slog, og som selv kommer sidst.",
    bone: "Et kødben på terningen sender dig til næste kødbensfelt, eller fra det sidste til kennelen.",
  },
  round: (n, who) => `Runde ${n}, slået af ${who ?? "dig"}`,
  face: (face) => (face === "bone" ? "kødbenet" : `${face}’eren`),
  coin: (coin) => ({ doubler: "fordobleren", poop: "høm-høm’en", hidden: "en skjult mønt" })[coin] ?? String(coin),
  space: (n, last) => (n === last ? "kennelen" : `felt ${n}`),
  status: { drawing: "trækker", stopped: "stoppet", bust: "ude", first: "nr. 1", second: "nr. 2", winner: "vinder!" },
  score: (n) => (n === null ? "skjulte point" : `${n} point`), closedFist: "lukket hånd",
  actions: ["Stop", "Træk", "Fyld op"], take: (face) => `Tag ${da.face(face)}`,
  keep: (n) => `behold ${n}`, oneMore: "en mønt mere", refillHelp: "mønter tilbage, og træk",
  poopChance: (p) => `${p} høm-høm`, goes: (who, where) => `${who ?? "dig"} til ${where}`,
  wins: (p) => `${p} for sejr`,
  yourMove: "Træk eller stop?", mustDraw: "Med kun fordobleren skal du trække igen.",
  yourPick: "Du er nummer et. Vælg en terning.", playingOn: "De andre spiller videre…", opening: "Hænderne åbnes…",
  agentsPlay: "Spillet er i gang.", paused: "Sat på pause.", unfinished: "Optagelsen slutter her.",
  events: {
    roll: (e, who) => `Runde ${e.round}: ${who ?? "Du"} slår ${e.dice.map((f) => (f === "bone" ? "kødben" : f)).join(" og ")}.`,
    stop: (e, who) => `${who ?? "Du"} stopper${e.score === null ? "" : ` med ${e.score}`}.`,
    refill: (e, who) => `${who ?? "Du"} lægger mønterne tilbage i posen.`,
    draw: (e, who) => `${who ?? "Du"} trækker ${da.coin(e.coin)}${e.coin === "hidden" ? "." : e.coin === "poop" ? ": ude af runden!" : `: ${e.score} point.`}`,
    reveal: (e, who) => `${who ?? "Du"} vender ${e.coins.map(da.coin).join(", ")}: ${e.score} point.`,
    rank: (e, who) => `${who ?? "Du"} er nummer ${e.place === 1 ? "et" : "to"} med ${e.score}.`,
    all_bust: () => "Alle trak høm-høm’en, så ingen hund rykker.",
    move: (e, who, last) => `${who ?? "Du"} tager ${da.face(e.face)} og rykker til ${da.space(e.position, last)}.`,
    win: (e, who) => `${who ?? "Du"} vinder!`,
    truncated: () => "Det var sidste runde. Ingen vinder.",
  },
  bagOf: (who) => (who ? `Tilbage i posen hos ${who}` : "Tilbage i din pose"),
  risk: (p) => `Risikoen for høm-høm er ${p}.`,
  chanceOf: (who, p) => `${who ? `Chancen for at ${who} vinder` : "Din vinderchance"}: ${p}`,
  graph: "Vinderchancen, skridt for skridt", solving: "Løseren regner stadig på disse regler.",
  noSolver: "Ingen vinderchancer her. Løseren klarer to spillere, de regler, du kan vælge, og kun skjulte mønter uden genopfyldning.",
  byOwnCoins: (who) => `Ud fra det, ${who ?? "du"} kan se, mod en modstander, der spiller perfekt.`,
  mixes: "Det overvejede agenterne", mixesIn: (n) => `Det overvejede agenterne i runde ${n}`,
  review: "Gennemgang, i procentpoint vinderchance", luck: "Held",
  mistakes: (who) => (who ? `Fejl hos ${who}` : "Dine fejl"),
  better: (round, did, best, cost) => `Runde ${round}: »${best}« var ${cost} bedre end »${did}«.`,
  errors: {
    offline: "Serveren svarer ikke. Hvis den er stoppet, så kør hotdog play --web igen.",
    no_game: "Serveren har ikke det spil længere. Start et nyt.",
    too_many: "Der er for mange åbne spil. Gør et færdigt, eller genstart serveren.",
    too_large: "Filen er for stor.", too_long: "Spillet er for langt til at blive vist her.",
    bad_record: "Filen kan ikke afspilles.", bad_request: "Serveren afviste det.",
    bad_agent: "En agent fejlede.", solving: "Løseren regner stadig på disse regler. Prøv igen om lidt.",
  },
};

export const languages = { en, da };
export let t = en;
let locale = "en";

export function setLanguage(code) {
  locale = document.documentElement.lang = code === "da" ? "da" : "en";
  t = languages[locale];
  for (const each of document.querySelectorAll("[data-text]")) each.textContent = t[each.dataset.text];
  for (const each of document.querySelectorAll("[data-label]")) each.ariaLabel = t[each.dataset.label];
}

export const percent = (share, digits = 0) =>
  share.toLocaleString(locale, { style: "percent", minimumFractionDigits: digits });
export const points = (share, signDisplay = "exceptZero") =>
  (100 * share).toLocaleString(locale, { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay });
export const actionName = (action, dice) => t.actions[action] ?? t.take(dice[action - t.actions.length]);

// A seat's name, or null for the person. Seats that share a name get their dog's number.
export function nameOf(game, seat) {
  if (game.mode === "play" && seat === 0) return null;
  const whole = game.names[seat];
  const name = whole.length > 28 ? `…${whole.slice(-27)}` : whole;
  if (whole === "You" || !name.trim()) return t.seat(seat + 1);
  return game.names.filter((other) => other === whole).length > 1 ? `${name} ${seat + 1}` : name;
}
