"""study.json: the format's version, and what has been asked of a study."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from solver.errors import InputError
from solver.files import atomic_write
from solver.game.deals import Seeds
from solver.limits import Limits
from solver.result import ENGINE_CHOICES, EngineChoice
from solver.studies.rows import seed_type
from solver.studies.settings import Setting, told_apart

FILE_NAME = "study.json"
FORMAT = "canfield-solve study"
FORMAT_VERSION = 3
MAX_SETTINGS = 1000


@dataclass(frozen=True)
class Run:
    """What made some rows. Format 1 knew only the search, and no cross-check."""

    solver_version: str
    budget: Limits
    engine: EngineChoice = "search"
    cross_check: bool = False

    def to_dict(self) -> dict[str, object]:
        return {
            "solver_version": self.solver_version,
            **asdict(self.budget),
            "engine": self.engine,
            "cross_check": self.cross_check,
        }


@dataclass
class Manifest:
    """`requests` has the settings in order, each with every set of seeds asked for under it."""

    requests: dict[Setting, list[Seeds]] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)

    @property
    def settings(self) -> list[Setting]:
        return list(self.requests)

    def deals(self) -> dict[Setting, int]:
        """How many seeds have been asked for under each setting, as a report names it."""
        return {s: _union(self.requests[s], s.dealer).count for s in told_apart(self.settings)}

    def seeds_by_dealer(self) -> dict[str, Seeds]:
        parts: dict[str, list[Seeds]] = {}
        for setting, requests in self.requests.items():
            parts.setdefault(setting.dealer, []).extend(requests)
        return {dealer: _union(parts[dealer], dealer) for dealer in parts}

    def seed_type(self) -> type:
        return seed_type(max(seeds.ranges[-1][-1] for seeds in self.seeds_by_dealer().values()))

    def ask(self, settings: Sequence[Setting], seeds: Seeds) -> None:
        """Add a request. Its settings take the order it gives; the others keep their places."""
        for setting in settings:
            self._add(setting, [seeds])
        if len(self.requests) > MAX_SETTINGS:
            raise InputError(
                f"a study holds at most {MAX_SETTINGS} settings, not {len(self.requests)}."
            )
        given, asked = iter(settings), set(settings)
        order = [next(given) if setting in asked else setting for setting in self.requests]
        self.requests = {setting: self.requests[setting] for setting in order}

    def absorb(self, other: "Manifest") -> None:
        for setting, requests in other.requests.items():
            self._add(setting, requests)
        self.runs = list(dict.fromkeys(self.runs + other.runs))

    def _add(self, setting: Setting, requests: Iterable[Seeds]) -> None:
        self.requests[setting] = list(dict.fromkeys([*self.requests.get(setting, ()), *requests]))

    def write(self, folder: Path) -> None:
        settings = [
            {"preset": s.rules.preset_name, **s.to_stored(), "seeds": [*map(str, seeds)]}
            for s, seeds in self.requests.items()
        ]
        record = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "settings": settings,
            "runs": [run.to_dict() for run in self.runs],
        }
        record["checksum"] = _checksum(record)
        with atomic_write(folder / FILE_NAME) as file:
            file.write(json.dumps(record, indent=2).encode() + b"\n")

    @staticmethod
    def read(folder: Path) -> "Manifest":
        path = folder / FILE_NAME
        if not path.is_file():
            why = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a study: {why}.")
        try:
            record = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            raise InputError(f"{folder} is not a study: its {FILE_NAME} is not JSON.") from None
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise InputError(f"{folder} is not a study: another program wrote its {FILE_NAME}.")
        try:
            if (version := record["format_version"]) <= FORMAT_VERSION:
                if "checksum" in record and record["checksum"] != _checksum(record):
                    raise InputError("it does not match its checksum.")
                return _parsed(record["settings"], record["runs"])
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            why = f"{error} is missing." if isinstance(error, KeyError) else str(error)
            raise InputError(f"{path} is damaged: {why}") from None
        raise InputError(
            f"{folder} is a study in a newer format (version {version}; this release reads "
            f"{FORMAT_VERSION}). Upgrade canfield-solve to use it."
        )


def _checksum(record: dict[str, Any]) -> str:
    """Of what the file says, however an editor has laid it out."""
    said = json.dumps([record["settings"], record["runs"]], sort_keys=True)
    return f"{zlib.crc32(said.encode()):08x}"


def _union(parts: Iterable[Seeds], dealer: str) -> Seeds:
    return Seeds(",".join(map(str, set(parts))), dealer)


def _parsed(settings: list[dict[str, Any]], runs: list[dict[str, Any]]) -> Manifest:
    manifest = Manifest()
    for entry in settings:
        setting = Setting.from_dict(entry)
        if not isinstance(entry["seeds"], list) or not entry["seeds"]:
            raise InputError(f"{setting.name} has no list of seeds.")
        manifest.requests[setting] = [Seeds(text, setting.dealer) for text in entry["seeds"]]
    if not manifest.requests:
        raise InputError("it has no settings.")
    for entry in runs:
        budget = Limits.of(entry["max_nodes"], entry["timeout"], entry["memory"])
        if (engine := entry.get("engine", "search")) not in ENGINE_CHOICES:
            raise InputError("a run has an unknown engine.")
        checked = bool(entry.get("cross_check"))
        manifest.runs.append(Run(str(entry["solver_version"]), budget, engine, checked))
    return manifest
