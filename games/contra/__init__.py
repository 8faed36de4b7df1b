"""Contra (NES, US)."""
