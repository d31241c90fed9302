"""Actions as the server's JSON actions, for an emulator that adb cannot reach.

The server presses Enter after any text, so a person's text is held back until they press it or do something else.
"""

from vmcontrol.actions import Action
from vmcontrol.actions.keys import key_name
from vmcontrol.actions.strokes import ACROSS
from vmcontrol.bridges.android.screen import PhoneScreen
from vmcontrol.bridges.androidworld.server import Refused, Server
from vmcontrol.errors import ActionError


class ServerHands:
    def __init__(self, server: Server, screen: PhoneScreen) -> None:
        self._server, self._screen = server, screen
        self.position = screen.size[0] // 2, screen.size[1] // 2
        self.held = ""
        self._replaces = self._has_entered = False

    def perform(self, action: Action) -> None:
        has_entered, self._has_entered = self._has_entered, False
        match action.kind:
            case "hotkey" if has_entered and [key_name(key) for key in action.keys] == ["enter"]:
                pass
            case "type" | "paste":
                self._type(action.text.replace("\r\n", "\n"))
            case "hotkey":
                for _ in range(action.count):
                    self._press([key_name(key) for key in action.keys])
            case "move":
                pass
            case _:
                self._send_text()
                self._replaces = False
                self._touch(action)

    def lift(self) -> None:
        """Sends the text that is held. An Enter that comes next has then been pressed already."""
        self._has_entered = bool(self.held)
        self._send_text()

    def _send_text(self) -> None:
        if text := self.held:
            replaces, self.held, self._replaces = self._replaces, "", False
            self._server.act("input_text", text=text, clear_text=replaces)

    def can_type_unicode(self) -> bool:
        return False

    def _type(self, text: str) -> None:
        if not text.isascii():
            raise ActionError("AndroidWorld's server types only ASCII.")
        self.held += text.removesuffix("\n")
        if text.endswith("\n"):
            self._press(["enter"])

    def _press(self, keys: list[str]) -> None:
        match keys:
            case ["enter"] if self.held:
                self._send_text()
            case ["enter"]:
                self._server.act("keyboard_enter")
            case ["ctrl", "a"]:
                self.held, self._replaces = "", True
            case ["backspace"] if self.held or self._replaces:
                self.held = self.held[:-1]
            case ["space"]:
                self._type(" ")
            case [key] if len(key) == 1:
                self._type(key)
            case _:
                raise ActionError(
                    f"AndroidWorld's server cannot press {'+'.join(keys)}. To replace a text, press Ctrl+A and type."
                )

    def _touch(self, action: Action) -> None:
        if action.x is not None and action.y is not None:
            self.position = action.x, action.y
        x, y = self._screen.to_device(*self.position)
        match action.kind:
            case "long_press" | "click" if action.kind == "long_press" or action.button == "right":
                self._server.act("long_press", x=x, y=y)
            case "click":
                self._server.act("double_tap" if action.count > 1 else "click", x=x, y=y)
            case "navigate" if action.name in ("back", "home"):
                self._server.act(f"navigate_{action.name}")
            case "navigate" if action.name == "open_app":
                try:
                    self._server.act("open_app", app_name=action.text)
                except Refused as error:
                    raise ActionError(
                        f"The application {action.text[:100]!r} could not be opened."
                    ) from error
            case "swipe" | "drag" | "scroll":
                self._stroke(action)
            case _:
                raise ActionError(f"AndroidWorld's server cannot perform '{action.name or action.kind}'.")

    def _stroke(self, action: Action) -> None:
        """The server has only four directions, from the middle of the screen or across all of it."""
        dx, dy = action.dx, action.dy
        if action.to_x is not None and action.to_y is not None:
            dx, dy = self.position[0] - action.to_x, self.position[1] - action.to_y
        if not (dx or dy):
            return
        if abs(dx) > abs(dy):
            scroll = swipe = "right" if dx > 0 else "left"
        else:
            scroll, swipe = ("down", "up") if dy > 0 else ("up", "down")
        # Only a stroke from the top edge pulls the notifications down.
        is_from_the_top = (
            action.to_y is not None and swipe == "down" and self.position[1] < self._screen.size[1] / 20
        )
        if action.arguments == ACROSS or is_from_the_top:
            self._server.act("swipe", direction=swipe)
        else:
            self._server.act("scroll", direction=scroll)
