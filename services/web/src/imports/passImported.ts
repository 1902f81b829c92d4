import { call, type Api } from '../api/client';
import type { Message } from '../api/types';
import { countMax, marksOf } from '../state/readPosition';
import type { Unread } from '../state/unread';

/** The most messages that the server gives at once. */
const limit = 200;

/**
 * Moves the read position of a thread over the imported messages before its first unread one, and returns that
 * message's `thread_seq`. Reading moves it only over what has been loaded, and an import can put any number of
 * messages in the way. So this looks for the unread ones from the end, until it has as many as the server counts.
 */
export async function passImported({ api, unread }: { api: Api; unread: Unread }, thread_id: string): Promise<number> {
  const path = { thread_id };
  const page = async (query: { after_seq: number } | { before_seq: number }) =>
    (await call(api.GET('/threads/{thread_id}/messages', { params: { path, query: { ...query, limit } } }))).items;
  const state = unread.states.peek(thread_id) ?? (await unread.load(thread_id));
  const { last_read_seq, last_seq, unread_count } = state;
  if (!unread_count) return last_seq;
  if (last_seq - last_read_seq <= unread_count) return last_read_seq + 1;

  const newsIn = (items: Message[]) => items.filter((item) => item.thread_seq > last_read_seq && unread.isNews(item));
  let news = newsIn(await page({ after_seq: last_read_seq }));
  let searching = !news.length;
  for (let before_seq = last_seq + 1; searching && before_seq > last_read_seq + limit; before_seq -= limit) {
    const items = await page({ before_seq });
    news = [...newsIn(items), ...news];
    // A count at its limit may stand for more, so then the search goes on until it is among the imported messages.
    const lacksSome = news.length < unread_count || (unread_count >= countMax && items[0]?.origin !== 'import');
    searching = lacksSome && items.length > 0;
  }

  const first = news[0]?.thread_seq ?? last_seq + 1;
  if (first > last_read_seq + 1) {
    const body = { last_read_seq: first - 1, unread_marks: marksOf(state) };
    await unread.receive(await call(api.PUT('/threads/{thread_id}/read-state', { params: { path }, body })));
  }
  return Math.min(first, last_seq);
}
