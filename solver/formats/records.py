"""Games, positions and answers as the dicts that become the commands' JSON."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, get_origin

from solver.errors import InputError
from solver.formats.deal_json import deal_record, draft_from_json, piles_record
from solver.formats.notation import parse_card, parse_move
from solver.formats.rule_files import rules_from
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.position import PartialPosition, Position
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.wording import quoted

ANY_ORDER = "stock any order"
_Kind = TypeVar("_Kind")


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSoFar:
    """A deal under its rules, the moves played so far, and the position they reach.

    `seed` is as people write it, so text for a game such as `ms100000`. `doubts` says where
    the deal's file could be a slip.
    """

    seed: int | str | None
    dealer: str
    rules: Rules
    deal: Position
    played: tuple[Move, ...] = ()
    position: Position
    doubts: tuple[str, ...] = ()


def game_record(so_far: GameSoFar) -> dict[str, Any]:
    """`deal` is the position reached, so that an answer's moves always play from it."""
    record: dict[str, Any] = {
        "seed": so_far.seed,
        "dealer": so_far.dealer,
        "deal": deal_record(so_far.position, so_far.rules),
        "rules": so_far.rules.to_dict(),
    }
    if so_far.played:
        record["after"] = list(map(str, so_far.played))
    return record | doubts_record(so_far)


def doubts_record(so_far: GameSoFar) -> dict[str, Any]:
    return {"doubts": list(so_far.doubts)} if so_far.doubts else {}


def to_dict(value: object) -> dict[str, Any]:
    """A position as a JSON deal file, rules, or any function's answer with its fields by name."""
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        raise InputError(f"expected a position, rules or an answer, not {type(value).__name__}.")
    return dict(as_json(value))


def fields_of(value: object, *, without: Collection[str]) -> dict[str, Any]:
    """What a command prints of an answer."""
    return {name: field for name, field in to_dict(value).items() if name not in without}


def from_dict(kind: type[_Kind], record: Mapping[str, Any], rules: Rules = DEFAULT_RULES) -> _Kind:
    """The reverse of `to_dict`. It also reads a command's JSON. Positions must fit the rules."""
    import cattrs  # slow to load, and the commands only write
    from cattrs.strategies import configure_union_passthrough

    check_rules(rules)
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise InputError(f"expected a class such as Position or Result, not {kind!r}.")
    if not isinstance(record, Mapping):
        raise InputError(f"{kind.__name__} cannot be {quoted(str(record))}.")

    def by_move(rows: Any, hint: Any) -> dict[Move, Any]:
        is_verdict = not dataclasses.is_dataclass(get_args(hint)[1])
        found = {parse_move(row["move"]): row["verdict"] if is_verdict else row for row in rows}
        return {move: converter.structure(row, get_args(hint)[1]) for move, row in found.items()}

    converter = cattrs.Converter()
    configure_union_passthrough(str | int | float | bool | None, converter)
    register = converter.register_structure_hook
    for plain in (str, int, float, bool):
        register(plain, _exactly)
    register(Card, lambda text, _: parse_card(text))
    register(Move, lambda text, _: parse_move(text))
    register(Rules, lambda table, _: rules_from(table))
    register(Position, lambda deal, _: draft_from_json({**deal}).position(rules))
    register(PartialPosition, lambda deal, _: draft_from_json({**deal}).partial_position(rules))
    converter.register_structure_hook_func(_is_dict, by_move)
    try:
        return converter.structure(record, kind)
    except cattrs.BaseValidationError as error:
        raise InputError(f"not a {kind.__name__}: {cattrs.transform_error(error)[0]}.") from None


def as_json(value: Any) -> Any:
    match value:
        case Card() | Move():
            return str(value)
        case Position() | PartialPosition():
            return _deal(value)
        case Rules():
            return value.to_dict()
        case dict() if all(isinstance(key, Move) for key in value):
            return [{"move": str(move)} | _judgement(found) for move, found in value.items()]
        case dict():
            return {key: as_json(item) for key, item in value.items()}
        case tuple() | list():
            return list(map(as_json, value))
        case _ if dataclasses.is_dataclass(value):
            return {f.name: as_json(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return value


def position_from(record: Any, rules: Rules) -> Position | PartialPosition:
    """A whole position if the record names every card."""
    if (draft := draft_from_json(record)).first_unknown_line() is None:
        return draft.position(rules)
    return draft.partial_position(rules)


def _deal(position: Position | PartialPosition) -> dict[str, Any]:
    record = piles_record(position) | {"redeals used": position.redeals_used}
    if position.shuffle_seed:
        record["shuffle seed"] = position.shuffle_seed
    if isinstance(position, PartialPosition) and position.stock_any_order:
        record[ANY_ORDER] = as_json(position.stock_any_order)
    return record


def _judgement(found: Any) -> dict[str, Any]:
    return {"verdict": found} if isinstance(found, str) else as_json(found)


def _is_dict(hint: object) -> bool:
    return get_origin(hint) is dict


def _exactly(value: Any, kind: type) -> Any:
    """Left to itself, cattrs would take "no" for True and 1.5 for 1."""
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    raise ValueError(value)
