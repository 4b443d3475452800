"""Perfect play for two players with open coins. Start at `rounds`, then `solver`."""
