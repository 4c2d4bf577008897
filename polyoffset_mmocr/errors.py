"""The error that the command line reports without a traceback."""


class InputError(ValueError):
    """Something that the user supplied is wrong, and the message says what and where."""
