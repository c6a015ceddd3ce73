"""The errors meant for users. Each message names the place, the cause and a remedy."""

from pubsift.wording import for_caller


class PubsiftError(Exception):
    """A fault in the input or the surroundings, as opposed to one in pubsift."""

    def __str__(self) -> str:
        return for_caller(super().__str__())


class InputError(PubsiftError):
    """Papers, labels or word vectors that can't be read or used."""


class ModelError(PubsiftError):
    """A model that is missing, damaged, or made by a newer version."""


class OutputError(PubsiftError):
    """A result that can't be written."""


class ProjectError(PubsiftError):
    """A project that is missing or damaged, or that can't be written just now."""


class ServiceError(PubsiftError):
    """PubMed or another service that can't be reached, or gave no usable answer."""


class UsageError(PubsiftError, ValueError):
    """An argument with a value that makes no sense."""
