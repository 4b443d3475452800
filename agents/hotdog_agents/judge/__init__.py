"""The best response to an agent, and so its exploitability.

With its rivals' policies fixed, a seat faces a Markov decision process, which backward induction
solves. As in the solver, the race meets a round only through how it ends.

    exploitability    `exploit`, which chooses a method
    chances           `win_chances`
    methods           which method applies, and what is refused
    asking            putting questions to an agent
    findings          what the methods that give bounds hand back
    exact/            without refill: best responses, profiles and mistakes
    sampled/          with refill: the sampled and the proven bounds, and the quick estimate

The method `learned` is in `hotdog_train.responses`, and the time limit in `hotdog_agents.budget`.
This package may import `arena`, `outputs`, `policies`, `solver` and `hotdog_env`.
"""
