import { batch, computed, signal } from '@preact/signals';
import { call, inBackground, type Api } from '../api/client';
import type { InboxItem, InboxPage, Message, PushKind } from '../api/types';
import { Journal } from './journal';

/** Changes that come within this time share a request. */
export const refreshAfterMs = 250;

export const isCard = ({ kind }: { kind: PushKind }) => kind === 'approval' || kind === 'question';

/** Makes the store of the inbox. The server decides what is in it, so a change that may concern it loads it again. */
export function createInbox({ api }: { api: Api }) {
  /** What the open screen asks for. While it is closed, nothing is loaded. */
  let view: { onlyUnread: boolean; pages: number } | undefined;
  /** All pages that the screen has asked for, as one. */
  const latest = signal<InboxPage>();
  /** The rows that must stay in their places, because the person is about to choose one. */
  const held = signal<InboxItem[]>();
  const journal = new Journal();
  /** Loads are numbered, so that a slow one does not replace a later one. */
  let loads = 0;
  let stored = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** A held row that has left the list stays in its place, and no longer asks for attention. */
  const items = computed(() => {
    const listed = latest.value?.items;
    const byId = new Map(listed?.map((item) => [item.id, item]));
    return held.value?.map((item) => byId.get(item.id) ?? { ...item, unread: false }) ?? listed;
  });

  /** How many items wait for the rows to be let go. */
  const heldBack = computed(() => {
    const shown = new Set(items.value?.map(({ id }) => id));
    return latest.value?.items.filter(({ id }) => !shown.has(id)).length ?? 0;
  });

  const fetchPage = (onlyUnread: boolean, cursor?: string) =>
    call(api.GET('/me/inbox', { params: { query: { unread: onlyUnread || undefined, cursor } } }));

  async function fetchPages({ onlyUnread, pages }: NonNullable<typeof view>): Promise<InboxPage> {
    let all = await fetchPage(onlyUnread);
    for (let page = 1; page < pages && all.next_cursor; page++) {
      const next = await fetchPage(onlyUnread, all.next_cursor);
      all = { ...all, items: [...all.items, ...next.items], next_cursor: next.next_cursor };
    }
    return all;
  }

  async function load(): Promise<void> {
    const asked = view;
    if (!asked) return;
    const number = ++loads;
    await journal.fetch(
      () => fetchPages(asked),
      (page) => {
        if (view !== asked || number < stored) return;
        stored = number;
        if (held.peek()) held.value = items.peek();
        latest.value = page;
      },
    );
  }

  /** Begins to show all items, or only the unread ones. */
  function open(onlyUnread: boolean): Promise<void> {
    close();
    view = { onlyUnread, pages: 1 };
    return load();
  }

  function close(): void {
    view = undefined;
    batch(() => (latest.value = held.value = undefined));
  }

  function showMore(): Promise<void> {
    if (view) view.pages++;
    return load();
  }

  /** Tells that the inbox may have changed. */
  function changed(): void {
    if (!view) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      inBackground(load());
    }, refreshAfterMs);
  }

  function update(change: (item: InboxItem) => InboxItem): void {
    const page = latest.peek();
    batch(() => {
      latest.value = page && { ...page, items: page.items.map(change) };
      held.value = held.peek()?.map(change);
    });
  }

  /** Takes an edited or deleted message at once, so that a deleted text does not wait for a request. */
  function messageChanged(message: Message, mentionsMe: boolean): void {
    const carries = (item: InboxItem) => item.message?.id === message.id;
    // The journal repeats this on an answer that is under way, which may list the message for the first time.
    journal.change(() => {
      if (![...(latest.peek()?.items ?? []), ...(held.peek() ?? [])].some(carries)) return;
      update((item) => (carries(item) ? { ...item, message } : item));
      changed();
    });
    if (mentionsMe) changed();
  }

  /** Removes at once the items of what is no longer kept, also from among the rows that stay in their places. */
  function remove(isGone: (item: InboxItem) => boolean): void {
    const others = (list: InboxItem[]) => list.filter((item) => !isGone(item));
    journal.change(() => {
      const [page, rows] = [latest.peek(), held.peek()];
      batch(() => {
        latest.value = page && { ...page, items: others(page.items) };
        held.value = rows && others(rows);
      });
    });
  }

  /** Marks an item as read, or all that were there when the list was loaded. */
  async function markRead(item?: InboxItem): Promise<void> {
    const body = { item_ids: item && [item.id], up_to_seq: latest.peek()?.head_seq };
    await call(api.POST('/me/inbox/read', { body }));
    await load();
  }

  return {
    items,
    heldBack,
    hasMore: computed(() => !!latest.value?.next_cursor),
    /** Keeps the rows in their places, or lets them go. */
    hold: (holds: boolean) => (held.value = holds ? items.peek() : undefined),
    open,
    close,
    showMore,
    changed,
    messageChanged,
    remove,
    markRead,
  };
}
