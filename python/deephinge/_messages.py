"""Errors, warnings and notes. The extension module calls the functions here."""

import inspect
import logging
import warnings


class InputError(ValueError):
    """Bad input or usage. The message says where, what, and what to do."""


class SolveError(RuntimeError):
    """The hard rules cannot all hold, a solve did not converge, or training diverged."""


class DeepHingeWarning(UserWarning):
    """Something doubtful that does not stop the work."""


def network_error(summary: str, cause: Exception) -> InputError:
    error = InputError(f"{summary}: {cause if isinstance(cause, InputError) else repr(cause)}")
    error.__cause__ = cause
    return error


def warn(text: str) -> None:
    """Attributes the warning to the nearest caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, DeepHingeWarning, stacklevel=level)


def note(text: str) -> None:
    logging.getLogger(__package__).info(text)
