"""The interfaces that users hold. Each checks its arguments, and none states a rule."""
