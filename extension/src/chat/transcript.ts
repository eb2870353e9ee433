/** The exchanges of a notebook, kept up to date as its cells change. */

import { ICodeCellModel, isCodeCellModel } from "@jupyterlab/cells";
import { NotebookPanel } from "@jupyterlab/notebook";
import { Signal } from "@lumino/signaling";

import { PROGRESS_MIME } from "../record";
import { Activity, bundlesOf, Exchange, outputsOf, readExchange } from "./exchange";

export class Transcript {
  readonly changed = new Signal<this, void>(this);
  /** A reply has come, or has been decided. */
  readonly answered = new Signal<this, Exchange>(this);
  /** An exchange that has not changed stays the same object, so it is not drawn again. */
  exchanges: readonly Exchange[] = [];
  private read = new Map<ICodeCellModel, Exchange | null>();
  /** Cells that have shown progress since the kernel was last idle. Older progress is a relic. */
  private readonly live = new Set<string>();

  constructor(
    private readonly context: NotebookPanel["context"],
    private readonly activity: (id: string) => Activity,
  ) {
    context.model.cells.changed.connect(this.onCellsChanged, this);
    context.sessionContext.statusChanged.connect((_, status) => {
      for (const id of status === "busy" ? [] : [...this.live]) {
        this.live.delete(id);
        this.refresh(id);
      }
    }, this);
    context.disposed.connect(() => Signal.clearData(this));
    this.onCellsChanged();
  }

  find(id: string): Exchange | undefined {
    return this.exchanges.find((exchange) => exchange.id === id);
  }

  refresh(id: string): void {
    const exchange = this.find(id);
    if (exchange) {
      this.onCellChanged(exchange.cell);
    }
  }

  private onCellsChanged(): void {
    const cells = [...this.context.model.cells].filter(isCodeCellModel);
    this.read = new Map(cells.map((cell) => [cell, this.known(cell)]));
    this.publish();
  }

  private known(cell: ICodeCellModel): Exchange | null {
    const known = this.read.get(cell);
    if (known !== undefined) {
      return known;
    }
    cell.contentChanged.connect(() => this.onCellChanged(cell), this);
    cell.stateChanged.connect(() => this.onCellChanged(cell), this);
    cell.outputs.changed.connect(() => {
      const atWork = this.context.sessionContext.session?.kernel?.status === "busy";
      this.live.delete(cell.id);
      if (atWork && bundlesOf(outputsOf(cell), PROGRESS_MIME).length) {
        this.live.add(cell.id);
      }
      this.onCellChanged(cell);
    }, this);
    return this.readCell(cell);
  }

  private readCell(cell: ICodeCellModel): Exchange | null {
    return readExchange(cell, this.live.has(cell.id) ? "running" : this.activity(cell.id));
  }

  private onCellChanged(cell: ICodeCellModel): void {
    if (cell.isDisposed || !this.read.has(cell)) {
      return;
    }
    const [before, exchange] = [this.read.get(cell), this.readCell(cell)];
    this.read.set(cell, exchange);
    if (before ?? exchange) {
      this.publish();
    }
    if (
      before &&
      exchange &&
      before.state !== exchange.state &&
      (exchange.result ?? exchange.error)
    ) {
      this.answered.emit(exchange);
    }
  }

  private publish(): void {
    this.exchanges = [...this.read.values()].filter((each) => each !== null);
    this.changed.emit();
  }
}
