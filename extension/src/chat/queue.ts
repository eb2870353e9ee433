/**
 * The panel's own queue of cells to run. The kernel's would not do: it drops what waits
 * whenever a cell stops at the gate, and a follow-up must see how its parent ended.
 */

import { Activity } from "./exchange";

export interface Job {
  /** Aborted when the job is taken back. */
  signal: AbortSignal;
  /** Say whether the kernel is at work on it. */
  setRunning: (running: boolean) => void;
}

interface Entry {
  id: string;
  work: (job: Job) => Promise<void>;
  controller: AbortController;
  running: boolean;
}

export class Queue {
  private entries: Entry[] = [];

  /** `changed` hears of each cell whose activity has changed, and of the error that ended it. */
  constructor(private readonly changed: (id: string, error?: unknown) => void) {}

  activity(id: string): Activity {
    const entry = this.find(id);
    return entry ? (entry.running ? "running" : "queued") : null;
  }

  add(id: string, work: Entry["work"]): void {
    if (!this.find(id)) {
      this.entries.push({ id, work, controller: new AbortController(), running: false });
      this.changed(id);
      if (this.entries.length === 1) {
        void this.drain();
      }
    }
  }

  remove(id: string): void {
    this.find(id)?.controller.abort();
    this.changed(id);
  }

  clear(): void {
    this.entries.forEach(({ id }) => this.remove(id));
  }

  private find(id: string): Entry | undefined {
    return this.entries.find((entry) => entry.id === id && !entry.controller.signal.aborted);
  }

  private async drain(): Promise<void> {
    for (let entry = this.entries[0]; entry; entry = this.entries[0]) {
      const error = await this.carryOut(entry);
      this.entries.shift();
      this.changed(entry.id, error);
    }
  }

  private async carryOut(entry: Entry): Promise<unknown> {
    const { signal } = entry.controller;
    const setRunning = (running: boolean) => {
      entry.running = running;
      this.changed(entry.id);
    };
    try {
      signal.throwIfAborted();
      await entry.work({ signal, setRunning });
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : error;
    }
  }
}
