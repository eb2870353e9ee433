/** Files on the Jupyter server. Paths start at the top of the file browser. */

import { PathExt } from "@jupyterlab/coreutils";
import { Contents, ServerConnection } from "@jupyterlab/services";

/** What `request` gives, or null if the server has no such file. */
export async function ifPresent<T>(request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ServerConnection.ResponseError && error.response.status === 404) {
      return null;
    }
    throw error;
  }
}

/** A folder's entries, the latest first. A missing folder has none. */
export async function entries(
  contents: Contents.IManager,
  folder: string,
): Promise<Contents.IModel[]> {
  const found = await ifPresent(contents.get(folder, { type: "directory", content: true }));
  const listed = (found?.content ?? []) as Contents.IModel[];
  return listed.sort((a, b) => Date.parse(b.last_modified) - Date.parse(a.last_modified));
}

export async function readJson(contents: Contents.IManager, path: string): Promise<unknown> {
  const file = await contents.get(path, { type: "file", format: "text", content: true });
  return JSON.parse((file.content as string).replace(/^\uFEFF/, ""));
}

/** Write a file under a name that is not taken, making its folder if need be. */
export async function writeNew(
  contents: Contents.IManager,
  path: string,
  content: unknown,
): Promise<string> {
  const [folder, suffix] = [PathExt.dirname(path), PathExt.extname(path)];
  await makeFolder(contents, folder);
  const taken = new Set((await entries(contents, folder)).map((e) => e.name.toLowerCase()));
  const stem = PathExt.basename(path, suffix);
  let name = stem + suffix;
  for (let n = 2; taken.has(name.toLowerCase()); n++) {
    name = `${stem}-${n}${suffix}`;
  }
  const saved = await contents.save(
    PathExt.join(folder, name),
    suffix === ".ipynb"
      ? { type: "notebook", format: "json", content }
      : { type: "file", format: "text", content: JSON.stringify(content, null, 1) + "\n" },
  );
  return saved.path;
}

async function makeFolder(contents: Contents.IManager, folder: string): Promise<void> {
  if (folder && !(await ifPresent(contents.get(folder, { content: false })))) {
    await makeFolder(contents, PathExt.dirname(folder));
    await contents.save(folder, { type: "directory" });
  }
}

/** A server path as a kernel in `folder` knows it. */
export function fromFolder(folder: string, path: string): string {
  return PathExt.relative(`/${folder}`, `/${path}`) || ".";
}

/** The server path of what a kernel in `folder` calls `path`, or null if it is not served. */
export function served(folder: string, path: string): string | null {
  const joined = PathExt.join(folder, path);
  return /^([A-Za-z]:)?\//.test(path) || /^\.\.(\/|$)/.test(joined) ? null : joined;
}
