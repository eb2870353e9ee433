/** Saving a notebook that the panel, a person and JupyterLab's autosave all write. */

import { NotebookPanel } from "@jupyterlab/notebook";

/**
 * Make every save of a notebook wait for the one before. JupyterLab would let two overlap, and the
 * second would report that the file has changed on disk. Returns a save that skips a clean notebook.
 */
export function saveInTurns(context: NotebookPanel["context"]): () => Promise<void> {
  const save = context.save.bind(context);
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = (isWanted: () => boolean) => {
    const saved = last.then(() => (!context.isDisposed && isWanted() ? save() : undefined));
    last = saved.catch(() => undefined); // JupyterLab shows why a save failed
    return saved;
  };
  context.save = () => inTurn(() => true);
  return () => inTurn(() => context.model.dirty);
}
