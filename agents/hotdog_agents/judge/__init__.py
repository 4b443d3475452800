"""The best response to an agent, and so its exploitability.

With its rivals' policies fixed, a seat faces a Markov decision process, which backward induction
solves. The way of an agent through `exploit`, in reading order:

    exploitability    `exploit` and `win_chances`
    methods           the agents are seated, and a method is chosen
    strategies        each becomes a strategy, by `asking` it, or quickly if it is a `network`
    exact             the solver's `exact` package finds the values and the best responses
    mistakes          the exploitability is shared out among the decisions
    findings          what every method hands back

    tabular           `TabularGame`: the same values at every decision
    sampled/          with refill: the sampled and the proven bounds, and the quick estimate

The method `learned` is in `hotdog_train.responses`.
"""
