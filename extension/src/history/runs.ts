/** The latest runs of the workspace, whichever notebook, command or script made them. */

import { PathExt } from "@jupyterlab/coreutils";
import { Contents } from "@jupyterlab/services";

import { Chats } from "../chat/chats";
import { entries, ifPresent, readJson, served } from "../files";
import { readResult, verdict } from "../record";
import { Listing } from "./listing";

const MOST_RUNS = 20;

export interface Run {
  path: string;
  title: string;
  source: string | null;
  state: string;
  summary: string;
  time: string;
  report: string | null;
}

export class RecentRuns extends Listing<Run> {
  constructor(
    private readonly chats: Chats,
    private readonly contents: Contents.IManager,
  ) {
    super();
  }

  protected async entries(): Promise<Contents.IModel[]> {
    // Only a kernel knows of GEONB_WORKSPACE, so the latest reply shows where runs are kept.
    const replies = this.chats.current?.exchanges.flatMap((exchange) => exchange.replies);
    const latest = replies?.findLast(({ result }) => result.run_dir)?.result.run_dir;
    const place = latest?.replace(/\/[^/]*$/, "") ?? "geonb_runs/runs";
    const folder = served(this.chats.folder, place);
    if (folder === null) {
      throw new Error(`The runs are in ${place}, which JupyterLab does not serve.`);
    }
    const listed = await entries(this.contents, folder);
    return listed.filter(({ type }) => type === "directory").slice(0, MOST_RUNS);
  }

  protected async read({ path, name, last_modified: time }: Contents.IModel): Promise<Run> {
    const bare = { path, title: name, source: null, time, report: null };
    try {
      const record = await ifPresent(readJson(this.contents, PathExt.join(path, "record.json")));
      if (record === null) {
        return { ...bare, state: "unfinished", summary: "It is running, or was cut off." };
      }
      const result = readResult(record);
      const { title, source, summary } = result;
      const report = "report.html" in result.files ? PathExt.join(path, "report.html") : null;
      return { ...bare, title, source, summary, report, state: verdict(result) };
    } catch {
      return { ...bare, state: "unreadable", summary: `${path}/record.json cannot be read.` };
    }
  }
}
