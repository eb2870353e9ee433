/** Small pieces that the views share. */

import {
  Button,
  checkIcon,
  circleEmptyIcon,
  closeIcon,
  errorIcon,
  infoIcon,
  LabIcon,
  pauseIcon,
  stopIcon,
} from "@jupyterlab/ui-components";
import React, { useState } from "react";

import { warningIcon } from "../icons";
import { label } from "../words";

const LOOKS = new Map<string, [LabIcon, string]>([
  ["success", [checkIcon, "good"]],
  ["needs_review", [warningIcon, "warn"]],
  ["failed", [errorIcon, "bad"]],
  ["unreadable", [errorIcon, "bad"]],
  ["waiting", [pauseIcon, "active"]],
  ["question", [infoIcon, "active"]],
  ["preview", [infoIcon, "quiet"]],
  ["stopped", [stopIcon, "quiet"]],
  ["cut_off", [stopIcon, "quiet"]],
  ["cancelled", [closeIcon, "quiet"]],
]);

export function toneOf(state: string): string {
  return state === "running" ? "active" : (LOOKS.get(state)?.[1] ?? "quiet");
}

/** `silent` is for an icon whose state is also written beside it. */
export function StateIcon({ state, silent }: { state: string; silent?: boolean }) {
  const icon = LOOKS.get(state)?.[0] ?? circleEmptyIcon;
  return (
    <span
      className="geonb-StateIcon"
      data-tone={toneOf(state)}
      role="img"
      aria-label={label(state)}
      aria-hidden={silent}
      title={label(state)}
    >
      {state === "running" ? <span className="geonb-Spinner" /> : <icon.react tag={null} />}
    </span>
  );
}

type ButtonProps = React.ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon, title, ...others }: ButtonProps & { icon: LabIcon }) {
  return (
    <Button
      minimal
      type="button"
      className="geonb-IconButton"
      title={title}
      aria-label={title}
      {...others}
    >
      <icon.react tag={null} />
    </Button>
  );
}

export function TextButton({ primary, ...others }: ButtonProps & { primary?: boolean }) {
  const className = `geonb-TextButton jp-mod-styled ${primary ? "jp-mod-accept" : ""}`;
  return <Button type="button" className={className} {...others} />;
}

/** A disclosure whose content is built only once it has been opened. */
export function Fold(props: { summary: React.ReactNode; children: React.ReactNode }) {
  const [opened, setOpened] = useState(false);
  return (
    <details className="geonb-Fold" onToggle={() => setOpened(true)}>
      <summary>{props.summary}</summary>
      {opened && props.children}
    </details>
  );
}

export function Problem({ children }: { children: React.ReactNode }) {
  return (
    <p className="geonb-Problem" role="alert">
      {children}
    </p>
  );
}

/** Labelled texts, as pairs. */
export function Facts({ facts }: { facts: string[][] }) {
  return (
    <dl className="geonb-Facts">
      {facts
        .filter(([, text]) => text)
        .map(([name, text], i) => (
          <div key={i}>
            <dt>{name}</dt>
            <dd>
              <Lines text={text ?? ""} />
            </dd>
          </div>
        ))}
    </dl>
  );
}

export function Lines({ text, most = 3 }: { text: string; most?: number }) {
  const lines = text.split("\n").map((line, i) => <div key={i}>{line}</div>);
  const shown = lines.length > most + 1 ? most : lines.length;
  return (
    <>
      {lines.slice(0, shown)}
      {shown < lines.length && (
        <Fold summary={`${lines.length - shown} more`}>{lines.slice(shown)}</Fold>
      )}
    </>
  );
}
