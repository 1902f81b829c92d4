import { signal } from '@preact/signals';
import { all, api, backOff, call, signedOut } from '../api/client';
import type { Agent, Channel, Principal, PrincipalRef, Space, Tag, Thread } from '../api/types';
import { Journal } from './journal';
import { createPeople } from './people';
import { daysKept } from './retention';
import { Table, VersionedTable } from './table';

export const spaces = new VersionedTable<Space>();
export const channels = new VersionedTable<Channel>();
export const threads = new VersionedTable<Thread>();
export const people = createPeople({ api, backOff, signedOut });
export const agents = new VersionedTable<Agent>();
export const tags = new Table<Tag>();

/** For what versions cannot put in order: a tag has none, and a list may lack an agent that is newer than it. */
export const directoryJournal = new Journal();

/** The id of the thread under a message, by the id of the message. */
export const threadUnder = new Table<string>();

/** Counts, by channel, the events that have brought threads without naming them. */
export const threadListChanges = new Table<number>();

export const myId = signal<string>();

/** The signed-in person. Only for code that runs after the snapshot has loaded. */
export function me(): Principal {
  const person = people.get(myId.value);
  if (!person) throw new Error('Nobody is signed in.');
  return person;
}

/** The agent or the person with an id. A person who is not held is fetched, and the reader then runs again. */
export const principal = (id: string | undefined) => agents.get(id) ?? people.find(id);

/** The newest that is held of someone. Events may have overtaken a reference. */
export const latest = (who: PrincipalRef): PrincipalRef => people.get(who.id) ?? agents.get(who.id) ?? who;

/** Whether someone is a guest now. A reference may be older than that. */
export const isGuest = (who: PrincipalRef) => !!latest(who).guest;

/** Whether someone is disabled now. */
export const isDisabled = (who: PrincipalRef) => !!latest(who).disabled;

/** Whether someone needs the mark of a disabled account. The name of an erased person says it already. */
export const showsDisabled = (who: PrincipalRef) => isDisabled(who) && !latest(who).erased;

/** What plain text has to say of someone, where a guest or a disabled account cannot be marked with a label. */
export const marksOf = (who: PrincipalRef) => [
  ...(isGuest(who) ? ['guest'] : []),
  ...(showsDisabled(who) ? ['disabled'] : []),
];

/** A name for plain text. */
export const displayName = (who: PrincipalRef) =>
  marksOf(who).length ? `${who.display_name} (${marksOf(who).join(', ')})` : who.display_name;

export function nameOf(id: string | undefined): string {
  const who = principal(id);
  return who ? displayName(who) : 'Someone';
}

export const byName = (a: { display_name: string }, b: { display_name: string }) =>
  a.display_name.localeCompare(b.display_name);

/** The members of a direct conversation other than oneself, or oneself if there is nobody else. */
export function partners(channel: Channel): string[] {
  const others = channel.member_ids?.filter((id) => id !== myId.value) ?? [];
  return others.length ? others : [me().id];
}

export const channelName = (channel: Channel) =>
  channel.kind === 'dm' ? partners(channel).map(nameOf).join(', ') : channel.name;

/** Names a channel in running text. */
export function placeName(channelId: string): string {
  const channel = channels.get(channelId);
  if (!channel) return 'another channel';
  return channel.kind === 'dm' ? channelName(channel) : `#${channel.name}`;
}

/** For how many days a channel keeps its messages, or 0 if it does for good. */
export const retentionOf = (channel: Channel | undefined) => daysKept(channel, spaces.values());

export const isMainThread = (at: { channel_id: string; thread_id: string }) =>
  channels.get(at.channel_id)?.main_thread_id === at.thread_id;

/** Keeps a thread. Its version does not count messages, so its first and newest message are merged by themselves. */
export function putThread(thread: Thread): void {
  const held = threads.peek(thread.id) ?? thread;
  const { last_seq, last_message_at } = held.last_seq > thread.last_seq ? held : thread;
  const first_seq = Math.max(held.first_seq ?? 1, thread.first_seq ?? 1);
  threads.set(thread.id, { ...(held.version > thread.version ? held : thread), first_seq, last_seq, last_message_at });
  if (thread.parent_message_id) threadUnder.set(thread.parent_message_id, thread.id);
}

export async function loadThread(thread_id: string): Promise<Thread> {
  const thread =
    threads.peek(thread_id) ?? (await call(api.GET('/threads/{thread_id}', { params: { path: { thread_id } } })));
  putThread(thread);
  return thread;
}

export async function loadAgents(): Promise<void> {
  await directoryJournal.fetch(
    () => all((query) => api.GET('/agents', { params: { query } })),
    (loaded) => agents.replaceAll(loaded),
  );
}

export async function loadTags(channel_id: string): Promise<void> {
  await directoryJournal.fetch(
    () => all((query) => api.GET('/channels/{channel_id}/tags', { params: { path: { channel_id }, query } })),
    (loaded) => loaded.forEach((tag) => tags.set(tag.id, tag)),
  );
}

export const tagsOf = (channelId: string) => tags.values().filter((tag) => tag.channel_id === channelId);
