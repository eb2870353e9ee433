/** The Figures tab: every figure of the chat, the latest reply first. */

import React, { memo, useMemo } from "react";

import { Chat } from "../chat/chat";
import { Exchange } from "../chat/exchange";
import { figuresOf } from "../figures";
import { runText } from "../words";
import { useChanges, useWorkbench } from "./context";
import { Thumbnail } from "./picture";

export function Gallery() {
  const { chats } = useWorkbench();
  useChanges(chats.changed);
  const chat = chats.current;
  const groups = chat?.exchanges.filter((each) =>
    each.replies.some((r) => r.result.figures.length),
  );
  if (!chat || !groups?.length) {
    return <p className="geonb-Empty">The figures of this chat gather here.</p>;
  }
  return (
    <div className="geonb-Gallery" role="toolbar" aria-label="Figures" onKeyDown={moveFocus}>
      {groups.toReversed().map((exchange, i) => (
        <Group key={exchange.id} chat={chat} exchange={exchange} first={i === 0} />
      ))}
    </div>
  );
}

const Group = memo(function Group(props: { chat: Chat; exchange: Exchange; first: boolean }) {
  const { chat, exchange, first } = props;
  const figures = useMemo(() => figuresOf(exchange), [exchange]);
  const result = figures[0]?.reply.result;
  return (
    <section className="geonb-Group">
      <h3 title={exchange.request.text}>
        {result?.title} <span className="geonb-Muted">{result?.source}</span>
        <div className="geonb-Muted">{(result && runText(result)) || exchange.request.text}</div>
      </h3>
      <div className="geonb-Grid">
        {figures.map((figure, i) => (
          <Thumbnail key={figure.key} chat={chat} figure={figure} tabIndex={first && !i ? 0 : -1} />
        ))}
      </div>
    </section>
  );
});

/** The gallery is one stop for Tab, however many figures it holds. Arrows move within it. */
function moveFocus(event: React.KeyboardEvent<HTMLElement>): void {
  const all = [...event.currentTarget.querySelectorAll("button")];
  const at = all.findIndex((button) => button === event.target);
  const targets = new Map([
    ["ArrowRight", at + 1],
    ["ArrowDown", at + 1],
    ["ArrowLeft", at - 1],
    ["ArrowUp", at - 1],
    ["Home", 0],
    ["End", all.length - 1],
  ]);
  const target = all[targets.get(event.key) ?? -1];
  if (target) {
    event.preventDefault();
    target.focus();
  }
}
