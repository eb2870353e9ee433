/** The folder of saved sessions. A session's name is that of its file. */

import { PathExt } from "@jupyterlab/coreutils";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { ICell, INotebookContent } from "@jupyterlab/nbformat";
import { NotebookPanel } from "@jupyterlab/notebook";
import { Contents } from "@jupyterlab/services";

import { Chat } from "../chat/chat";
import { Chats } from "../chat/chats";
import { entries, readJson, writeNew } from "../files";
import { Preferences } from "../preferences";
import { messageOf, timeStamp } from "../words";
import { Listing } from "./listing";
import { cellsOf, holds, readSession, Session, snapshot } from "./session";

const SUFFIX = ".json";
const LARGEST_BYTES = 200_000_000;

export interface SavedSession {
  path: string;
  name: string;
  /** What the list shows of it, unless it is damaged. */
  outline: { saved: string; messages: number; data: string[] } | null;
  damage: string | null;
}

export class Sessions extends Listing<SavedSession> {
  private readonly contents: Contents.IManager;

  constructor(
    private readonly chats: Chats,
    private readonly documents: IDocumentManager,
    private readonly preferences: Preferences,
  ) {
    super();
    this.contents = documents.services.contents;
  }

  /** Save the notebook and a new snapshot of it, and return the snapshot's path. */
  async save(chat: Chat): Promise<string> {
    const stem = PathExt.basename(chat.context.localPath, ".ipynb");
    const name = `${stem.replace(/_\d{4}-\d\d-\d\d_\d{4}(-\d+)?$/, "")}_${timeStamp()}${SUFFIX}`;
    const path = PathExt.join(this.preferences.sessionFolder, name);
    const saved = await writeNew(this.contents, path, snapshot(chat, this.preferences));
    await chat.save().catch(() => undefined); // the snapshot stands, and JupyterLab says why
    await this.refresh();
    return saved;
  }

  /** Open the session's notebook. If that has lost messages, or gone, write them to a new one. */
  async reopen({ path, name }: SavedSession): Promise<{ restoredAs: string | null }> {
    const session = await this.load(path);
    const copy = PathExt.join(PathExt.dirname(session.notebook), `${name}.ipynb`);
    // It may have been renamed, and still be open.
    const beside = session.messages.length ? this.chats.openIn(PathExt.dirname(copy)) : [];
    const whole = await this.notebookThatHolds(session, [session.notebook, copy, ...beside]);
    const chat = await (whole ? this.chats.open(whole) : this.chats.create(copy, cellsOf(session)));
    chat.draft.update({ data: session.data, text: chat.draft.text || session.draft });
    this.preferences.chooseFormat(session.settings.figureFormat);
    return { restoredAs: whole ? null : chat.context.localPath };
  }

  async rename({ path }: SavedSession, typed: string): Promise<void> {
    const name = typed.trim().replace(/\.json$/i, "");
    if (!/^[^./\\:*?"<>|\p{Cc}][^/\\:*?"<>|\p{Cc}]{0,79}$/u.test(name)) {
      throw new Error(
        'A name has 1 to 80 characters, does not start with a dot, and holds none of / \\ : * ? " < > |.',
      );
    }
    const target = PathExt.join(PathExt.dirname(path), name + SUFFIX);
    if (target !== path) {
      await this.contents.rename(path, target); // the server refuses to overwrite
      await this.refresh();
    }
  }

  async delete({ path }: SavedSession): Promise<void> {
    await this.contents.delete(path);
    await this.refresh();
  }

  protected async entries(): Promise<Contents.IModel[]> {
    const listed = await entries(this.contents, this.preferences.sessionFolder);
    return listed.filter(({ type, name }) => type === "file" && /\.json$/i.test(name));
  }

  protected async read({ path, name, size }: Contents.IModel): Promise<SavedSession> {
    const known = { path, name: name.slice(0, -SUFFIX.length) };
    try {
      if ((size ?? 0) > LARGEST_BYTES) {
        throw new Error(`${path} is larger than ${LARGEST_BYTES / 1e6} MB, and is not read.`);
      }
      const { saved, messages, data } = await this.load(path);
      return { ...known, outline: { saved, data, messages: messages.length }, damage: null };
    } catch (error) {
      return { ...known, outline: null, damage: messageOf(error) };
    }
  }

  private async load(path: string): Promise<Session> {
    try {
      return readSession(await readJson(this.contents, path));
    } catch (error) {
      const cause = error instanceof SyntaxError ? `it is damaged (${error.message})` : error;
      throw new Error(`${path} cannot be read: ${messageOf(cause)}. Restore it, or delete it.`);
    }
  }

  private async notebookThatHolds(session: Session, paths: string[]): Promise<string | null> {
    for (const path of paths) {
      const cells = await this.cellsAt(path);
      if (cells && holds(cells, session)) {
        return path;
      }
    }
    return null;
  }

  private async cellsAt(path: string): Promise<ICell[] | null> {
    // A notebook that cannot be read has lost its messages as surely as one that has gone.
    const file = await this.contents
      .get(path, { type: "notebook", content: true })
      .catch(() => null);
    const open = this.documents.findWidget(path, "Notebook");
    const content: unknown = open instanceof NotebookPanel ? open.model?.toJSON() : file?.content;
    return file ? (content as INotebookContent).cells : null;
  }
}
