"""The game as a Gymnasium environment: `gymnasium.make("solver.gym:Canfield-v0", rules=...)`."""

try:
    import gymnasium
except ImportError:
    raise ImportError(
        "solver.gym needs Gymnasium; install this package's gym extra, or `gymnasium`."
    ) from None

from solver.gym.encoding import Encoding
from solver.gym.environment import MAX_STEPS, CanfieldEnv
from solver.gym.policies import as_player

__all__ = ["CanfieldEnv", "Encoding", "as_player"]

gymnasium.register("Canfield-v0", "solver.gym:CanfieldEnv", max_episode_steps=MAX_STEPS)
