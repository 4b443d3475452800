"""The `hotdog` command. Its flags are the public surface; every Python name here is private."""

__all__: list[str] = []
