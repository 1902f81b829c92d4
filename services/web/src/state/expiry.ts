// What a page does when retention has removed messages and threads.
import { batch, signal } from '@preact/signals';
import type { ExpiredPayload } from '../api/types';
import { toast } from '../ui/actions';
import { putThread, threads, threadUnder } from './directory';
import { isEmpty } from './draftContent';
import { attachmentsChanged } from './files';
import { pinsChanged } from './pins';
import { forgetWithMessage, removeRun, runs } from './runs';
import { drafts, edits, inbox, messages, timelines, unread } from './stores';
import { Table } from './table';

/** The threads that this page has seen go. */
export const expiredThreads = new Table<true>();

/** Counts the times that messages have gone, for the lists that may show some. */
export const expiries = signal(0);

/** A long history goes in many events, and those within this time share the requests of the open lists. */
const listsAfterMs = 1000;
const outdatedChannels = new Set<string>();

function refreshListsSoon(channelId: string): void {
  if (!outdatedChannels.size) setTimeout(refreshLists, listsAfterMs);
  outdatedChannels.add(channelId);
}

function refreshLists(): void {
  for (const channelId of outdatedChannels) {
    pinsChanged(channelId);
    attachmentsChanged(channelId);
  }
  outdatedChannels.clear();
  expiries.value++;
}

/** The server has dropped the draft with its thread, so this browser takes it over. */
function rescueDraft(threadId: string): void {
  const draft = drafts.get(threadId);
  if (isEmpty(draft)) return;
  drafts.forget(threadId);
  drafts.restore(threadId, draft);
  toast('A thread in which you had a draft is no longer kept. You find the draft in your inbox.');
}

/** An open edit that has changed nothing is only a copy of the message. */
function leaveMessage(messageId: string): void {
  forgetWithMessage(messageId);
  const edit = edits.get(messageId);
  if (!edit) return;
  if (edit.text === edit.base) edits.discard(messageId);
  else toast('A message that you were editing is no longer kept. You find your text in your inbox.');
}

function removeThread(threadId: string): void {
  rescueDraft(threadId);
  timelines.drop(threadId);
  threadUnder.deleteWhere((id) => id === threadId);
  for (const table of [threads, unread.states]) table.set(threadId, undefined);
  runs.deleteWhere((run) => run.thread_id === threadId);
  expiredThreads.set(threadId, true);
}

/** Drops all that is held of what has gone, and asks again for the counts that it may have changed. */
export async function messagesExpired(expired: ExpiredPayload): Promise<void> {
  const oldest = new Map(expired.threads.map(({ thread_id, first_seq }) => [thread_id, first_seq]));
  for (const threadId of expired.removed_thread_ids) oldest.set(threadId, Infinity);
  const isGone = (threadId: string, seq = Number.MAX_VALUE) => seq < (oldest.get(threadId) ?? 0);

  const hasGone = (messageId = '') => {
    const message = messages.get(messageId);
    return !!message && isGone(message.thread_id, message.thread_seq);
  };

  batch(() => {
    for (const run of runs.values())
      if (hasGone(run.triggering_message_id) || hasGone(run.anchor_message_id)) removeRun(run.id);
    for (const message of messages.values())
      if (isGone(message.thread_id, message.thread_seq)) leaveMessage(message.id);
    expired.removed_thread_ids.forEach(removeThread);
    messages.journal.change(() => {
      for (const { thread_id, first_seq } of expired.threads) {
        timelines.held(thread_id)?.expire(first_seq);
        const thread = threads.peek(thread_id);
        if (thread) putThread({ ...thread, first_seq, last_seq: Math.max(thread.last_seq, first_seq - 1) });
      }
      messages.deleteWhere(({ thread_id, thread_seq }) => isGone(thread_id, thread_seq));
    });
    inbox.remove(({ thread_id, message }) => isGone(thread_id, message?.thread_seq));
  });
  refreshListsSoon(expired.channel_id);
  await Promise.all(expired.threads.map(({ thread_id, first_seq }) => unread.messagesExpired(thread_id, first_seq)));
}
