"""Label selectors."""

from collections.abc import Mapping

from farshore.kube.objects import Model


class Requirement(Model, frozen=True):
    """A test of one label."""

    key: str
    """The label."""
    operator: str
    """In, NotIn, Exists or DoesNotExist."""
    values: tuple[str, ...] = ()
    """For In and NotIn."""

    def matches(self, labels: Mapping[str, str]) -> bool:
        by_value = self.operator in ("In", "NotIn")
        found = labels.get(self.key) in self.values if by_value else self.key in labels
        return found == (self.operator in ("In", "Exists"))

    def __str__(self) -> str:
        if self.values:
            return f"{self.key} {self.operator.lower()} ({','.join(sorted(self.values))})"
        return self.key if self.operator == "Exists" else f"!{self.key}"


class LabelSelector(Model, frozen=True):
    """Picks objects by their labels."""

    match_labels: dict[str, str] = {}
    """Labels that must have these values."""
    match_expressions: tuple[Requirement, ...] = ()
    """Tests that must all pass."""

    @property
    def fault(self) -> str | None:
        for number, each in enumerate(self.match_expressions):
            if each.operator not in (
                ("In", "NotIn") if each.values else ("Exists", "DoesNotExist")
            ):
                return (
                    f"spec.selector.matchExpressions[{number}] must be In or NotIn with values, "
                    "or Exists or DoesNotExist without"
                )
        return None

    def matches(self, labels: Mapping[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and all(
            each.matches(labels) for each in self.match_expressions
        )

    def __str__(self) -> str:
        pairs = (f"{name}={value}" for name, value in self.match_labels.items())
        return ",".join(sorted([*pairs, *map(str, self.match_expressions)]))
