/** A widget cannot reach its notebook, so it asks for a new cell with an event. */

import { isCodeCellModel } from "@jupyterlab/cells";
import { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";

import { runCell } from "./chat/cells";

const INSERT_CELL = "geonb:insert-cell";
/** By the id of a widget's cell, that of the last cell that it inserted. */
const latest = new Map<string, string>();

/** The event's detail is the code. Its default is prevented once the cell is there. */
export function insertCellsOnRequest(notebooks: INotebookTracker): void {
  document.addEventListener(INSERT_CELL, (event) => {
    const code: unknown = event instanceof CustomEvent && event.detail;
    const holds = ({ node }: { node: Node }) => node.contains(event.target as Node);
    const panel = notebooks.find(holds);
    const asker = panel?.content.widgets.find(holds);
    if (panel && asker && typeof code === "string") {
      insertBelow(panel, asker.model.id, code);
      event.preventDefault();
    }
  });
}

/** The cell is run, so that the notebook saves the result with which a replay compares. */
function insertBelow(panel: NotebookPanel, asker: string, source: string): void {
  const { sharedModel, cells } = panel.context.model;
  const above = [asker, latest.get(asker)];
  const index = sharedModel.cells.findLastIndex((cell) => above.includes(cell.id)) + 1;
  sharedModel.insertCell(index, { cell_type: "code", source, metadata: { trusted: true } });
  const model = cells.get(index);
  latest.set(asker, model.id);
  if (isCodeCellModel(model)) {
    void runCell(panel, model);
  }
}
