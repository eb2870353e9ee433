/** A list that is read from a folder on the server, one item to an entry. */

import { Contents } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";

import { messageOf } from "../words";

export abstract class Listing<Item> {
  readonly changed = new Signal<this, void>(this);
  /** Null until the folder has been read. */
  items: Item[] | null = null;
  problem: string | null = null;
  private known = new Map<string, Item>();
  private passes = 0;

  protected abstract entries(): Promise<Contents.IModel[]>;
  protected abstract read(entry: Contents.IModel): Promise<Item>;

  /** List the folder again. An entry is read again only if it has changed, or with `afresh`. */
  async refresh(afresh = false): Promise<void> {
    const pass = ++this.passes;
    let [found, problem]: [[string, Item][], string | null] = [[], null];
    try {
      found = await Promise.all(
        (await this.entries()).map(async (entry): Promise<[string, Item]> => {
          const key = `${entry.path}\0${entry.last_modified}`;
          return [key, (afresh ? null : this.known.get(key)) ?? (await this.read(entry))];
        }),
      );
    } catch (error) {
      problem = messageOf(error);
    }
    if (pass === this.passes) {
      this.known = new Map(found);
      this.items = [...this.known.values()];
      this.problem = problem;
      this.changed.emit();
    }
  }
}
