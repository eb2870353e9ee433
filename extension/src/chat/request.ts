/** A message as a `%%agent` cell, and back. Its words go in the body, where nothing is expanded. */

import { ICodeCell } from "@jupyterlab/nbformat";

import { attempt, list, number, object, text } from "../shape";

export const METADATA_KEY = "geonb";
export const LOAD_EXTENSION = "%load_ext geonb";
/** The reader's limit, in characters (geonb/agents/requests/reader.py). */
export const LONGEST_REQUEST = 2000;

export interface Request {
  /** The words of a `%%agent` cell, or the source of any other. */
  text: string;
  isCode: boolean;
  /** The variable that takes the result, and the one that it follows up. */
  name: string | null;
  after: string | null;
  /** Paths from the notebook's folder; null if the panel did not write the cell. */
  data: string[] | null;
}

const metadataShape = object({ version: number, data: list(text) });

export function cellMetadata(data: string[]): { version: number; data: string[] } {
  return { version: 1, data };
}

export function codeCell(source: string, data: string[] | null = null): ICodeCell {
  const metadata = data ? { [METADATA_KEY]: cellMetadata(data) } : {};
  return { cell_type: "code", source, metadata, outputs: [], execution_count: null };
}

export function cellSource(request: Omit<Request, "isCode">): string {
  const { text, name, after, data } = request;
  const words = [
    "%%agent",
    ...(data ?? []).map(pathWord),
    ...(after ? ["--after", after] : []),
    ...(name ? ["--name", name] : []),
  ];
  return `${words.join(" ")}\n${text}`;
}

/** A path as one word of the magic's line. `./` keeps it from being an option or a variable. */
function pathWord(path: string): string {
  if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(path)) {
    throw new Error(`The name ${JSON.stringify(path)} holds a control character. Rename it.`);
  }
  const word = /^(\.\.?(\/|$)|([A-Za-z]:)?\/)/.test(path) ? path : `./${path}`;
  return /^[\w./-]+$/.test(word) ? word : `"${word.replaceAll('"', `"'"'"`)}"`;
}

export function usesMagic(source: string): boolean {
  return /^\s*%%agent\b|^(\w+\s*=\s*)?%(qc|invert|workflow)[ \t]+(?!--help)/m.test(source);
}

export function loadsExtension(source: string): boolean {
  return /^\s*%(re)?load_ext\s+geonb\b/m.test(source);
}

export function readRequest(source: string, metadata: unknown): Request {
  const agent = /^\s*%%agent\b(.*)\n?([^]*)$/.exec(source);
  const options = (agent?.[1] ?? source).replace(/"[^"]*"|'[^']*'/g, "");
  const option = (name: string) =>
    new RegExp(`\\s--${name}[ =]+\\$?(\\w+)`).exec(options)?.[1] ?? null;
  const data = attempt(() => metadataShape(metadata, METADATA_KEY).data);
  // A line that a person typed may hold options, --approve among them, so it is shown in full.
  const isCode = !agent || data === null || /\s--(?!(name|after)\s)/.test(options);
  return {
    text: isCode ? source.trim() : (agent[2] ?? "").trim(),
    isCode,
    name: option("name"),
    after: option("after"),
    data,
  };
}
