"""argparse's options."""

import ast
from dataclasses import dataclass, field, replace
from typing import Any

from halvard.drafting.options.option import Kind, Option, kind_of, named
from halvard.drafting.script import MAX_ITEMS, Script, keywords, last_name, owner

_TAKE_NO_VALUE = ("store_true", "store_false", "store_const", "append_const", "count", "BooleanOptionalAction")


@dataclass
class _Place:
    """A parser, or a group in one."""

    command: str = ""
    rivals: list[Option] | None = None
    """In a group of which only one may be given."""
    needs_one: bool = False
    options: list[Option] = field(default_factory=list)


def argparse_commands(script: Script) -> dict[str, list[Option]]:
    main = _Place()
    places: dict[str | ast.AST, _Place] = {}  # by the variable that holds each, and by the call that gives it
    subcommands: list[_Place] = []
    helpless: list[list[Option]] = []
    defaults: dict[tuple[str, str], Any] = {}
    for call in sorted(script.calls, key=lambda call: (call.end_lineno, call.end_col_offset)):  # as they are made
        method, given = last_name(call), keywords(call)
        place = places.get(getattr(call.func, "value", call)) or places.get(owner(call), main)
        if method == "add_argument" and (option := _option(script, call)):
            if place.rivals is not None:
                option.reachable, option.required = not place.rivals, place.needs_one and not place.rivals
                place.rivals.append(option)
            place.options.append(option)
        elif method == "set_defaults":
            defaults |= {(place.command, name): script.constant(value) for name, value in given.items()}
        elif method == "add_parser" and call.args and isinstance(name := script.constant(call.args[0]), str):
            place = _Place(name)
            subcommands.append(place)
        elif method == "add_mutually_exclusive_group":
            place = replace(place, rivals=[], needs_one=bool(script.constant(given.get("required"))))
        elif method == "ArgumentParser":
            place = main
            if script.constant(given.get("add_help")) is False:  # likely to be a parent
                place = _Place()
                helpless.append(place.options)
        places[call] = place
        if isinstance(statement := script.parents[call], ast.Assign):
            places[last_name(statement.targets[0])] = place
        for parent in getattr(given.get("parents"), "elts", []):
            own = {option.name for option in place.options}
            place.options += [o for o in places.get(last_name(parent), place).options if o.name not in own]
    main.options[:0] = [option for options in helpless if not subcommands for option in options]

    def finished(place: _Place) -> list[Option]:
        return [replace(o, default=defaults.get((place.command, o.name), o.default)) for o in place.options]

    return {
        place.command: [*finished(main), Option(place.command, place.command, "subcommand"), *finished(place)]
        for place in subcommands
    } or {"": finished(main)}


def _option(script: Script, call: ast.Call) -> Option | None:
    flags, given = [script.constant(argument) for argument in call.args], keywords(call)
    if not flags or not all(isinstance(flag, str) and flag for flag in flags):
        return None
    values = {name: script.constant(node) for name, node in given.items()}
    action, nargs = values.get("action") or last_name(given.get("action")), values.get("nargs")
    if action in ("help", "version"):
        return None
    name, flag = named(flags)
    is_positional = not flag.startswith("-")
    kind: Kind = kind_of(last_name(given.get("type")))
    choices = values.get("choices", [])
    if action in _TAKE_NO_VALUE:
        kind, choices = "switch", [flag, f"--no-{name}"] if action == "BooleanOptionalAction" else []
    elif action in ("append", "extend") or ("nargs" in given and nargs != "?"):
        kind = "list"
    can_be_left_out = is_positional and "nargs" in given and nargs in ("?", "*", None)
    return Option(
        str(values.get("dest") or name),
        None if is_positional else flag,
        kind,
        values.get("default"),
        choices,
        required=not can_be_left_out if is_positional else bool(values.get("required")),
        reachable=not can_be_left_out,
        count=min(max(nargs, 1), MAX_ITEMS) if isinstance(nargs, int) else 1,
    )
