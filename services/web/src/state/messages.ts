import { api, call } from '../api/client';
import type { Message, ReactionPayload } from '../api/types';
import { myId } from './directory';
import { Journal } from './journal';
import { Table } from './table';

/** The messages that are on screen or were lately. Events keep them current. */
export const messages = new Table<Message>();

export const messageJournal = new Journal();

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

export const getMessage = (message_id: string) =>
  call(api.GET('/messages/{message_id}', { params: { path: { message_id } } }));

export const loadMessage = async (id: string) =>
  messages.peek(id) ?? messageJournal.fetch(() => getMessage(id), putMessage);
