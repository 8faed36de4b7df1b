"""Policies, their file, and the ways to make and judge them."""
