// A browser without a connection hears of no removal, so it applies the channels' retention to its copy by itself.
import type { Message, Thread } from '../api/types';
import type { ConversationPage, OfflineView } from './offlineView';
import { daysKept } from './retention';

const dayMs = 86_400_000;

/** Returns a view without what is older than its channel keeps, and the same object if there is no such thing. */
export function withoutExpired(view: OfflineView): OfflineView {
  const { channels, spaces } = view.snapshot;
  const daysIn = (channelId: string) =>
    daysKept(
      channels.find(({ id }) => id === channelId),
      spaces,
    );
  const isOld = ({ channel_id, created_at }: Message | Thread) =>
    Date.parse(created_at) < Date.now() - (daysIn(channel_id) || Infinity) * dayMs;

  function prune(page: ConversationPage): ConversationPage | undefined {
    // A page has no gaps, so an imported message that is old takes the younger ones before it along.
    const items = page.items.slice(page.items.findLastIndex(isOld) + 1);
    const related = page.related.filter((message) => !isOld(message));
    const isKept = (id: string) => [...items, ...related].some((message) => message.id === id);
    // A derived title repeats the message above its thread, or else the first in it.
    const repeatsOld = (thread: Thread) =>
      !!thread.title &&
      thread.title_source === 'derived' &&
      (thread.parent_message_id ? !!daysIn(thread.channel_id) && !isKept(thread.parent_message_id) : isOld(thread));
    if (items.length === page.items.length && related.length === page.related.length && !page.threads.some(repeatsOld))
      return page;
    if (!items.length) return undefined;
    const threads = page.threads.map((thread) => (repeatsOld(thread) ? { ...thread, title: '' } : thread));
    return { ...page, items, related, threads };
  }

  const conversations = view.conversations.map(({ threadId, page }) => ({ threadId, page: page && prune(page) }));
  return conversations.some(({ page }, i) => page !== view.conversations[i]?.page) ? { ...view, conversations } : view;
}
