/** Adding, running and showing a notebook's cells without disturbing a person who is typing. */

import { CodeCell, ICodeCellModel } from "@jupyterlab/cells";
import { ICodeCell } from "@jupyterlab/nbformat";
import { Notebook, NotebookActions, NotebookPanel } from "@jupyterlab/notebook";

import { readExchange } from "./exchange";
import { codeCell, LOAD_EXTENSION, loadsExtension } from "./request";

/** Add a cell after the last that holds anything, and return its id. */
export function appendCell(panel: NotebookPanel, cell: ICodeCell): string {
  const notebook = panel.context.model.sharedModel;
  const index = notebook.cells.findLastIndex((each) => each.getSource().trim()) + 1;
  const loaded = notebook.cells.some(
    (each) => each.cell_type === "code" && loadsExtension(each.getSource()),
  );
  const added = loaded ? [cell] : [codeCell(LOAD_EXTENSION), cell];
  const trusted = added.map((each) => ({ ...each, metadata: { ...each.metadata, trusted: true } }));
  const inserted = notebook.insertCells(index, trusted);
  panel.content.activeCellIndex = index + added.length - 1;
  return inserted.at(-1)?.id ?? "";
}

export function removeCell(panel: NotebookPanel, id: string): void {
  const notebook = panel.context.model.sharedModel;
  notebook.deleteCell(notebook.cells.findIndex((cell) => cell.id === id));
}

export async function runCell(panel: NotebookPanel, model: ICodeCellModel): Promise<void> {
  const notebook = panel.content;
  const cell = notebook.widgets.find((each) => each.model === model);
  if (!(cell instanceof CodeCell)) {
    return;
  }
  if (notebook.mode === "edit") {
    // runCells would switch to command mode, where the next keys typed delete and convert cells.
    await CodeCell.execute(cell, panel.sessionContext);
  } else {
    await NotebookActions.runCells(notebook, [cell], panel.sessionContext);
  }
}

export async function showCell(notebook: Notebook, id: string): Promise<void> {
  const index = notebook.widgets.findIndex((cell) => cell.model.id === id);
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  await notebook.scrollToItem(index, "start");
}

/** Run All scrolls to the last cell, away from the card at which it then stops. */
export function returnToWaitingCards(): void {
  NotebookActions.executed.connect((_, { notebook, cell, success }) => {
    const stopped = !success && cell instanceof CodeCell && notebook.mode === "command";
    if (stopped && readExchange(cell.model, null)?.state === "waiting") {
      void showCell(notebook, cell.model.id);
    }
  });
}
