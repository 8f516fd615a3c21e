"""Draw docs/game.svg, the README's picture, with the game's own screen."""

import io
import re
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI

from solver.cli.interactive import commentary
from solver.cli.interactive.screen import frame
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import DEFAULT_RULES
from solver.session.session import Session
from solver.session.starts import seeded_game

PICTURE = Path(__file__).parent.parent / "docs" / "game.svg"
SEED = 2
CARDS_IN_COLUMNS = 15


def picture() -> str:
    """The expert's game, at the first hint of a card move once the columns have grown."""
    session = Session(seeded_game(SEED, DEFAULT_RULES, DEFAULT_DEALER))
    while move := (found := session.suggest()).hint:
        if move.column and sum(map(len, session.state.seen.columns)) >= CARDS_IN_COLUMNS:
            break
        session.history.play([move])
    assert move is not None
    console = Console(
        file=io.StringIO(),
        record=True,
        width=80,
        height=20,
        force_terminal=True,
        color_system="256",
    )
    said, keys = commentary.suggested(session.state, found), commentary.keys(session.state)
    console.print(*frame(console, session.history, [said], keys, move), " >", sep="\n")
    svg = console.export_svg(title="canfield-solve game", theme=MONOKAI, unique_id="game")
    # A picture in a README may fetch nothing, so it takes the reader's own font.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code, monospace", "DejaVu Sans Mono, Menlo, Consolas, monospace")


if __name__ == "__main__":
    PICTURE.write_text(picture(), encoding="utf-8")
