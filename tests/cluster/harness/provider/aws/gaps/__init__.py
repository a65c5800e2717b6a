"""Our own imitation of AWS where moto has none, written from the API models and the user guides.

Importing a module here changes moto for the whole process. None of it has been compared with AWS itself.
"""

from functools import wraps


def around(owner, name):
    """Put a function in place of one of moto's methods. Its first argument is the method it replaces."""

    def install(replacement):
        original = getattr(owner, name)
        setattr(owner, name, wraps(original)(lambda *args, **kwargs: replacement(original, *args, **kwargs)))

    return install


def added_to(owner):
    """Give one of moto's classes a method of the function's name."""
    return lambda method: setattr(owner, method.__name__, method)
