/** A figure's image, which is looked for only when it comes into view. */

import React, { useEffect, useRef, useState } from "react";

import { Chat } from "../chat/chat";
import { Figure, imageAddress } from "../figures";
import { useWorkbench } from "./context";

interface Props {
  chat: Chat;
  figure: Figure;
}

const watchers = new WeakMap<Element, () => void>();
const observer = new IntersectionObserver((sightings) => {
  for (const { target } of sightings.filter((sighting) => sighting.isIntersecting)) {
    observer.unobserve(target);
    watchers.get(target)?.();
  }
});

/** Call `seen` once, when the element comes into view. Returns what calls that off. */
function whenSeen(element: Element | null, seen: () => void): () => void {
  if (!element) {
    return () => undefined;
  }
  watchers.set(element, seen);
  observer.observe(element);
  return () => observer.unobserve(element);
}

export function Picture({ chat, figure, size }: Props & { size: "thumbnail" | "figure" }) {
  const { contents } = useWorkbench();
  const frame = useRef<HTMLSpanElement>(null);
  const [address, setAddress] = useState<string | null>();
  useEffect(() => {
    let wanted = true;
    const stopWatching = whenSeen(frame.current, () => {
      void imageAddress(figure, size, chat.folder, contents).then((found) => {
        setAddress((before) => (wanted ? found : before));
      });
    });
    return () => {
      wanted = false;
      stopWatching();
    };
  }, [chat, contents, figure, size]);
  return (
    <span className="geonb-Picture" ref={frame}>
      {address && (
        <img
          src={address}
          alt={size === "figure" ? figure.title : ""}
          decoding="async"
          onError={() => setAddress(null)}
        />
      )}
      {address === null && "Not stored. Run its cell again."}
    </span>
  );
}

export function Thumbnail({ chat, figure, tabIndex }: Props & { tabIndex?: number }) {
  const { showFigure } = useWorkbench();
  return (
    <button
      type="button"
      className="geonb-Thumbnail"
      title={figure.title}
      aria-label={`View ${figure.title}`}
      tabIndex={tabIndex}
      onClick={() => showFigure(chat, figure)}
    >
      <Picture chat={chat} figure={figure} size="thumbnail" />
      <span className="geonb-Thumbnail-title">{figure.title}</span>
    </button>
  );
}
