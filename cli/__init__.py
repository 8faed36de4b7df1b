"""The `padmimic` command."""
