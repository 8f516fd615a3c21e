"""The game as a Gymnasium environment: `gymnasium.make("solver.gym:Canfield-v0", rules=...)`."""

try:
    import gymnasium
except ImportError:
    raise ImportError(
        "solver.gym needs Gymnasium; install this package's gym extra, or `gymnasium`."
    ) from None

from solver.gym.encoding import Encoding
from solver.gym.environment import MAX_STEPS, CanfieldEnv

__all__ = ["CanfieldEnv", "Encoding"]

gymnasium.register("Canfield-v0", "solver.gym:CanfieldEnv", max_episode_steps=MAX_STEPS)
