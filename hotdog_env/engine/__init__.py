"""The rules as compiled kernels. Everything here is private to the distribution."""
