"""Two players with refill: bounds on the exploitability. Also the quick estimate.

A round with refill has no last draw, so its positions are listed only as far as they matter.

A graph of a round's positions
    oracle            its records, and asking the agent about them
    forward           growing it
    importance        how much each round matters
The method `proven`: what is left out counts as the best or the worst ending
    graph             the best response inside some rounds
    proven_race       the same over the race, and as an agent
    proven            passes with ever lower cut-offs
The method `sampled`: what is kept stands for what is left out
    advantages        what each move is worth by the solver's values
    sampled_graph     high and low estimates inside rounds
    sampled_race      the same over the race
    sampled_response  the response that is found, as an agent
    bounds            from repeated passes to bounds
    estimate          `estimate_exploitability`
"""
