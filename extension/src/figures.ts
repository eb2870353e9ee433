/** The figures of a chat: where their images are, and how they are exported. */

import { PathExt } from "@jupyterlab/coreutils";
import { Contents } from "@jupyterlab/services";

import { Chat } from "./chat/chat";
import { Exchange, Reply } from "./chat/exchange";
import { announced, callKernel } from "./chat/kernel";
import { served } from "./files";

export interface Figure {
  /** Stays the same when its cell is run again. */
  key: string;
  name: string;
  title: string;
  caption: string;
  file: string | null;
  reply: Reply;
}

export function figuresOf({ id, replies }: Exchange): Figure[] {
  return replies.flatMap((reply, n) =>
    reply.result.figures.map((figure) => ({ ...figure, reply, key: `${id}/${n}/${figure.name}` })),
  );
}

/** The image that the card holds, or else the file in the run folder. Null if there is neither. */
export async function imageAddress(
  figure: Figure,
  size: "thumbnail" | "figure",
  folder: string,
  contents: Contents.IManager,
): Promise<string | null> {
  const path = figure.file && served(folder, figure.file);
  const inCard = cardImage(figure, size) ?? cardImage(figure, "figure");
  return inCard ?? (path ? contents.getDownloadUrl(path) : cardImage(figure, "thumbnail"));
}

/** Parsing a card of a megabyte would stall the scrolling, so its marks are searched for. */
function cardImage({ name, reply: { html } }: Figure, size: string): string | null {
  const mark = `data-geonb-${size}="${name}" src="`;
  const found = html.indexOf(`${mark}data:image/png;base64,`);
  const start = found + mark.length;
  return found < 0 ? null : html.slice(start, html.indexOf('"', start));
}

/** Have the kernel redraw the figure from its run folder, and hand the file to the browser. */
export async function exportFigure(chat: Chat, figure: Figure, format: string): Promise<void> {
  const { run_dir, source } = figure.reply.result;
  if (!run_dir) {
    throw new Error("This figure belongs to no stored run, so it cannot be redrawn.");
  }
  const suffix = `.${format.toLowerCase()}`;
  const download = `${PathExt.basename(source ?? "geonb")}-${figure.name}${suffix}`;
  const base64 = await announced(`Drawing ${download}…`, chat.session, () =>
    callKernel(chat.session, "export_figure", { run_dir, name: figure.name, suffix }),
  );
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
