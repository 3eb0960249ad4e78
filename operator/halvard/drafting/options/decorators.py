"""click's and typer's options."""

import ast
from collections.abc import Iterator

from halvard.drafting.options.option import Kind, Option, kind_of, named
from halvard.drafting.script import Script, is_number, keywords, last_name, owner


def click_commands(script: Script) -> dict[str, list[Option]]:
    commands = {}
    for function, decorator in _commands(script):
        calls = [call for call in function.decorator_list if isinstance(call, ast.Call)]
        declared = [_click_option(script, call) for call in calls if last_name(call) in ("option", "argument")]
        if options := [option for option in declared if option]:
            name = _command_name(script, function, decorator)
            commands[name] = _under(name if owner(decorator) not in ("", "click") else None, options)
    return commands


def typer_commands(script: Script) -> dict[str, list[Option]]:
    run = {last_name(call.args[0]) for call in script.calls if owner(call) == "typer" and call.args}
    found = [(f, d) for f, d in _commands(script) if last_name(script.definitions.get(owner(d))) == "Typer"]
    has_several = len(found) > 1 or any(last_name(call) == "callback" for call in script.calls)
    found += [(f, ast.Name("run")) for f in script.nodes if isinstance(f, ast.FunctionDef) and f.name in run]
    commands = {}
    for function, decorator in found:
        name, signature = _command_name(script, function, decorator), function.args
        defaults = [*[None] * (len(signature.args) - len(signature.defaults)), *signature.defaults]
        pairs = zip([*signature.args, *signature.kwonlyargs], [*defaults, *signature.kw_defaults], strict=False)
        options = [_typer_option(script, *pair) for pair in pairs if last_name(pair[0].annotation) != "Context"]
        commands[name] = _under(name if has_several else None, options)
    return commands


def _commands(script: Script) -> Iterator[tuple[ast.FunctionDef, ast.expr]]:
    for node in script.nodes:
        if isinstance(node, ast.FunctionDef):
            yield from ((node, each) for each in node.decorator_list if last_name(each) == "command")


def _command_name(script: Script, function: ast.FunctionDef, decorator: ast.expr) -> str:
    given = [*decorator.args, keywords(decorator).get("name")] if isinstance(decorator, ast.Call) else [None]
    return str(script.constant(given[0]) or function.name.lower().replace("_", "-"))


def _under(subcommand: str | None, options: list[Option]) -> list[Option]:
    return [Option(subcommand, subcommand, "subcommand"), *options] if subcommand else options


def _click_option(script: Script, call: ast.Call) -> Option | None:
    names, given = [script.constant(argument) for argument in call.args], keywords(call)
    if not names or not all(isinstance(name, str) and name for name in names):
        return None
    values = {name: script.constant(node) for name, node in given.items()}
    name, flag = named(names)
    declared, default = given.get("type"), values.get("default")
    kind: Kind = kind_of(last_name(declared) if declared else type(default).__name__)
    is_choice = isinstance(declared, ast.Call) and last_name(declared) == "Choice" and declared.args
    choices = script.constant(declared.args[0]) if isinstance(declared, ast.Call) and is_choice else []
    if "/" in flag or values.get("is_flag") or values.get("count") or "flag_value" in given:
        kind, choices = "switch", _both_flags(flag)
    elif values.get("multiple") or "nargs" in given:
        kind = "list"
    name, is_positional = name.partition("/")[0], last_name(call) == "argument"
    required = bool(values.get("required", is_positional and "default" not in given and kind != "list"))
    return Option(
        name, None if is_positional else flag, kind, default, choices, required, required or not is_positional
    )


def _typer_option(script: Script, argument: ast.arg, default: ast.expr | None) -> Option:
    declared = [*ast.walk(argument), *([default] if default else [])]
    info = next((c for c in declared if isinstance(c, ast.Call) and last_name(c) in ("Option", "Argument")), None)
    flags = [flag for flag in map(script.constant, info.args if info else []) if str(flag).startswith("-")]
    if info and info is default:
        default = info.args[0] if info.args else keywords(info).get("default")
    required = default is None or (isinstance(default, ast.Constant) and default.value is ...)
    is_positional = last_name(info) == "Argument" if info else required
    flag = named([flag for flag in flags if isinstance(flag, str)] or [f"--{argument.arg.replace('_', '-')}"])[1]
    types = {node.id.lower() for node in ast.walk(argument) if isinstance(node, ast.Name)}
    value = script.constant(default)
    kind: Kind = kind_of(" ".join(types) or (type(value).__name__ if is_number(value) else ""))
    choices = []
    if "bool" in types:
        kind, choices = "switch", _both_flags(flag if flags else f"{flag}/--no-{flag[2:]}")
    elif types & {"list", "tuple"}:
        kind = "list"
    reachable = required or not is_positional
    return Option(argument.arg, None if is_positional else flag, kind, value, [*choices], required, reachable)


def _both_flags(flag: str) -> list[str]:
    flags = [each.strip() for each in flag.split("/")]
    return flags if len(flags) == 2 and all(flags) else []
