import { expect, test, vi } from 'vitest';
import type { Channel, Message, Snapshot, Thread } from '../../src/api/types';
import { withoutExpired } from '../../src/state/offlineExpiry';
import type { OfflineView } from '../../src/state/offlineView';
import { messageAt } from './support';

const on = (day: number) => ({ created_at: new Date(Date.UTC(2030, 0, day)).toISOString() });

/** A view on 20 January of one conversation, in a space that keeps messages for 10 days. */
function viewOf(items: Message[], channel: Partial<Channel> = {}, related: Message[] = [], threads: object[] = []) {
  vi.setSystemTime(on(20).created_at);
  const snapshot = {
    spaces: [{ id: 's', retention_days: 10 }],
    channels: [{ id: 'c', space_id: 's', ...channel }],
  } as Snapshot;
  const page = { items, related, threads: threads as Thread[], oldest: 1, newest: items.length, people: [] };
  return { snapshot, conversations: [{ threadId: 't', page }] } as unknown as OfflineView;
}

const pageAfter = (view: OfflineView) => withoutExpired(view).conversations[0]?.page;

test('old messages leave the copy, also as a quote and as a title', () => {
  const thread = { channel_id: 'c', title: 'Note 1', title_source: 'derived', parent_message_id: 'm1', ...on(15) };
  const named = { ...thread, title: 'Plans', title_source: 'user' };
  const page = pageAfter(
    viewOf([messageAt(1, on(9)), messageAt(2, on(11))], {}, [messageAt(1, on(9))], [thread, named]),
  );
  expect(page?.items.map(({ id }) => id)).toEqual(['m2']);
  expect(JSON.stringify(page)).not.toContain('Note 1');
  expect(page?.threads[1]?.title).toBe('Plans');
});

test('an old message behind a younger one leaves no gap', () => {
  const page = pageAfter(viewOf([messageAt(1, on(15)), messageAt(2, on(1)), messageAt(3, on(16))]));
  expect(page?.items.map(({ id }) => id)).toEqual(['m3']);
});

test('a conversation of which nothing is left is not kept', () => {
  expect(pageAfter(viewOf([messageAt(1, on(1))]))).toBeUndefined();
});

test.each([0, 30])('a channel’s own period of %i days goes before that of its space', (retention_days) => {
  const view = viewOf([messageAt(1, on(1))], { retention_days });
  expect(withoutExpired(view)).toBe(view);
});
