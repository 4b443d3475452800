"""Agents that follow a written rule. Their moves are released, and must not change.

baselines         `random`, `threshold:N`, and `FunctionPolicy`
odds              `odds`
hidden_odds       how `odds` draws or stops when the coins lie face down
imagined_rivals   what it then expects of its rivals
"""
