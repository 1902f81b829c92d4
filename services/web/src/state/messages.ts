import { batch } from '@preact/signals';
import { api, call } from '../api/client';
import type { Message, ReactionPayload, StoredFile } from '../api/types';
import { myId } from './directory';
import { Table } from './table';

/** The messages that are on screen or were lately. Events keep them current. */
export const messages = new Table<Message>();

/** What events and uploads have said about files. */
export const files = new Table<StoredFile>();

/** Keeps a message unless a later version is held. Events lack `my_reactions`, so those are carried over. */
export function putMessage(message: Message): void {
  const held = messages.peek(message.id);
  if (held && held.version > message.version) return;
  messages.set(message.id, { ...message, my_reactions: message.my_reactions ?? held?.my_reactions });
}

export function applyReaction(change: ReactionPayload, added: boolean): void {
  messages.update(change.message_id, (message) => {
    let mine = message.my_reactions ?? [];
    if (change.principal_id === myId.value)
      mine = mine.filter((emoji) => emoji !== change.emoji).concat(added ? [change.emoji] : []);
    return { ...message, reactions: change.reactions, my_reactions: mine };
  });
}

const journals = new Set<(() => void)[]>();

/** Applies an event's change now, and again after each answer that is on its way and may be older than it. */
export function changeMessages(change: () => void): void {
  change();
  for (const journal of journals) journal.push(change);
}

/** Fetches messages and stores them without losing what events said meanwhile. */
export async function fetchMessages<T>(fetch: () => Promise<T>, store: (answer: T) => void): Promise<T> {
  const journal: (() => void)[] = [];
  journals.add(journal);
  const answer = await fetch().finally(() => journals.delete(journal));
  batch(() => {
    store(answer);
    for (const change of journal) change();
  });
  return answer;
}

export const getMessage = (message_id: string) =>
  call(api.GET('/messages/{message_id}', { params: { path: { message_id } } }));

export const loadMessage = async (id: string) => messages.peek(id) ?? fetchMessages(() => getMessage(id), putMessage);

const isPending = (file: StoredFile) => file.upload_state === 'pending';

export const isServable = (file: StoredFile) =>
  file.upload_state === 'complete' && ['clean', 'skipped'].includes(file.scan_status);

/** Keeps a file's state. A late answer cannot turn a checked file back into a waiting one. */
export function putFile(file: StoredFile): void {
  const held = files.peek(file.id);
  if (!held || isPending(held) || !isPending(file)) files.set(file.id, file);
}

/** The later of a file as a message holds it and as events have told of it. */
export function currentFile(file: StoredFile): StoredFile {
  const told = files.get(file.id);
  return !told || (isPending(told) && !isPending(file)) ? file : told;
}
