"""The error that users see as one sentence, without a traceback."""


class InputError(Exception):
    """Something that the user supplied is wrong. The message names the cause and, where known, the fix."""
