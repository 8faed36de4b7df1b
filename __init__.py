"""Learns to play NES games from recorded play."""
