import { signal } from '@preact/signals';
import createClient from 'openapi-fetch';
import { afterEach, beforeEach, vi } from 'vitest';
import type { Message, paths } from '../../src/api/types';

// The real setImmediate stays, so that `settle` can wait for the streams behind requests and answers.
beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] }));
afterEach(() => void vi.useRealTimers());

/** Lets everything happen that needs no time to pass. */
export const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Moves the clock. */
export async function pass(ms: number): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms);
  await settle();
}

/** How long the stores under test wait before they try again. */
export const backOffMs = 1000;

/** A request that a store has made, and that waits until the test answers it. */
export interface Call {
  /** The method and the path, such as `PUT /threads/t/draft`. */
  line: string;
  query: Record<string, string>;
  body: unknown;
  keepalive: boolean;
  answer: (body?: unknown, status?: number) => Promise<unknown>;
  /** Ends it without an answer, as a lost connection does. */
  drop: () => Promise<unknown>;
}

/** The dependencies with which a store reaches the server, and the requests that it has made. */
export function fakeServer() {
  const calls: Call[] = [];
  async function fetch(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const text = await request.text();
    return new Promise((resolve, reject) => {
      calls.push({
        line: `${request.method} ${pathname}`,
        query: Object.fromEntries(searchParams),
        body: text ? JSON.parse(text) : undefined,
        keepalive: request.keepalive,
        answer(body, status = body ? 200 : 204) {
          resolve(new Response(body ? JSON.stringify(body) : null, { status }));
          return settle();
        },
        drop() {
          reject(new TypeError('Failed to fetch'));
          return settle();
        },
      });
    });
  }
  return {
    api: createClient<paths>({ baseUrl: 'http://example.com', fetch }),
    backOff: () => new Promise<void>((resolve) => setTimeout(resolve, backOffMs)),
    signedOut: signal(false),
    myId: () => 'alex',
    /** The requests that the test has not taken yet. */
    async waiting(): Promise<string[]> {
      await settle();
      return calls.map(({ line }) => line);
    },
    /** Takes the oldest request, which has to be this one. */
    async take(line: string): Promise<Call> {
      await settle();
      const call = calls.shift();
      if (call?.line !== line) throw new Error(`Expected ${line}, and found ${call?.line ?? 'no request'}.`);
      return call;
    },
  };
}

/** A message of Sam in the thread `t`, unless `more` says otherwise. */
export function messageAt(thread_seq: number, more: Partial<Message> = {}): Message {
  return {
    id: `m${thread_seq}`,
    thread_id: 't',
    channel_id: 'c',
    thread_seq,
    author: { id: 'sam', kind: 'user', handle: 'sam', display_name: 'Sam' },
    client_msg_id: `client${thread_seq}`,
    origin: 'human',
    kind: 'text',
    content_md: `Note ${thread_seq}`,
    content_format: 1,
    silent: false,
    attachments: [],
    mention_ids: [],
    reactions: [],
    pinned: false,
    components: [],
    version: 1,
    created_at: '2030-01-01T00:00:00Z',
    ...more,
  };
}

/** Makes a message one of Alex, who is signed in. */
export const byAlex = { author: { id: 'alex', kind: 'user', handle: 'alex', display_name: 'Alex' } } as const;

/** The answer that lists the messages from `first` to `last` of a thread that ends at `end`. */
export const pageOf = (first: number, last: number, end = last) => ({
  items: Array.from({ length: last - first + 1 }, (_, i) => messageAt(first + i)),
  has_more_before: first > 1,
  has_more_after: last < end,
});
