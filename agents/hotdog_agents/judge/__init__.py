"""The best response to any policy, for two players."""
