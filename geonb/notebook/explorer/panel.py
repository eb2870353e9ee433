"""What the explorers' panels share: controls, a busy state, messages, answers and code."""

import asyncio
import html
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Thread
from typing import Any

import ipywidgets as widgets

from geonb.display.card import render
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.notebook.explorer.base import Explorer
from geonb.notebook.explorer.widgets import Canvas, CodeBox
from geonb.workflow.progress import Progress
from geonb.workflow.result import AgentResult, failure_from

_BUSY = "geonb-busy"
_UNFORESEEN = "This was not foreseen. Call the explorer's method in a cell, for the traceback."


class Panel(ABC):
    """It holds no state of its own: a control calls the explorer, which then has it `follow`."""

    def __init__(self, explorer: Explorer, tools: Mapping[str, tuple[str, str]]) -> None:
        """Each of the `tools` is what the canvas does, and what the user is told."""
        self._tools = tools
        self.tools = {
            name: self.button(name, partial(self.choose, name), hint)
            for name, (_, hint) in tools.items()
        }
        self.canvas, self.detail = Canvas(self.guarded(self.on_gesture)), Canvas()
        self.title, self.hint, self.status, self.words = (widgets.HTML() for _ in range(4))
        self.hint.add_class("geonb-note")
        self.words.add_class("geonb-answer")
        self.code = CodeBox(lambda: explorer.code)
        self.box = widgets.VBox()
        # The last two keep MathJax away from dollar signs in labels.
        for name in ("geonb-explorer", "tex2jax_ignore", "mathjax_ignore"):
            self.box.add_class(name)
        self._is_following, self._doing = False, ""
        self._answer: Any = None

    @abstractmethod
    def on_gesture(self, gesture: Json) -> None: ...

    @abstractmethod
    def redraw(self) -> None:
        """Set the plot and the controls from the explorer."""

    def choose(self, tool: str) -> None:
        self.tool, (self.canvas.tool, self.hint.value) = tool, self._tools[tool]
        for name, button in self.tools.items():
            (button.add_class if name == tool else button.remove_class)("mod-active")

    def follow(self) -> None:
        self._is_following = True
        try:
            self.status.value = ""
            self.redraw()
            self.code.follow()
        finally:
            self._is_following = False

    def guarded(self, act: Callable[[Any], Any]) -> Callable[[Any], None]:
        """A callback whose errors are shown. Raised, they would go unseen."""

        def callback(event: Any) -> None:
            if self._is_following:
                return
            try:
                act(event)
            except KeyboardInterrupt:
                self.say("stopped", "Stopped.", "Finished steps are kept for the next try.")
            except Exception as error:
                self._tell_of(error)

        return callback

    def _tell_of(self, error: Exception) -> None:
        failure = failure_from(error)
        # A callback has no result or journal, to which the remedy of other errors points.
        remedy = failure.error_fix_hint if isinstance(error, GeonbError | OSError) else _UNFORESEEN
        self.say("failed", failure.summary, remedy or "")

    @contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        self._doing = doing
        self.box.add_class(_BUSY)
        self.show_progress(None)
        try:
            yield
        finally:
            self.box.remove_class(_BUSY)
            self._doing = self.status.value = ""

    def in_background(self, work: Callable[[], None], then: Callable[[], None]) -> None:
        """Do `work` in a thread, and `then` in the kernel's own. Without a kernel, do both now."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            work()
            then()
            return

        def run() -> None:
            try:
                work()
            except Exception as error:
                loop.call_soon_threadsafe(self._tell_of, error)
            else:
                loop.call_soon_threadsafe(self.guarded(lambda _: then()), None)

        Thread(target=run, daemon=True).start()

    def show_progress(self, progress: Progress | None) -> None:
        if self._doing:
            self.status.value = render("busy", doing=self._doing, progress=progress)

    def say(self, kind: str, message: str, remedy: str = "") -> None:
        told = render("proposal", kind=kind, message=message, remedy=remedy, cell="", facts=())
        self.status.value = f'<div role="alert">{told}</div>'

    def show_answer(self, answer: Any, describe: Callable[[Any], tuple[Json, str]]) -> None:
        """A result's card, or the figure and the HTML that `describe` makes of a table."""
        self.show_progress(None)
        if answer is self._answer and answer is not None:
            return
        self._answer, figure, words = answer, None, ""
        if isinstance(answer, AgentResult):
            words = answer._repr_html_()
        elif answer is not None:
            figure, words = describe(answer)
            self.detail.show(figure)
        self.detail.layout.display = None if figure else "none"
        self.words.value = words

    def button(self, text: str, act: Callable[[], Any], tooltip: str, style: str = "") -> Any:
        button = widgets.Button(description=text, tooltip=tooltip, button_style=style)
        button.on_click(self.guarded(lambda _: act()))
        return button

    def watched(self, control: Any, act: Callable[[Any], Any]) -> Any:
        control.observe(self.guarded(lambda change: act(change["new"])), "value")
        return control


def labelled(kind: Any, label: str, width: int, **options: Any) -> Any:
    """A control whose label takes the room that it needs. `width` is of both, in pixels."""
    look = {"style": {"description_width": "initial"}, "layout": {"width": f"{width}px"}}
    return kind(description=label, **look, **options)


def bar(*groups: Sequence[Any]) -> Any:
    """A row that wraps between its groups of controls."""
    boxes = [widgets.HBox(list(group)).add_class("geonb-group") for group in groups]
    return widgets.HBox(boxes).add_class("geonb-bar")


def heading(title: str, note: str = "", chip: str = "") -> str:
    title, note, chip = map(html.escape, (title, note, chip))
    text = f'<b style="font-size:15px">{title}</b>&ensp;<span class="geonb-note">{note}</span>'
    return text + f'<span class="geonb-chip">{chip}</span>' * bool(chip)
