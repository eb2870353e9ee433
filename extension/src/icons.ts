/** The few icons that JupyterLab lacks. The class jp-icon3 gives them the theme's colour. */

import { LabIcon } from "@jupyterlab/ui-components";

function icon(name: string, outline: string): LabIcon {
  const path = `<path class="jp-icon3 jp-icon-selectable" fill="#616161" fill-rule="evenodd" d="${outline}"/>`;
  const svgstr = `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">${path}</svg>`;
  return new LabIcon({ name: `geonb:${name}`, svgstr });
}

/** Three folded beds. */
export const geonbIcon = icon(
  "panel",
  "M2 6c4-4 7-3 10-1s6 3 10-1v4c-4 4-7 3-10 1S6 6 2 10z" +
    "M2 12c4-4 7-3 10-1s6 3 10-1v3.5c-4 4-7 3-10 1s-6-3-10 1z" +
    "M2 17.5c4-4 7-3 10-1s6 3 10-1V22H2z",
);
export const pinIcon = icon(
  "pin",
  "M7 2h10v2h-1.5v6l3.5 4v2h-6v6h-2v-6H5v-2l3.5-4V4H7zm3.5 2v6.8L7.7 14h8.6l-2.8-3.2V4z",
);
export const pinnedIcon = icon("pinned", "M7 2h10v2h-1.5v6l3.5 4v2h-6v6h-2v-6H5v-2l3.5-4V4H7z");
export const warningIcon = icon("warning", "M12 2.5 23 21H1zM11 9v6h2V9zm0 7.5v2h2v-2z");
