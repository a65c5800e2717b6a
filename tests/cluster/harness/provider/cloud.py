"""What both clouds have in common. Tests put the same questions to either:

- `store(kind, name)`: a claim kind's store and settings, with what tells it from a re-created one; or None
- `passwords(kind, name)`: the set of those that log in to a database or a cache
- `put_object(bucket, key, text)` and `objects(bucket)`
- `send(to, text)` and `receive(source)`, which acknowledges nothing; they take what a queue's Secret gives
- `leftovers(identity)`: everything in IAM that mentions an identity's cloud name
"""

import threading
from functools import wraps

# One for all clouds, since moto's state is the process's and is not safe across threads.
_LOCK = threading.RLock()


def locked(method):
    @wraps(method)
    def wrapper(*arguments, **keywords):
        with _LOCK:
            return method(*arguments, **keywords)

    return wrapper


class Cloud:
    lock = _LOCK

    def __init__(self, *modules):
        self.services = [service(self) for module in modules for service in module.SERVICES]

    def as_provider(self):
        """Return the context in which the stand-in makes its calls."""
        return self.lock

    def service(self, kind):
        return next(service for service in self.services if type(service) is kind)
