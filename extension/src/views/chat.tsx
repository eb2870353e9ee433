/** The Chat tab. */

import React, { useLayoutEffect, useRef } from "react";

import { Chat } from "../chat/chat";
import { orphansAmong } from "../chat/exchange";
import { label } from "../words";
import { Composer } from "./composer";
import { useChanges, useWorkbench } from "./context";
import { ExchangeView } from "./exchange";
import { Welcome } from "./prompts";

export function ChatView() {
  const { chats, preferences } = useWorkbench();
  useChanges(chats.changed);
  useChanges(preferences.changed);
  const chat = chats.current;
  return (
    <div className="geonb-Chat">
      {chat?.exchanges.length ? (
        <Conversation key={chat.id} chat={chat} pins={preferences.pins} />
      ) : chat && !chat.context.isReady ? (
        <p className="geonb-Welcome geonb-Muted">Opening the notebook…</p>
      ) : (
        <Welcome />
      )}
      <Composer />
    </div>
  );
}

function Conversation({ chat, pins }: { chat: Chat; pins: string[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const latest = chat.exchanges.at(-1);
  const orphans = orphansAmong(chat.exchanges);
  // The scroller's column is reversed, so it starts at its end, where scrollTop is 0.
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [latest?.id]);
  // A reply that is taller than the panel is read from its start, unless older ones are being read.
  useLayoutEffect(() => {
    const frame = scroller.current?.getBoundingClientRect();
    const reply = scroller.current?.querySelector("article:last-child")?.getBoundingClientRect();
    if (frame && reply && reply.top < frame.bottom) {
      scroller.current?.scrollBy({ top: reply.top - frame.top });
    }
  }, [latest?.id, latest?.state]);
  return (
    <>
      <div className="geonb-Conversation" ref={scroller}>
        <section aria-label="Conversation">
          {chat.exchanges.map((exchange) => (
            <ExchangeView
              key={exchange.id}
              chat={chat}
              exchange={exchange}
              pinned={pins.includes(exchange.request.text)}
              orphaned={orphans.has(exchange.id)}
            />
          ))}
        </section>
      </div>
      <div className="geonb-Announcement" role="status">
        {latest && `${label(latest.state)}. ${latest.result?.summary ?? ""}`}
      </div>
    </>
  );
}
