"""Two players with refill: bounds on the exploitability. Also the quick estimate.

A round with refill has no last draw, so its positions are listed only as far as they matter. For
`proven`, what is left out counts as the best or the worst ending. For `bounds`, which is the method
`sampled`, what is kept stands for what is left out.
"""
