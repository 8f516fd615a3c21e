"""Who plays in a study: the players, and the expert at each effort and with each network."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from solver.errors import InputError
from solver.game.rules import Rules
from solver.player import check_player, find_player
from solver.player.networks import Network, NetworkSource, network_for, read_network
from solver.player.own import OwnPlayer
from solver.player.playing import PlayerSource, check_expert_plays
from solver.studies.settings import Setting

SHIPPED = "shipped"


class Lineup:
    """Players, efforts and networks may each be one or several. Files are read here, and once."""

    def __init__(
        self,
        players: PlayerSource | Iterable[PlayerSource] | None = (),
        player_seed: int = 0,
        effort: int | Iterable[int] | None = None,
        goal: str | None = None,
        network: NetworkSource | Iterable[NetworkSource] = None,
    ) -> None:
        given = [players] if callable(players) else _several(players or None)
        self._players = _by_name(given)
        self._own = [one for one in self._players.values() if isinstance(one, OwnPlayer)]
        self._hashes = {player.name: player.hash() for player in self._own}
        efforts, networks = _several(effort), _several(network)
        if not self._players and (player_seed or efforts):
            raise InputError("a player seed or an effort needs a player.")
        check_expert_plays(list(self._players), goal, networks or None)
        self._efforts = [check_player("expert", player_seed, one) for one in efforts or [None]]
        self._seed, self._goal = int(player_seed), goal
        self._networks = [(source, _network(source)) for source in networks]

    def check_networks_fit(self, rule_sets: Sequence[Rules]) -> None:
        for source, network in self._networks:
            if network and network.rules and rule_sets and network.rules not in rule_sets:
                name = network.name if source is network else source
                raise InputError(
                    f"the network {name} was learned for {network.rules.name}, "
                    "and the study has no such rules."
                )

    def settings(self, rules: Rules, dealer: str) -> Iterator[Setting]:
        for name in self._players:
            if name == "expert":
                for network in self._networks_for(rules):
                    for effort in self._efforts:
                        own = self._seed, effort, network.name, network.goal
                        yield Setting(rules, dealer, "play", name, *own)
            elif source := self._hashes.get(name):
                yield Setting(rules, dealer, "play", name, self._seed or None, player_hash=source)
            else:
                # It has no use for a seed or an effort, so they must not split its rows.
                yield Setting(rules, dealer, "play", name)

    def supplies(self) -> dict[str, bytes]:
        """What workers cannot find for themselves, pickled, under its name in a setting."""
        networks = [network for _, network in self._networks if network]
        return {supply.name: pickle.dumps(supply) for supply in self._own + networks}

    def _networks_for(self, rules: Rules) -> list[Network]:
        """Those named that suit the rules, or else the shipped one."""
        fitting = [n for _, n in self._networks if n is None or n.rules in (None, rules)]
        return [network_for(rules, self._goal, network) for network in fitting or [None]]


def _by_name(given: list[Any]) -> dict[str, str | OwnPlayer]:
    """Each player once. A second with the same name, as of two lambdas, becomes NAME-2."""
    named: dict[str, str | OwnPlayer] = {}
    for player in (find_player(one) for n, one in enumerate(given) if one not in given[:n]):
        name, number = str(player), 1
        while isinstance(player, OwnPlayer) and name in named:
            number += 1
            name = f"{player}-{number}"
        named[name] = replace(player, name=name) if isinstance(player, OwnPlayer) else player
    return named


def _several(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _network(source: object) -> Network | None:
    if isinstance(source, Network):
        return source
    if source is None or source == SHIPPED:
        return None
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a network is a file or the word {SHIPPED}, not {source!r}.")
    return read_network(source)
