"""A game as one HTML page, and a position as a notebook shows it."""

from solver.pages.page import PAGE_START, game_page
from solver.pages.steps import Mark

__all__ = ["PAGE_START", "Mark", "game_page"]
