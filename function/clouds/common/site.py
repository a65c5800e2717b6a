"""An environment as `holdfast ceiling` sees it."""

from dataclasses import dataclass, field

from function.api.environment import Environment


@dataclass(frozen=True)
class Site:
    """An environment, with the cloud names of its imported stores by claim kind."""

    environment: Environment
    imports: dict[str, list[str]] = field(default_factory=dict)

    @property
    def writes(self) -> bool:
        """Whether claims here may create and change stores."""
        return self.environment.management == "Full"

    @property
    def destroys(self) -> bool:
        """Whether any claim here can be armed."""
        return self.writes and (self.environment.ephemeral or bool(self.environment.allow_destroy))
