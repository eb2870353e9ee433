/** Saved sessions and recent runs. */

import { Dialog, InputDialog, Notification, showDialog } from "@jupyterlab/apputils";
import { Time } from "@jupyterlab/coreutils";
import { deleteIcon, editIcon, notebookIcon } from "@jupyterlab/ui-components";
import React from "react";

import { served } from "../files";
import { Listing } from "../history/listing";
import { Run } from "../history/runs";
import { SavedSession } from "../history/sessions";
import { CommandIds } from "../ids";
import { count, dataText } from "../words";
import { act, useChanges, useWorkbench } from "./context";
import { IconButton, Problem, StateIcon } from "./parts";

export function SessionList() {
  const { sessions } = useWorkbench();
  return (
    <Listed
      listing={sessions}
      label="Saved sessions"
      empty="The save button above keeps a snapshot of the chat."
    >
      {(session) => <SessionItem session={session} />}
    </Listed>
  );
}

export function RunList() {
  const { runs } = useWorkbench();
  return (
    <Listed listing={runs} label="Recent runs" empty="Nothing has been run in this folder.">
      {(run) => <RunItem run={run} />}
    </Listed>
  );
}

function Listed<Item extends { path: string }>(props: {
  listing: Listing<Item>;
  label: string;
  empty: string;
  children: (item: Item) => React.ReactNode;
}) {
  useChanges(props.listing.changed);
  const { items, problem } = props.listing;
  if (problem) {
    return <Problem>{problem}</Problem>;
  }
  if (!items?.length) {
    return <p className="geonb-Empty">{items ? props.empty : "Reading…"}</p>;
  }
  return (
    <ul className="geonb-List" aria-label={props.label}>
      {items.map((item) => (
        <li key={item.path}>{props.children(item)}</li>
      ))}
    </ul>
  );
}

function When({ time }: { time: string }) {
  return (
    !Number.isNaN(Date.parse(time)) && (
      <time dateTime={time} title={Time.format(time)}>
        {new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
      </time>
    )
  );
}

function SessionItem({ session }: { session: SavedSession }) {
  const { sessions, commands } = useWorkbench();
  const { name, outline, damage } = session;
  const reopen = async () => {
    const { restoredAs } = await sessions.reopen(session);
    await commands.execute(CommandIds.open);
    if (restoredAs) {
      Notification.info(`Its notebook had changed or gone. It is restored as ${restoredAs}.`, {
        autoClose: 10_000,
      });
    }
  };
  // Its row is about to go, and would take the keyboard's place with it.
  const keepFocus = () => commands.execute(CommandIds.showSessions);
  const rename = async () => {
    const { value } = await InputDialog.getText({
      title: "Rename the session",
      label: "Name",
      text: name,
      okLabel: "Rename",
    });
    await (value === null ? undefined : sessions.rename(session, value).then(keepFocus));
  };
  const remove = async () => {
    const { button } = await showDialog({
      title: "Delete the session?",
      body: `${name} will be deleted. Its notebook, runs and approvals stay.`,
      buttons: [Dialog.cancelButton(), Dialog.warnButton({ label: "Delete" })],
      defaultButton: 0,
    });
    await (button.accept ? sessions.delete(session).then(keepFocus) : undefined);
  };
  return (
    <>
      <button
        type="button"
        className="geonb-Item"
        onClick={() => act("The session was not opened", reopen)}
      >
        {outline ? (
          <notebookIcon.react tag="span" className="geonb-StateIcon" />
        ) : (
          <StateIcon state="unreadable" />
        )}
        <span>
          {name}
          <span className="geonb-Muted">
            {outline ? (
              <>
                <When time={outline.saved} />
                <br />
                {[count(outline.messages, "message"), dataText(outline.data)]
                  .filter(Boolean)
                  .join(" · ")}
              </>
            ) : (
              damage
            )}
          </span>
        </span>
      </button>
      <IconButton
        icon={editIcon}
        title={`Rename ${name}`}
        onClick={() => act("The session was not renamed", rename)}
      />
      <IconButton
        icon={deleteIcon}
        title={`Delete ${name}`}
        onClick={() => act("The session was not deleted", remove)}
      />
    </>
  );
}

function RunItem({ run }: { run: Run }) {
  const { chats, commands, showCell } = useWorkbench();
  const open = () => {
    const chat = chats.current;
    const exchange = chat?.exchanges.findLast(
      ({ result }) => result?.run_dir && served(chat.folder, result.run_dir) === run.path,
    );
    if (chat && exchange) {
      showCell(chat, exchange.id);
      return undefined;
    }
    return run.report
      ? commands.execute("docmanager:open", { path: run.report })
      : commands.execute("filebrowser:go-to-path", { path: run.path });
  };
  return (
    <button
      type="button"
      className="geonb-Item"
      title={run.summary}
      onClick={() => act("The run was not opened", open)}
    >
      <StateIcon state={run.state} />
      <span>
        {run.title}
        <span className="geonb-Muted">
          <When time={run.time} />
          {run.source && ` · ${run.source}`}
        </span>
      </span>
    </button>
  );
}
