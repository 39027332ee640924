"""Says what a change to the environment would break of Cutline, its dependencies and its plugins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

GROUPS = ("cutline", "cutline.commands")


@dataclass(frozen=True)
class Package:
    name: str
    """In its canonical form."""
    version: str
    requires: Sequence[str]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def requirements(self, extra: str = "") -> Iterator[Requirement]:
        """Yield what it needs on this machine."""
        for line in self.requires:
            try:
                requirement = Requirement(line)
            except InvalidRequirement:
                continue
            if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
                requirement.name, requirement.marker = canonicalize_name(requirement.name), None
                yield requirement


@dataclass(frozen=True)
class Need:
    """One package's requirement, and the package that is to meet it."""

    of: Package
    requirement: Requirement
    met_by: Package

    @property
    def is_met(self) -> bool:
        return self.requirement.specifier.contains(self.met_by.version, prereleases=True)


def installed(name: str) -> Package | None:
    try:
        found = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    return Package(canonicalize_name(found.name), found.version, found.requires or ())


def plugin_packages() -> dict[str, list[str]]:
    """Return the names of the plugins and commands that each installed package brings."""
    packages: dict[str, list[str]] = {}
    for point in (point for group in GROUPS for point in metadata.entry_points(group=group)):
        if point.dist and point.name not in (
            names := packages.setdefault(canonicalize_name(point.dist.name), [])
        ):
            names.append(point.name)
    return packages


def needs(planned: Mapping[str, Package]) -> Iterator[Need]:
    """Yield the needs of Cutline and its plugins, direct or not, once `planned` is installed."""
    waiting = [("cutline", extra) for extra in ("", *_extras_in_use())] + [
        (name, "") for name in plugin_packages()
    ]
    known: dict[str, Package | None] = dict(planned)
    seen = set()

    def package(name: str) -> Package | None:
        if name not in known:
            known[name] = installed(name)
        return known[name]

    for name, extra in waiting:
        if (name, extra) in seen or not (one := package(name)):
            continue
        seen.add((name, extra))
        for requirement in one.requirements(extra):
            if met_by := package(requirement.name):
                yield Need(one, requirement, met_by)
                waiting += [(met_by.name, each) for each in ("", *requirement.extras)]


def _extras_in_use() -> list[str]:
    """Nothing records which extras were asked for, so one counts if all that it needs is there."""
    own = installed("cutline")
    extras = metadata.metadata("cutline").get_all("Provides-Extra", [])
    return [extra for extra in extras if own and all(installed(r.name) for r in own.requirements(extra))]


def conflicts(planned: Mapping[str, Package]) -> list[Need]:
    """Return the needs that the planned packages would leave unmet."""
    return [need for need in needs(planned) if need.met_by.name in planned and not need.is_met]


def overwritten(files: Mapping[str, str], planned: Mapping[str, Package]) -> tuple[str, str, str] | None:
    """Find a needed package's code among `files`, which maps paths to the planned packages that bring them.

    Returns the newcomer, the needed package and the path. Two builds of one library, such as opencv-python
    and its headless one, overwrite each other so, and removing either then breaks both.
    """
    needed = {"cutline", *(need.met_by.name for need in needs({}))}
    for name in sorted(needed - planned.keys()):
        for path in metadata.distribution(name).files or ():
            if path.suffix in (".py", ".so", ".pyd") and path.as_posix() in files:
                return files[path.as_posix()], name, path.as_posix()
    return None
