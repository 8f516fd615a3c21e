"""An agent's policy as a player, for `play`, `study` and `label`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from solver.errors import InputError
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.gym.encoding import Encoding
from solver.gym.environment import MAX_STEPS
from solver.player.own import OwnPlayer

Policy = Callable[..., Any]

_encoding = functools.cache(Encoding)


class PolicyPlayer:
    """One game. `as_player` makes a subclass for each policy."""

    policy: Policy
    max_steps: int

    def __init__(self) -> None:
        self._act = self.policy() if isinstance(self.policy, type) else self.policy
        self._steps = 0

    def __call__(self, seen: PartialPosition, moves: Sequence[Move], rules: Rules) -> Move | None:
        if self._steps >= self.max_steps:
            return None
        self._steps += 1
        encoding = _encoding(rules)
        action = self._act(encoding.observation(seen), encoding.mask(moves, seen.base))
        return None if action is None else encoding.move(action, seen.base)


def as_player(
    policy: Policy, *, name: str | None = None, max_steps: int = MAX_STEPS
) -> type[PolicyPlayer]:
    """A player that asks `policy(observation, action_mask)` for each action, as in an episode.

    A policy that is a class is made afresh for each game. A game stops after `max_steps`.
    """
    if not callable(policy):
        raise InputError(f"a policy must be a function or a class, not {type(policy).__name__}.")
    if not (type(max_steps) is int and max_steps > 0):
        raise InputError(f"max_steps must be a whole number above 0, not {max_steps!r}.")
    # As a class of the user's, not of this package, it is pickled with its policy.
    members = {"policy": staticmethod(policy), "max_steps": max_steps, "__module__": "__main__"}
    return type(name or OwnPlayer.of(policy).name, (PolicyPlayer,), members)
