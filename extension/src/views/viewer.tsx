/** One figure at full size, in the main area, with its export. */

import { JupyterFrontEnd } from "@jupyterlab/application";
import { MainAreaWidget } from "@jupyterlab/apputils";
import {
  caretLeftIcon,
  caretRightIcon,
  downloadIcon,
  HTMLSelect,
  imageIcon,
  ToolbarButton,
} from "@jupyterlab/ui-components";
import { Signal } from "@lumino/signaling";
import React from "react";

import { Chat } from "../chat/chat";
import { exportFigure, Figure, figuresOf } from "../figures";
import { FIGURE_FORMATS } from "../preferences";
import { runText } from "../words";
import { act, useChanges, useWorkbench, viewWidget, Workbench } from "./context";
import { Picture } from "./picture";

export class Viewer {
  readonly changed = new Signal<this, void>(this);
  shown: { chat: Chat; figure: Figure } | null = null;
  private widget: MainAreaWidget | null = null;

  constructor(
    private readonly shell: JupyterFrontEnd.IShell,
    private readonly workbench: Workbench,
  ) {}

  show(chat: Chat, figure: Figure): void {
    this.shown?.chat.context.disposed.disconnect(this.close, this);
    chat.context.disposed.connect(this.close, this); // its kernel does the exporting
    this.shown = { chat, figure };
    this.widget ??= this.createWidget();
    this.widget.title.label = figure.title;
    this.changed.emit();
    this.shell.activateById(this.widget.id);
  }

  export(): void {
    const { shown } = this;
    const format = this.workbench.preferences.figureFormat;
    act(
      "The figure was not exported",
      () => shown && exportFigure(shown.chat, shown.figure, format),
    );
  }

  private close(): void {
    this.widget?.dispose();
  }

  private step(by: number): void {
    if (this.shown) {
      const { chat, figure } = this.shown;
      const all = chat.exchanges.flatMap(figuresOf);
      const at = all.findIndex(({ key }) => key === figure.key);
      this.show(chat, all.at((at + by) % all.length) ?? figure);
    }
  }

  private createWidget(): MainAreaWidget {
    const content = viewWidget(this.workbench, <FigureView viewer={this} />);
    content.addClass("geonb-Viewer");
    content.node.tabIndex = 0;
    content.node.addEventListener("keydown", ({ key }) => {
      if (key === "ArrowLeft" || key === "ArrowRight") {
        this.step(key === "ArrowLeft" ? -1 : 1);
      } else if (key === "Escape") {
        this.close();
      }
    });
    const widget = new MainAreaWidget({ content });
    content.node.ariaLabel = "Figure viewer. Left and right arrows change the figure.";
    widget.id = "geonb-viewer";
    widget.title.icon = imageIcon;
    const tools = {
      previous: new ToolbarButton({
        icon: caretLeftIcon,
        tooltip: "Previous figure",
        onClick: () => this.step(-1),
      }),
      next: new ToolbarButton({
        icon: caretRightIcon,
        tooltip: "Next figure",
        onClick: () => this.step(1),
      }),
      format: viewWidget(this.workbench, <FormatSelect />),
      export: new ToolbarButton({
        icon: downloadIcon,
        label: "Export",
        tooltip: "Download it in this format",
        onClick: () => this.export(),
      }),
    };
    Object.entries(tools).forEach(([name, tool]) => widget.toolbar.addItem(name, tool));
    const opener = document.activeElement;
    widget.disposed.connect(() => {
      this.shown?.chat.context.disposed.disconnect(this.close, this);
      this.widget = this.shown = null;
      // JupyterLab first hands the focus to the next tab.
      setTimeout(() => opener instanceof HTMLElement && opener.focus(), 100);
    });
    this.shell.add(widget, "main");
    return widget;
  }
}

function FormatSelect() {
  const { preferences } = useWorkbench();
  useChanges(preferences.changed);
  return (
    <HTMLSelect
      aria-label="Export format"
      options={FIGURE_FORMATS}
      value={preferences.figureFormat}
      onChange={(event) => preferences.chooseFormat(event.target.value)}
    />
  );
}

function FigureView({ viewer }: { viewer: Viewer }) {
  useChanges(viewer.changed);
  if (!viewer.shown) {
    return null;
  }
  const { chat, figure } = viewer.shown;
  const { title, source } = figure.reply.result;
  return (
    <figure>
      <Picture key={figure.key} chat={chat} figure={figure} size="figure" />
      <figcaption aria-live="polite">
        <strong>{figure.title}.</strong> {figure.caption}
        <div className="geonb-Muted">
          {[title, source, runText(figure.reply.result)].filter(Boolean).join(" · ")}
        </div>
      </figcaption>
    </figure>
  );
}
