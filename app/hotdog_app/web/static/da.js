// Every word on the page, in Danish, with the keys of en.js. `who` is null for the person.

const diceInWords = (dice) => dice.map((face) => (face === "bone" ? "kødben" : face)).join(" og ");

export const da = {
  // The first page
  language: "Sprog",
  newGame: "Nyt spil",
  rules: "Regler",
  seats: "Spillere",
  start: "Start",
  seat: (number) => `Hund ${number}`,
  you: "Dig",
  presets: {
    standard: "Standard",
    young: "Små børn (uden fordobler)",
    "no-refill": "Uden genopfyldning",
    poker: "Poker (skjult)",
    "poker-short": "Poker, kort løb",
    "poker-hand": "Poker, én hånd",
    custom: "Din regelfil",
  },
  agents: {
    trained: "trained (stærk)",
    generalist: "generalist (til alle regler)",
    optimal: "optimal (løseren)",
    odds: "odds (fornuftig)",
    "threshold:10": "threshold:10 (stopper ved 10)",
    "threshold:6": "threshold:6 (stopper ved 6)",
    random: "random (let)",
  },
  watching: "Sæt en agent på din plads for at se dem spille.",
  unable: (name) => `${name} (kan ikke spille)`,
  cannotPlay: (name, why) => `${name} kan ikke spille dette spil: ${why}.`,
  chooseAnother: "Vælg en anden agent eller et andet spil.",
  obstacles: {
    two_players: "siden her løser kun for to spillere",
    hidden_refill: "løseren klarer ikke skjulte mønter med genopfyldning",
    too_large: "reglerne er for store til at blive løst",
    not_offered: "serveren blev ikke startet med disse regler, så den har ikke løst dem",
    failed: "løseren fejlede på disse regler",
    not_shipped: "den har intet netværk til disse regler",
    misfit: "den er lavet til andre regler eller et andet antal spillere",
  },
  solving: "Løseren regner stadig på disse regler.",
  waitingForSolver:
    "optimal kan spille, når løseren er færdig med disse regler. De andre kan spille nu.",
  solverStarting: "Den gør sig klar.",
  solverStage: (stage, done) => `Trin ${stage}: ${done} færdigt.`,
  moreStages: "Der kan komme flere trin.",
  minutesLeft: (minutes) => `Mindst ca. ${minutes} min. endnu.`,
  unfinishedGames: "Ikke spillet færdigt",
  unfinishedGame: (round, names) => `Runde ${round}: ${names}`,

  howToPlay: "Sådan spiller du",
  how: {
    kennel: (space) => `Få din hund først hjem til kennelen på felt ${space}.`,
    dice: "Hver runde slås der med to terninger. I spiller om retten til at rykke efter dem.",
    fist: "Alle trækker mønter fra deres egen pose. I vælger samtidig og i hemmelighed: træk igen, eller stop.",
    numbers: (coins) => `Tallene lægges sammen til dine point. Hver pose har ${coins}.`,
    hidden:
      "Mønterne ligger med bagsiden op, til ingen trækker mere. Du ser, hvor mange de andre har, og om de får høm-høm’en. Et stop kan være bluf.",
    poop: (count) =>
      `Trækker du ${count === 1 ? "høm-høm’en" : `en af de ${count} høm-høm’er`}, er du ude af runden uden point.`,
    doubler: "Fordobleren fordobler dine point. Du skal også have et tal, før du må stoppe.",
    refill:
      "Når over halvdelen af dine mønter er ude, må du lægge dem tilbage og trække videre. Du beholder dine point.",
    places:
      "Flest point vælger en terning og rykker. Nummer to får den anden. Står det lige, går det med uret fra den, der slog, og som selv kommer sidst.",
    bone: "Et kødben på terningen sender dig til næste kødbensfelt, eller fra det sidste til kennelen.",
    boneToKennel: "Et kødben på terningen sender dig direkte til kennelen.",
    limit: (rounds) => `Er ingen hund hjemme efter runde ${rounds}, vinder ingen.`,
  },

  // Records
  openRecord: "Se et gemt spil igen",
  uploading: "Filen læses…",
  gamesOf: (first, last, count) => `Spil ${first} til ${last} af ${count}`,
  earlier: "Tidligere",
  later: "Senere",
  whichGame: "Spil nummer",
  open: "Åbn",
  openGame: (number) => `Åbn spil ${number}`,
  gameColumn: "Spil",
  winner: "Vinder",
  rounds: "Runder",
  endings: { truncated: "ingen", unfinished: "ikke færdigt" },
  unreadable: { damaged: "Beskadiget", newer: "Fra en nyere udgave", illegal: "Bryder reglerne" },
  previousGame: "‹ Forrige",
  nextGame: "Næste ›",
  gameOf: (number, count) => `${number} af ${count}`,
  passedOver: (count) => `Sprang ${count} spil over, som ikke kan vises.`,

  // The table
  round: (number, who) => `Runde ${number}, slået af ${who ?? "dig"}`,
  face: (face) => (face === "bone" ? "kødbenet" : `${face}’eren`),
  coin: (coin) =>
    ({ doubler: "fordobleren", poop: "høm-høm’en", hidden: "en skjult mønt" })[coin] ??
    String(coin),
  space: (space, kennel) => (space === kennel ? "kennelen" : `felt ${space}`),
  status: {
    drawing: "trækker",
    stopped: "stoppet",
    bust: "ude",
    first: "nr. 1",
    second: "nr. 2",
    winner: "vinder!",
  },
  score: (score) => (score === null ? "skjulte point" : `${score} point`),
  onSpace: (space) => `på ${space}`,
  closedFist: "lukket hånd",

  // The controls
  actions: ["Stop", "Træk", "Fyld op"],
  take: (face) => `Tag ${da.face(face)}`,
  keep: (score) => `behold ${score}`,
  oneMore: "en mønt mere",
  refillHelp: "mønter tilbage, og træk",
  poopChance: (chance) => `${chance} høm-høm`,
  goes: (who, where) => `${who ?? "dig"} til ${where}`,
  wins: (chance) => `${chance} for sejr`,
  best: "★ bedst",
  yourMove: "Træk eller stop?",
  yourMoveWithRefill: "Træk, fyld op eller stop?",
  mustDraw: "Med kun fordobleren skal du trække igen.",
  yourPick: "Du er nummer et. Vælg en terning.",
  playingOn: "De andre spiller videre…",
  opening: "Hænderne åbnes…",
  roundOver: "Runden er slut.",
  yourDie: "Du er først, og begge terninger viser det samme.",
  waitingForModel: "Venter på sprogmodellen…",
  agentsPlay: "Spillet er i gang.",
  paused: "Sat på pause.",
  unfinished: "Optagelsen slutter her.",
  overtaken: "Dit valg blev ikke spillet: spillet var fortsat i en anden fane.",
  halted: "Spillet kan ikke fortsætte lige nu, og bordet kan være forældet.",
  back: "Tilbage",
  pause: "Pause",
  resume: "Fortsæt",
  step: "Et skridt",
  skip: "Spring frem",
  toReview: "Se gennemgang",
  pace: "Tempo",
  slow: "Langsomt",
  normal: "Normalt",
  fast: "Hurtigt",
  instant: "Uden ventetid",
  download: "Hent dette spil",
  downloadNote: "Denne rundes mønter kommer først med i filen, når de er vendt.",
  seed: (seed) => `Spil de samme terninger og mønter igen: --seed ${seed}`,

  // The log
  log: "Det er sket",
  events: {
    roll: (event, who) => `Runde ${event.round}: ${who ?? "Du"} slår ${diceInWords(event.dice)}.`,
    stop: (event, who) =>
      `${who ?? "Du"} stopper${event.score === null ? "" : ` med ${event.score}`}.`,
    refill: (event, who) => `${who ?? "Du"} lægger mønterne tilbage i posen.`,
    draw: (event, who) => {
      const outcome =
        { hidden: ".", poop: ": ude af runden!" }[event.coin] ?? `: ${event.score} point.`;
      return `${who ?? "Du"} trækker ${da.coin(event.coin)}${outcome}`;
    },
    reveal: (event, who) =>
      `${who ?? "Du"} vender ${event.coins.map(da.coin).join(", ")}: ${event.score} point.`,
    rank: (event, who) =>
      `${who ?? "Du"} er nummer ${event.place === 1 ? "et" : "to"} med ${event.score}.`,
    all_bust: () => "Alle trak høm-høm’en, så ingen hund rykker.",
    move: (event, who, kennel) =>
      `${who ?? "Du"} tager ${da.face(event.face)} og rykker til ${da.space(event.position, kennel)}.`,
    win: (event, who) => `${who ?? "Du"} vinder!`,
    truncated: () => "Det var sidste runde. Ingen vinder.",
  },
  tie: (score, ahead, behind, reason) =>
    `Lige med ${score}: ${ahead ?? "du"} kommer før ${behind ?? "dig"}, da ${reason}.`,
  rollerLoses: "den, der slog, kommer sidst",
  clockwise: (roller) => `det går med uret fra ${roller ?? "dig"}, som slog`,

  // The coach
  coach: "Træner",
  bagOf: (who) => (who ? `Tilbage i posen hos ${who}` : "Tilbage i din pose"),
  risk: (chance) => `Risikoen for høm-høm er ${chance}.`,
  chanceOf: (who, chance) =>
    `${who ? `Chancen for at ${who} vinder` : "Din vinderchance"}: ${chance}`,
  graph: "Vinderchancen, skridt for skridt",
  noChances: (why) => `Ingen vinderchancer her: ${why}.`,
  coachStarting: "Træneren regner på det.",
  coachFailed: "Træneren svarer ikke. Siden spørger igen.",
  byOwnCoins: (who) => `Ud fra det, ${who ?? "du"} kan se, mod en modstander, der spiller perfekt.`,
  withoutLimit: (rounds) => `Chancerne ser bort fra, at spillet stopper efter runde ${rounds}.`,
  wouldDo: (agent, mix) => `Agenten ${agent}, som ikke er perfekt, ville vælge: ${mix}.`,
  unreadableReply: "intet læseligt svar, så standardtrækket blev spillet",
  mixesIn: (round) => `Det overvejede agenterne i runde ${round}`,
  afterCoin: (count) => `Ved valget efter mønt ${count}`,
  atThePick: "Ved valget af terning",
  withScore: (who, score) => `${who}, med ${score}`,

  // The review
  review: "Gennemgang",
  reviewHelp: (who) =>
    `Det flyttede ${who ? `chancen for at ${who} vinder` : "din vinderchance"}, i procentpoint. De fede linjer giver tilsammen den sidste.`,
  atTheStart: "Ved starten",
  atTheEnd: "Til slut",
  luck: "Held",
  limit: "Grænsen for runder",
  mistakes: (who) => (who ? `Fejl hos ${who}` : "Dine fejl"),
  smallerOnes: "Mindre fejl",
  position: (round, dice, seats) => `Runde ${round}, terninger ${diceInWords(dice)}: ${seats}.`,
  seatAt: (who, space, status, holding) => {
    const state = status === "bust" ? "ude" : `${da.status[status]} med ${holding}`;
    return `${who ?? "du"} på felt ${space}, ${state}`;
  },
  faceDown: (count) => (count === 1 ? "1 skjult mønt" : `${count} skjulte mønter`),
  option: (action, chance) => `»${action}« (${chance} for sejr)`,
  chose: (who, chosen, best) => `${who ?? "Du"} valgte ${chosen}; ${best} var bedre.`,
  showIt: "Vis det",

  // Trouble
  retry: "Prøv igen",
  dismiss: "Luk",
  errors: {
    offline: "Serveren svarer ikke. Hvis den er stoppet, så kør hotdog play --web igen.",
    server_error: "Serveren fejlede. Dens terminal siger hvorfor.",
    no_game: "Serveren har ikke det spil længere. Start et nyt.",
    no_record: "Serveren har ikke den optagelse længere. Åbn filen igen.",
    changed: "Serveren er startet igen med andre valg. Her er de nye.",
    too_many: "Der er for mange åbne spil. Gør et færdigt, eller genstart serveren.",
    too_large: "Filen er for stor. hotdog replay læser optagelser af enhver størrelse.",
    too_long: "Spillet er for langt til at blive vist her.",
    not_a_record: "Filen er ikke en optagelse af spil.",
    empty_record: "Optagelsen indeholder ingen spil.",
    newer_record: "Filen er fra en nyere udgave. Opgradér casino-hotdog for at åbne den.",
    bad_header: "Optagelsen er afbrudt eller beskadiget i første linje.",
    bad_record: "Spillet kan ikke afspilles.",
    bad_request: "Serveren afviste det.",
    bad_agent: "En agent fejlede. Skift til engelsk for at se dens fejl.",
    solving: "Løseren regner stadig på disse regler.",
  },
};
