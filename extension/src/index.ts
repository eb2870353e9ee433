/** The geonb side panel. A message becomes a `%%agent` cell, and the panel reads the cells. */

import { ILayoutRestorer, JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { FileDialog, IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker } from "@jupyterlab/notebook";
import { ISettingRegistry } from "@jupyterlab/settingregistry";

import { Choices } from "./assistant/choices";
import { keepSkippedReplies, returnToWaitingCards, showCell } from "./chat/cells";
import { Chats } from "./chat/chats";
import { addCommands } from "./commands";
import { fromFolder } from "./files";
import { RecentRuns } from "./history/runs";
import { Sessions } from "./history/sessions";
import { CommandIds, PANEL_ID, PLUGIN_ID } from "./ids";
import { insertCellsOnRequest } from "./inserting";
import { Preferences } from "./preferences";
import { Workbench } from "./views/context";
import { GeonbPanel } from "./views/panel";
import { Viewer } from "./views/viewer";

async function activate(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  documents: IDocumentManager,
  browsers: IFileBrowserFactory,
  settings: ISettingRegistry,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
  launcher: ILauncher | null,
): Promise<void> {
  const { contents } = app.serviceManager;
  const stored = await settings.load(PLUGIN_ID);
  const [preferences, choices] = [new Preferences(stored), new Choices(stored)];
  const browsedFolder = () => contents.localPath(browsers.tracker.currentWidget?.model.path ?? "");
  const chats = new Chats(notebooks, documents, browsedFolder, choices);
  const workbench: Workbench = {
    commands: app.commands,
    contents,
    chats,
    preferences,
    choices,
    sessions: new Sessions(chats, documents, preferences),
    runs: new RecentRuns(chats, contents),
    pickFolder: async (title) => {
      const { folder } = chats;
      const options = { manager: documents, title, defaultPath: folder };
      const path = (await FileDialog.getExistingDirectory(options)).value?.[0]?.path;
      return path === undefined ? null : fromFolder(folder, contents.localPath(path));
    },
    showFigure: (chat, figure) => viewer.show(chat, figure),
    showCell: (chat, id) => {
      app.shell.activateById(chat.view().id);
      requestAnimationFrame(() => void showCell(chat.view().content, id));
    },
  };
  const viewer = new Viewer(app.shell, workbench);
  const panel = new GeonbPanel(workbench);

  addCommands({ app, workbench, panel, viewer, documents, browsers });
  returnToWaitingCards();
  keepSkippedReplies();
  insertCellsOnRequest(notebooks);
  app.shell.add(panel, "right", { rank: 50, type: "geonb" });
  restorer?.add(panel, PANEL_ID);
  launcher?.add({
    command: CommandIds.newChat,
    args: { isLauncher: true },
    category: "geonb",
    categoryRank: 10,
  });
  Object.values(CommandIds).forEach((command) => palette?.addItem({ command, category: "geonb" }));
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: PLUGIN_ID,
  description: "Chat, figures and sessions for geonb.",
  autoStart: true,
  requires: [INotebookTracker, IDocumentManager, IFileBrowserFactory, ISettingRegistry],
  optional: [ILayoutRestorer, ICommandPalette, ILauncher],
  activate,
};

export default plugin;
