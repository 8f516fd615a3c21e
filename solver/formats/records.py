"""Games, positions and answers as the dicts that become the commands' JSON."""

import dataclasses
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from solver.errors import InputError
from solver.formats.deal_json import deal_record, draft_from_json, piles_record
from solver.formats.notation import parse_card, parse_move
from solver.formats.rule_files import rules_from
from solver.formats.text import parse_json
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.observation import check_seen, filled_in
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
    check_rules(rules)
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise InputError(f"expected a class such as Position or Result, not {kind!r}.")
    return cast(_Kind, _from_json(kind, record, rules, kind.__name__))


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
    seen = from_dict(PartialPosition, record, rules)
    if seen.unseen or seen.stock_any_order:
        return seen
    return dataclasses.replace(filled_in(seen), shuffle_seed=seen.shuffle_seed)


def _deal(position: Position | PartialPosition) -> dict[str, Any]:
    record = piles_record(position) | {"redeals used": position.redeals_used}
    if position.shuffle_seed:
        record["shuffle seed"] = position.shuffle_seed
    if isinstance(position, PartialPosition) and position.stock_any_order:
        record[ANY_ORDER] = as_json(position.stock_any_order)
    return record


def _judgement(found: Any) -> dict[str, Any]:
    return {"verdict": found} if isinstance(found, str) else as_json(found)


def _from_json(kind: Any, value: Any, rules: Rules, name: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return value if type(value) in parts else _from_json(parts[0], value, rules, name)
    if origin is Literal and value in parts:
        return value
    if kind in (Card, Move) and isinstance(value, str):
        return parse_card(value) if kind is Card else parse_move(value)
    if type(value) is kind or (kind is float and type(value) is int) or kind in (Any, object):
        return value
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_from_json(parts[0], item, rules, name) for item in value)
    if origin is dict and isinstance(value, list) and all(type(row) is dict for row in value):
        return {
            _from_json(Move, row.get("move"), rules, name): _from_json(
                parts[1], row if isinstance(parts[1], type) else row.get("verdict"), rules, name
            )
            for row in value
        }
    if dataclasses.is_dataclass(kind) and isinstance(value, Mapping):
        return _dataclass(kind, value, rules)
    raise InputError(f"{name} cannot be {quoted(str(value))}.")


def _dataclass(kind: Any, record: Mapping[str, Any], rules: Rules) -> Any:
    if kind is Rules:
        return rules_from(record)
    if kind in (Position, PartialPosition):
        return _position(kind, record, rules)
    for field in dataclasses.fields(kind):
        if field.name not in record and field.default is dataclasses.MISSING:
            raise InputError(f"a {kind.__name__} needs {field.name!r}.")
    kinds = get_type_hints(kind).items()
    return kind(**{n: _from_json(k, record[n], rules, n) for n, k in kinds if n in record})


def _position(kind: type, record: Mapping[str, Any], rules: Rules) -> Position | PartialPosition:
    piles = {key: value for key, value in record.items() if key != ANY_ORDER}
    try:
        draft = draft_from_json(parse_json(json.dumps(piles)))
    except TypeError as error:
        raise InputError(f"a deal holds only text, numbers and lists: {error}.") from None
    if kind is Position:
        return draft.position(rules)
    seen = draft.partial_position(rules)
    if loose := _from_json(tuple[Card, ...], record.get(ANY_ORDER, ()), rules, ANY_ORDER):
        unseen = tuple(card for card in seen.unseen if card not in loose)
        seen = dataclasses.replace(seen, stock_any_order=loose, unseen=unseen)
        check_seen(seen, rules)
    return seen
