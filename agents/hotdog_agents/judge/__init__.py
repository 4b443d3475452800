"""The best response to an agent, and so its exploitability.

With its rivals' policies fixed, a seat faces a Markov decision process, which backward induction
solves. An agent goes one way: `exploitability`, `methods`, `strategies`, `exact`, `findings`.
With refill it goes to `sampled`. The method `learned` is in `hotdog_train.responses`.
"""
