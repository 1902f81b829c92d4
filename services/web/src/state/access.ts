import { signal } from '@preact/signals';
import { all, api } from '../api/client';
import type { Access, Capability, Channel } from '../api/types';
import { channels, me, myId } from './directory';
import { Table } from './table';

/** Who can read a channel, by its id. It only decides what is offered; the server decides what is allowed. */
export const access = new Table<Access[]>();

/** Counts the events after which someone's rights may differ. */
export const accessChanges = signal(0);

/** By channel, the count of `accessChanges` at which the list that is held was asked for. */
const askedAt = new Map<string, number>();

export async function loadAccess(channel_id: string): Promise<void> {
  const changes = accessChanges.peek();
  const loaded = await all((query) =>
    api.GET('/channels/{channel_id}/access', { params: { path: { channel_id }, query } }),
  );
  if (changes < (askedAt.get(channel_id) ?? 0)) return;
  askedAt.set(channel_id, changes);
  access.set(channel_id, loaded);
}

const ownAccess = (channelId: string) => access.get(channelId)?.find((entry) => entry.principal.id === myId.value);

/** What the signed-in person can do in a channel. Until that is known, writing is offered and the rest is not. */
export function rightsIn(channelId: string) {
  const own = ownAccess(channelId);
  const channel = channels.get(channelId);
  const open = !channel?.read_only && !channel?.archived;
  const has = (capability: Capability) => own?.capabilities.includes(capability) ?? false;
  const write = open && own?.level !== 'read';
  return {
    write,
    /** Whether one can write in the main thread, or open a post in a forum. */
    post: write && (channel?.posting !== 'managers' || (own ? has('manage') : me().owner)),
    upload: open && (!own || has('upload')),
    trigger: own?.level === 'trigger',
    approve: has('approve_actions'),
    manage: has('manage'),
    pin: open && (has('manage') || channel?.kind === 'dm'),
  };
}

/** Whether one can write in a thread of a channel. */
export function writesIn(channelId: string, threadId: string): boolean {
  const { write, post } = rightsIn(channelId);
  return threadId === channels.get(channelId)?.main_thread_id ? post : write;
}

/** Says why one cannot write or post in a channel. */
export function whyNotWritable(channel: Channel): string {
  if (channel.archived) return 'This channel is archived. Someone who manages it can restore it.';
  if (channel.read_only) return 'This channel is read-only. Someone who manages it can open it again.';
  if (rightsIn(channel.id).write)
    return 'Only those who manage this channel post here. You can react, and reply in threads.';
  return 'You can read here but not write. Ask someone who manages this channel.';
}

/** Whether one is known to hold `manage` on a space. The API tells rights only by channel, with the grants behind them. */
export function managesSpace(spaceId: string): boolean {
  const reasons = channels
    .values()
    .flatMap((channel) => (channel.space_id === spaceId && ownAccess(channel.id)?.reasons) || []);
  return (
    me().owner ||
    reasons.some(({ grant }) => grant?.target_kind !== 'channel' && grant?.capabilities.includes('manage'))
  );
}
