"""The other names in Canfield's family: those that we play, and why we do not play the rest."""

from typing import Any

# For each name, a preset and the options that differ from it.
ALIASES: dict[str, tuple[str, dict[str, Any]]] = {
    "canfield": ("classic", {}),
    "canfield-strict": ("strict", {}),
    "canfield-rush": ("rush", {}),
    "thirteen-up": ("storehouse", {}),
    "straight-up": ("storehouse", {"runs": "any", "spaces": "waste", "last_on_base": False}),
    "coyote": ("storehouse", {"base": "A", "redeals": 1}),
    "kansas": ("chameleon", {}),
    "aisleriot-kansas": ("chameleon", {"runs": "any", "spaces": "waste"}),
}
# Each completes a sentence that begins with the name.
REFUSALS = {
    "demon": (
        "is the British name of Canfield; choose classic or strict. "
        "PySolFC's Demon needs two decks, which we lack"
    ),
    **dict.fromkeys(
        ["duchess", "glenwood", "duke", "gate"], "needs several reserves, which we lack"
    ),
    **dict.fromkeys(
        ["eagle-wing", "thirteen-down"],
        "needs a reserve that only fills spaces, and columns of at most three cards, which we lack",
    ),
    **dict.fromkeys(
        ["double-canfield", "variegated", "variegated-canfield", "american-toad"],
        "needs two decks, which we lack",
    ),
}
