/** Adding, running and showing a notebook's cells without disturbing a person who is typing. */

import { CodeCell, ICodeCellModel, isCodeCellModel } from "@jupyterlab/cells";
import { ICodeCell, IMimeBundle } from "@jupyterlab/nbformat";
import { Notebook, NotebookActions, NotebookPanel } from "@jupyterlab/notebook";

import { readResult, RESULT_MIME } from "../record";
import { attempt } from "../shape";
import { outputsOf, readExchange } from "./exchange";
import { codeCell, LOAD_EXTENSION, loadsExtension, METADATA_KEY } from "./request";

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

/** The ids of the cells that have been handed to the kernel and have not ended. */
export function scheduledCells(panel: NotebookPanel): string[] {
  const cells = [...panel.context.model.cells].filter(isCodeCellModel);
  return cells.filter((cell) => cell.executionState === "running").map(({ id }) => id);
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

/** Put `card` in place of the one that waited under `digest`, and blank its buttons. */
export function replaceCard(cell: ICodeCellModel, digest: string, card: IMimeBundle): void {
  const shown = outputsOf(cell).map((output) => (output.data ?? {}) as IMimeBundle);
  const waits = (data: IMimeBundle) =>
    attempt(() => readResult(data[RESULT_MIME]).pending?.digest) === digest;
  const index = shown.findIndex(waits);
  const put = (at: number, data: IMimeBundle) =>
    cell.outputs.set(at, { output_type: "display_data", data, metadata: {} });
  if (index >= 0) {
    if (shown[index + 1]?.["application/vnd.jupyter.widget-view+json"]) {
      put(index + 1, { "text/plain": "" });
    }
    put(index, card);
  }
}

export async function showCell(notebook: Notebook, id: string): Promise<void> {
  const index = notebook.widgets.findIndex((cell) => cell.model.id === id);
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  await notebook.scrollToItem(index, "start");
}

/** Run All clears every cell at once, and may stop early. A message that it skips keeps its reply. */
export function keepSkippedReplies(): void {
  NotebookActions.executionScheduled.connect((_, { cell: { model } }) => {
    if (isCodeCellModel(model) && model.getMetadata(METADATA_KEY) && model.outputs.length) {
      const reply = outputsOf(model);
      // The cell passes through idle as it is cleared, so its state is read once that is over.
      const onChange = () => queueMicrotask(restore);
      const restore = () => {
        if (!model.isDisposed && model.executionState === "idle") {
          model.stateChanged.disconnect(onChange);
          if (!model.outputs.length) {
            reply.forEach((output) => model.outputs.add(output));
          }
        }
      };
      model.stateChanged.connect(onChange);
    }
  });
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
