/** The conversation of one notebook: sending, running, stopping and deciding. */

import { ISessionContext, Notification } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { NotebookPanel } from "@jupyterlab/notebook";
import { Signal } from "@lumino/signaling";

import { Proposal } from "../record";
import { count, messageOf } from "../words";
import { appendCell, removeCell, runCell } from "./cells";
import { Draft } from "./draft";
import { Exchange, parentAmong, sameData } from "./exchange";
import { callKernel, Entries, Field } from "./kernel";
import { Job, Queue } from "./queue";
import { cellMetadata, cellSource, codeCell, LONGEST_REQUEST, METADATA_KEY } from "./request";
import { Transcript } from "./transcript";

export class Chat {
  readonly changed = new Signal<this, void>(this);
  readonly answered = new Signal<this, void>(this);
  readonly draft: Draft;
  /** Why a cell could not be run, by its id. */
  readonly problems = new Map<string, string>();
  /** Open approval forms, by the id of their cell. They outlast a change of notebook. */
  readonly forms = new Map<
    string,
    { digest: string; fields: [string, Field][]; entries: Entries }
  >();
  private readonly transcript: Transcript;
  private readonly queue: Queue;
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    readonly panel: NotebookPanel,
    private readonly documents: IDocumentManager,
  ) {
    this.draft = new Draft(panel.context.path);
    this.queue = new Queue((id, error) => {
      if (error !== undefined) {
        this.problems.set(id, messageOf(error));
      }
      this.transcript.refresh(id);
    });
    this.transcript = new Transcript(panel, (id) => this.queue.activity(id));
    this.transcript.changed.connect(() => this.changed.emit());
    this.transcript.answered.connect((_, { request }) => {
      if (request.data) {
        this.autosave(); // a notebook that is only typed in is left to its owner
      }
      this.answered.emit();
    });
    panel.context.pathChanged.connect((_, path) => {
      this.draft.moveTo(path);
      this.changed.emit();
    });
    this.session.statusChanged.connect((_, status) => {
      if (status === "restarting" || status === "autorestarting") {
        this.queue.clear();
      }
    });
    void panel.context.ready.then(() => this.changed.emit());
    panel.disposed.connect(() => this.queue.clear());
  }

  get session(): ISessionContext {
    return this.panel.sessionContext;
  }

  /** The notebook's folder on the server, which is where its kernel starts. */
  get folder(): string {
    return PathExt.dirname(this.panel.context.localPath);
  }

  get exchanges(): readonly Exchange[] {
    return this.transcript.exchanges;
  }

  /** The chosen data, as paths from `folder`. */
  get data(): string[] {
    return this.draft.data ?? this.exchanges.at(-1)?.request.data ?? [];
  }

  /** The reply that the next message will follow up. */
  get parent(): Exchange | null {
    return this.draft.alone ? null : parentAmong(this.exchanges, this.data);
  }

  /** Add the message to the notebook at once, and run it when its turn comes. */
  send(words: string): void {
    const text = words.trim();
    if (!text || text.length > LONGEST_REQUEST) {
      throw new Error(`A request holds 1 to ${count(LONGEST_REQUEST, "character")}.`);
    }
    if (this.panel.context.model.readOnly) {
      throw new Error("This notebook is read-only. Start a new chat.");
    }
    const { data, parent } = this;
    const request = { text, data, name: this.freeName(), after: parent?.request.name ?? null };
    const id = appendCell(this.panel, codeCell(cellSource(request), data));
    const follows = !this.draft.alone;
    this.draft.update({ alone: false });
    this.autosave();
    this.queue.add(id, (job) => this.runMessage(id, follows, job));
  }

  /** Run a cell again as it is written. Finished steps are reused. */
  run({ id }: Exchange): void {
    this.problems.delete(id);
    this.queue.add(id, async (job) => {
      const after = this.present(id).request.after;
      const parent = this.before(id).findLast((each) => after && each.request.name === after);
      const { lost } = await this.prepare("", parent ?? null, job);
      if (lost) {
        throw new Error(
          `The reply that this follows up cannot be reopened. ${lost} Run that first.`,
        );
      }
      await this.execute(id, job);
    });
  }

  /** Interrupt the running cell. One that has not begun is left as not run. */
  async stop(): Promise<void> {
    const running = this.exchanges.find((exchange) => exchange.state === "running");
    if (running?.progress || running?.cell.executionState === "running") {
      await this.session.session?.kernel?.interrupt();
    } else if (running) {
      this.queue.remove(running.id);
    }
  }

  /** Take a message out of the queue. If it has never had a reply, its words return to the box. */
  withdraw(exchange: Exchange): void {
    this.queue.remove(exchange.id);
    if (!exchange.request.isCode && !exchange.cell.outputs.length) {
      this.draft.add(exchange.request.text);
      removeCell(this.panel, exchange.id);
      this.autosave();
    }
  }

  isQueued({ id }: Exchange): boolean {
    return this.queue.activity(id) === "queued";
  }

  async approve(
    exchange: Exchange,
    card: Proposal,
    entries: Entries,
    allowVariations: boolean,
  ): Promise<void> {
    await callKernel(this.session, "approve", { card, entries, allow_variations: allowVariations });
    this.forms.delete(exchange.id);
    this.run(exchange);
  }

  async cancel({ id }: Exchange, card: Proposal): Promise<void> {
    const data = await callKernel(this.session, "cancel", { card });
    this.forms.delete(id);
    const outputs = this.transcript.find(id)?.cell.outputs;
    outputs?.clear();
    outputs?.add({ output_type: "display_data", data, metadata: {} });
  }

  /** Save the notebook. Saves take turns, or the second would find the file changed. */
  save(): Promise<void> {
    const { context } = this.panel;
    const saved = this.saving.then(() =>
      context.isDisposed || !context.model.dirty ? undefined : context.save(),
    );
    this.saving = saved.catch(() => undefined); // JupyterLab shows why a save failed
    return saved;
  }

  private autosave(): void {
    if (this.documents.autosave && this.panel.context.isReady) {
      void this.save().catch(() => undefined);
    }
  }

  /** Settle the cell's first line, now that the replies before it are known, and run it. */
  private async runMessage(id: string, follows: boolean, job: Job): Promise<void> {
    const { cell, request } = this.present(id);
    const [written, chosen] = [cell.sharedModel.getSource(), request.data ?? []];
    const parent = follows ? parentAmong(this.before(id), chosen) : null;
    const { lost, data: named } = await this.prepare(request.text, parent, job);
    if (lost) {
      Notification.warning("The earlier reply has no stored run, so this request stands alone.", {
        autoClose: 8000,
      });
    }
    const after = lost ? null : (parent?.request.name ?? null);
    const source = cellSource({ ...request, after, data: named ? [] : chosen });
    const edited = request.isCode || this.present(id).cell.sharedModel.getSource() !== written;
    if (!edited && source !== written) {
      this.present(id).cell.sharedModel.setSource(source);
    }
    if (named) {
      this.present(id).cell.setMetadata(METADATA_KEY, cellMetadata(named));
      this.draft.update(sameData(this.draft.data ?? [], chosen) ? { data: named } : {});
    }
    await this.execute(id, job);
  }

  private async prepare(request: string, parent: Exchange | null, job: Job) {
    const [name, run_dir] = [parent?.request.name, parent?.result?.run_dir];
    const args = { request, parent: name && run_dir ? { name, run_dir } : null };
    const answer = await callKernel(this.session, "prepare", args, job.started);
    job.signal.throwIfAborted();
    return answer;
  }

  private async execute(id: string, job: Job): Promise<void> {
    job.started();
    await runCell(this.panel, this.present(id).cell);
  }

  private present(id: string): Exchange {
    const exchange = this.transcript.find(id);
    if (!exchange) {
      throw new Error("Its cell has been deleted.");
    }
    return exchange;
  }

  private before(id: string): Exchange[] {
    return this.exchanges.slice(0, this.exchanges.indexOf(this.present(id)));
  }

  /** A name that no cell mentions. It counts upward, past any that the kernel may still hold. */
  private freeName(): string {
    const sources = this.panel.context.model.sharedModel.cells.map((cell) => cell.getSource());
    const numbers = [...sources.join("\n").matchAll(/\breply(\d{1,6})\b/g)].map((m) =>
      Number(m[1]),
    );
    return `reply${Math.max(0, ...numbers) + 1}`;
  }
}
