/** A saved session: a snapshot of a chat, from which its notebook can be written again. */

import { ICell, ICodeCell, IMimeBundle, IOutput, isCode } from "@jupyterlab/nbformat";

import { Chat } from "../chat/chat";
import { bundlesOf, joined } from "../chat/exchange";
import { codeCell, magicsOf, writeMark } from "../chat/request";
import { Preferences } from "../preferences";
import { readResult, RESULT_MIME } from "../record";
import { list, object, orNull, Shaped, stored, text } from "../shape";

const message = object({
  request: text,
  source: text,
  data: orNull(list(text)),
  replies: list(object({ text, result: readResult })),
  error: orNull(object({ name: text, message: text })),
});

export const readSession = stored(
  "session",
  1,
  object({
    saved: text,
    notebook: text,
    data: list(text),
    draft: text,
    settings: object({ figureFormat: text }),
    messages: list(message),
  }),
);

export type Session = ReturnType<typeof readSession>;

/** Settings are listed one by one, and Python code is left out, since either might hold a key. */
export function snapshot(chat: Chat, preferences: Preferences) {
  const session: Session = {
    saved: new Date().toISOString(),
    notebook: chat.context.localPath,
    data: chat.data,
    draft: chat.draft.text,
    settings: { figureFormat: preferences.figureFormat },
    messages: chat.exchanges.map(({ cell, request, replies, error }) => ({
      request: request.isCode ? keptOf(request.text) : request.text,
      source: keptOf(cell.sharedModel.getSource()),
      data: request.data,
      replies: replies.map(({ text, result }) => ({ text, result })),
      error,
    })),
  };
  return { format: "geonb.session", version: 1, ...session };
}

function keptOf(source: string): string {
  return magicsOf(source) || "# A session keeps this cell's result, and not its Python code.";
}

export function cellsOf(session: Session): ICodeCell[] {
  return session.messages.map((each) => {
    const outputs = outputsOf(each);
    const mark = each.data && writeMark(each.data, outputs.length ? null : "follows");
    return { ...codeCell(each.source, mark ?? undefined), outputs };
  });
}

function outputsOf({ replies, error }: Shaped<typeof message>): IOutput[] {
  const cards = replies.map(({ text, result }) => ({
    output_type: "display_data",
    data: { "text/plain": text, [RESULT_MIME]: result } as IMimeBundle,
    metadata: {},
  }));
  if (!error) {
    return cards;
  }
  const { name: ename, message: evalue } = error;
  return [...cards, { output_type: "error", ename, evalue, traceback: [`${ename}: ${evalue}`] }];
}

/** Whether a notebook's cells still hold every message of the session, with its replies. */
export function holds(cells: ICell[], session: Session): boolean {
  const replies = (cell: ICell) => (isCode(cell) ? bundlesOf(cell.outputs, RESULT_MIME).length : 0);
  return session.messages.every((each) =>
    cells.some(
      (cell) => keptOf(joined(cell.source)) === each.source && replies(cell) >= each.replies.length,
    ),
  );
}
