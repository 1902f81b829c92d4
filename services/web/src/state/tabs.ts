// The tabs of one browser ask each other whether they are still there. Web Locks would tell as well, but browsers
// offer them only on https and localhost.
import { v7 } from 'uuid';

/** This page, and its line to the other pages of the browser. */
export interface Tabs {
  id: string;
  /** Whether the page with this id answers. One that is closed, has crashed or is frozen does not. */
  answers: (id: string) => Promise<boolean>;
}

const answerTimeoutMs = 1000;

/** Starts to answer the other tabs. */
export function joinTabs(): Tabs {
  const id = v7();
  const channel = new BroadcastChannel('tabs');
  channel.onmessage = ({ data }) => {
    if (data === `ping ${id}`) channel.postMessage(`pong ${id}`);
  };

  async function answers(other: string): Promise<boolean> {
    const listener = new AbortController();
    const answered = await new Promise<boolean>((resolve) => {
      const hear = ({ data }: MessageEvent) => data === `pong ${other}` && resolve(true);
      channel.addEventListener('message', hear, { signal: listener.signal });
      channel.postMessage(`ping ${other}`);
      setTimeout(resolve, answerTimeoutMs, false);
    });
    listener.abort();
    return answered;
  }

  return { id, answers };
}
