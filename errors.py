"""The one error that commands show as a message instead of a traceback."""


class PadmimicError(Exception):
    """Something that the user can mend. The text names the cause and the way forward."""
