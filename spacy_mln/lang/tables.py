"""Tables of closed classes, written with a line for each class."""

from collections.abc import Mapping


def by_member(classes: Mapping[str, str]) -> dict[str, str]:
    """Each member's class, from classes whose members spaces separate."""
    return {member: name for name, members in classes.items() for member in members.split()}
