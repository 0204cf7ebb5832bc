"""The one kind of error that users are meant to read."""


class UserError(Exception):
    """Bad usage, config or input, or a service out of reach.

    The message names the cause and the fix, and holds no log text and no secret.
    """
