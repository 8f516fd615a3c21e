"""A real game for a session to follow."""

from dataclasses import replace

from solver import parse_moves
from solver.game.observation import observe
from solver.game.referee import Game


class App:
    """Holds every card, and shuffles in a way of its own that the session is not told.

    With `covers`, it shows only the top card of a draw.
    """

    def __init__(self, position, rules, covers=False):
        self.covers = covers
        self.game = Game(replace(position, shuffle_seed=987654321), rules)

    def seen(self):
        return observe(self.game, self.game.rules)

    def after(self, moves):
        for move in parse_moves(moves):
            self.game.play(move)
        return self.seen()

    def shown(self, state):
        """The cards that the state asks for."""
        return " ".join(
            "??" if depth and self.covers else str(getattr(self.game, pile)[-1 - depth])
            for pile, depth in state.unnamed
        )


def follow_advice(session, app, until=None):
    """Take every hint in both games, up to the move `until`. Gives the lines that were typed."""
    lines = []
    while until not in lines and (hint := session.send("hint")["hint"]):
        assert session.send(hint)["error"] is None
        app.game.play(session.state.last_move)
        lines.append(hint)
        if cards := app.shown(session.state):
            assert session.send(f"saw {cards}")["error"] is None
            lines.append(f"saw {cards}")
        assert len(lines) < 3000
    return lines
