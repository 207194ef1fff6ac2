"""The error that every layer raises for input that the user can mend."""


class MlnError(ValueError):
    """Bad input. The message names the cause, and the file and line where there is one."""
