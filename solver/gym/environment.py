"""The referee behind Gymnasium's interface. An agent is shown only what `observe` lets through."""

from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from solver.errors import InputError
from solver.formats.deal_files import format_position
from solver.formats.rule_text import named_rules
from solver.game.deals import MAX_SEED, check_seed, deal
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.gym.encoding import Encoding, Observation
from solver.player.observation import observe

# Cards can go to and fro for ever, so an episode is cut short after this many steps.
MAX_STEPS = 2000

Info = dict[str, Any]


class CanfieldEnv(gymnasium.Env[Observation, SupportsIndex]):
    """`rules` is a rule set, a preset's name or a rules file.

    With `goal="win"` the winning move earns 1. With `goal="score"` each card that goes up earns 1,
    and each that comes back costs 1. An illegal action changes nothing.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = DEFAULT_RULES,
        goal: Literal["win", "score"] = "win",
        render_mode: str | None = None,
    ) -> None:
        if goal not in ("win", "score"):
            raise InputError(f"the goal must be win or score, not {goal!r}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be ansi or human, not {render_mode!r}.")
        self.rules = named_rules(rules) if isinstance(rules, str) else rules
        self.goal = goal
        self.render_mode = render_mode
        self.encoding = Encoding(self.rules)
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.encoding.size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.encoding.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Deal the seed, or one at random. `options={"position": ...}` starts there instead."""
        if unknown := [name for name in options or () if name != "position"]:
            raise InputError(f"unknown option {unknown[0]!r}; the only one is position.")
        seed = None if seed is None else check_seed(seed)
        super().reset(seed=seed)
        if options:
            check_position(position := options["position"], self.rules)
        elif seed is None:
            position = deal(int(self.np_random.integers(MAX_SEED + 1)), self.rules)
        else:
            position = deal(seed, self.rules)
        self._game = Game(position, self.rules)
        return self._look(illegal=False)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        game = self._game
        move = self.encoding.move(action, game.base)
        before = sum(game.foundations)
        if is_legal := move in self.moves:
            game.play(move)
        observation, info = self._look(illegal=not is_legal)
        reward = info["score"] - before if self.goal == "score" else is_legal and info["is_success"]
        return observation, float(reward), not self.moves, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, under the name that sb3-contrib looks for."""
        return self.encoding.mask(self.moves, self.seen.base).astype(np.bool_)

    def render(self) -> Any:
        """What is seen, as a deal file that `hint --no-peek` reads."""
        if self.render_mode == "human":
            print(format_position(self.seen))
        return format_position(self.seen) if self.render_mode == "ansi" else None

    def _look(self, illegal: bool) -> tuple[Observation, Info]:
        self.seen = seen = observe(self._game, self.rules)
        self.moves = self._game.legal_moves()
        if self.render_mode == "human":
            self.render()
        score = sum(seen.foundations)
        # The seed stays out of this, since it gives away every card.
        info = {
            "action_mask": self.encoding.mask(self.moves, seen.base),
            "score": score,
            "is_success": score == 52,
            "illegal": illegal,
        }
        return self.encoding.observation(seen), info
