"""The NES games written for this project."""
