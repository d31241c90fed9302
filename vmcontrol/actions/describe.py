"""An action in a few words."""

from vmcontrol.actions.action import Action

_CLICKS = {1: "click", 2: "double click", 3: "triple click"}
_TAPS = {1: "tap", 2: "double tap"}
_ENDINGS = {"done": "Submit", "fail": "Report as impossible", "give_up": "Give up"}


def describe(action: Action, *, touch: bool = False) -> str:
    held = "".join(f"{_key(key)}+" for key in action.keys)
    match action.kind:
        case "click" if touch and action.button == "left" and action.count in _TAPS:
            words = f"{_TAPS[action.count]} {_place(action)}"
        case "click":
            button = "" if action.button == "left" else f"{action.button} "
            words = f"{held}{button}{_CLICKS.get(action.count, f'{action.count} clicks')} {_place(action)}"
        case "move":
            words = f"{'hover over' if action.element else 'move the pointer to'} {_place(action)}"
        case "drag" | "swipe" if action.to_x is not None:
            words = f"{held}{action.kind} {_place(action)} to {action.to_x}, {action.to_y}"
        case "swipe" if action.name:
            words = f"swipe {action.name} {_place(action)}"
        case "scroll" | "swipe":
            vertical = "down" if action.dy > 0 else "up"
            sideways = "right" if action.dx > 0 else "left"
            direction = vertical if action.dy else sideways
            words = f"{held}{action.kind} {direction} {abs(action.dy or action.dx) or ''}"
        case "type" | "paste" | "message":
            target = f" in {_place(action)}" if action.element else ""
            words = f"{action.kind} “{_short(action.text)}”{target}"
        case "hotkey":
            words = f"press {held[:-1]}" + (f" ×{action.count}" if action.count != 1 else "")
        case "key_down" | "key_up":
            words = f"{'hold' if action.kind == 'key_down' else 'release'} {held[:-1]}"
        case "wait":
            words = f"wait {action.seconds:g} s" if action.seconds else "wait"
        case "command" | "code":
            return f"{'$' if action.kind == 'command' else 'Run'} {_short(action.text)}"
        case "tool":
            detail = action.text or ", ".join(str(value) for value in action.arguments.values())
            return f"{action.name} {_short(detail)}".strip()
        case "navigate":
            words = f"{action.name.replace('_', ' ').replace('goto', 'go to')} {_short(action.text)}"
        case "sequence":
            parts = (describe(part, touch=touch) for part in action.parts if part.kind != "wait")
            return _short("; ".join(parts) or "Wait")
        case "invalid":
            words = "unreadable output"
        case "done" | "fail" | "give_up":
            words = _ENDINGS[action.kind] + (f" “{_short(action.text)}”" if action.text else "")
        case _:
            words = f"{action.kind.replace('_', ' ')} {_place(action)}"
    return (words[0].upper() + words[1:]).strip()


def _place(action: Action) -> str:
    if action.element:
        return f"element {action.element}" if action.element.isdecimal() else f"“{action.element}”"
    return "" if action.x is None else f"{action.x}, {action.y}"


def _key(name: str) -> str:
    return name.upper() if len(name) == 1 and name.isascii() else name.capitalize()


def _short(text: str, limit: int = 120) -> str:
    line = text.replace("\n", "↵").replace("\t", "⇥")
    return line if len(line) <= limit else line[: limit - 1] + "…"
