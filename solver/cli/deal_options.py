"""DEAL: which game a command works on, from its flags and files."""

import functools
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import click

from solver.cli import options
from solver.cli.terminal import say
from solver.errors import InputError
from solver.formats.deal_draft import Draft, Heading
from solver.formats.deal_files import doubts_about, parse_draft
from solver.formats.deal_json import answer_heading, draft_from_json
from solver.formats.move_files import follow, moves_from_json, moves_in
from solver.formats.records import GameSoFar
from solver.formats.text import errors_in, is_json, parse_json, read_source
from solver.game.deals import DEFAULT_DEALER, Seeds, deal, default_rules, parse_seed, seed_name
from solver.game.moves import Move
from solver.game.position import PartialPosition, Position
from solver.game.validation import MAX_SHUFFLE_SEED
from solver.wording import quoted


class _File:
    """A deal file or a moves file. `answer` is empty unless it holds the JSON of a solve."""

    def __init__(self, path: str) -> None:
        if path == "-" and sys.stdin is None:
            raise InputError("standard input is closed.")
        self.name, self.text = read_source(sys.stdin.buffer if path == "-" else path)
        with errors_in(self.name):
            value = parse_json(self.text) if is_json(self.text) else None
        self.answer = value if isinstance(value, dict) and "deal" in value else {}

    def heading(self) -> Heading:
        """An empty one, unless a solve printed the file."""
        with errors_in(self.name):
            found = answer_heading(self.answer) if self.answer else parse_draft(self.text).heading
        return found or Heading()


class GameChoice:
    """The game or games that the command line names. `seeds` is None unless --seeds was given."""

    def __init__(
        self,
        rule_choice: options.RuleChoice,
        dealer: str | None,
        seed: str | None,
        deal_file: str | None,
        shuffle_seed: int | None,
        seeds: str | None = None,
        moves_file: str | None = None,
    ) -> None:
        flags = {"--seed": seed, "--seeds": seeds, "--deal": deal_file}
        named = [flag for flag, value in flags.items() if value is not None]
        if len(named) > 1:
            raise InputError(f"{named[0]} and {named[1]} both name a deal; give only one.")
        if deal_file == moves_file == "-":
            raise InputError("only one of the deal and the moves can come from standard input.")
        self._deal_file = None if deal_file is None else _File(deal_file)
        self._moves_file = moves = None if moves_file is None else _File(moves_file)
        if not named and not (moves and moves.answer):
            raise InputError("no deal is named; give --seed N or --deal FILE, or see --help.")
        saved = moves.heading() if moves and moves.answer else Heading()
        printed = self._deal_file.heading() if self._deal_file else Heading()
        self.dealer = dealer or saved.dealer or printed.dealer or DEFAULT_DEALER
        self.rules = rule_choice(saved.rules or printed.rules or default_rules(self.dealer))
        self.seeds = None if seeds is None else Seeds(seeds, self.dealer)
        if seed is not None and re.match("#?(ms)?[0-9].*[-,]", seed):
            raise InputError(f"{quoted(seed)} is not one seed. For many deals, use --seeds.")
        self._seed = None if seed is None else parse_seed(seed, self.dealer)
        self._shuffle_seed = shuffle_seed
        self._doubts: tuple[str, ...] = ()
        self.count = self.seeds.count if self.seeds else 1
        if self.count > 1 and shuffle_seed is not None:
            raise InputError("--shuffle-seed would tie many deals' shuffles together; drop it.")
        if self.count > 1 and moves:
            raise InputError("--after holds the moves of one deal; use --seed, not --seeds.")

    def each(self) -> Iterator[GameSoFar]:
        """Every game named, in the order given."""
        return map(self.one, self.seeds.as_given() if self.seeds else [None])

    def one(self, seed: int | None = None) -> GameSoFar:
        """The one game named, or that of one of the `seeds`, after any moves."""
        so_far, moves = self.start_and_moves(seed)
        if not moves:
            return so_far
        with self.errors_in_moves():
            played = follow(so_far.deal, self.rules, moves)
        return replace(so_far, played=played.moves, position=played.position)

    def start_and_moves(self, seed: int | None = None) -> tuple[GameSoFar, list[Move]]:
        """The game before any moves, and the moves as their file gives them, still unchecked."""
        seed, file = self._seed if seed is None else seed, self._moves_file
        answer = file.answer if file else {}
        if seed is not None:
            start = deal(seed, self.rules, dealer=self.dealer)
        elif source := self._deal_file or file:
            with errors_in(source.name):
                start = (draft := parse_draft(source.text, self.rules)).position(self.rules)
                self._warn_of_doubts(source, draft)
            is_numbered = re.fullmatch("(ms)?[0-9]+", str(answer.get("seed")))
            if source is file and is_numbered and "after" not in answer:
                seed = answer["seed"]
        with self.errors_in_moves():
            moves = moves_in(file.text) if file else []
            saved = draft_from_json(answer) if answer else Draft()
            # An answer to --after starts in mid-game; from the deal, its earlier moves count.
            if "after" in answer and not _same_piles(saved, start):
                moves = moves_from_json(answer["after"]) + moves
        if "shuffle seed" in saved.lines and saved.shuffle_seed <= MAX_SHUFFLE_SEED:
            start = replace(start, shuffle_seed=saved.shuffle_seed)
        return self.starting_at(start, seed), moves

    def _warn_of_doubts(self, file: _File, draft: Draft) -> None:
        self._doubts = tuple(doubts_about(draft, self.rules, rules_are_chosen=True))
        say(*(f"Warning: {file.name}: {doubt}" for doubt in self._doubts))

    def errors_in_moves(self) -> AbstractContextManager[None]:
        return errors_in(self._moves_file.name if self._moves_file else "the moves")

    def seen(self) -> PartialPosition | None:
        """The deal file's position, if the file leaves some cards unknown."""
        if not (file := self._deal_file):
            return None
        with errors_in(file.name):
            if (draft := parse_draft(file.text, self.rules)).first_unknown_line() is None:
                return None
            if self._moves_file:
                raise InputError("moves cannot be played on unknown cards; drop --after.")
            self._warn_of_doubts(file, draft)
        return draft.partial_position(self.rules)

    def starting_at(self, start: Position, seed: int | str | None = None) -> GameSoFar:
        if self._shuffle_seed is not None:
            start = replace(start, shuffle_seed=self._shuffle_seed)
        return GameSoFar(
            seed=seed_name(seed) if isinstance(seed, int) else seed,
            dealer=self.dealer,
            rules=self.rules,
            deal=start,
            position=start,
            doubts=self._doubts,
        )


def game_options(callback: options.Callback) -> options.Callback:
    """DEAL and RULES. Passes `choice`, which takes in the command's `seeds` and `moves_file`."""
    names = ("rule_choice", "dealer", "seed", "seeds", "deal_file", "shuffle_seed", "moves_file")

    @click.option("--seed", metavar="N", help="The deal with this number.")
    @click.option("--deal", "deal_file", metavar="FILE", help="A deal file; - is standard input.")
    @options.dealer_option(default=None)  # since a file may name it
    @options.shuffle_seed_option
    @options.rule_options
    @functools.wraps(callback)
    def with_choice(**given: Any) -> Any:
        choice = GameChoice(**{name: given.pop(name) for name in names if name in given})
        return callback(choice=choice, **given)

    return with_choice


def _same_piles(draft: Draft, position: Position) -> bool:
    written = [draft.reserve, draft.stock, draft.waste, *draft.columns]
    piles = [position.reserve, position.stock, position.waste, *position.columns]
    return [tuple(card for card, _ in pile) for pile in written] == piles
