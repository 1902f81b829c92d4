import { batch } from '@preact/signals';
import { all, api, inBackground, isNotFound, isTransient } from '../api/client';
import { live } from '../api/gateway';
import type { Channel, Message, Principal, Run, ServerEvent, Thread } from '../api/types';
import { navigate, openChannelId, openThreadId, threadPath } from '../router';
import { accessChanges } from './access';
import {
  agents,
  channels,
  directoryJournal,
  loadAgents,
  loadThread,
  me,
  meetPeople,
  people,
  putThread,
  spaces,
  tags,
  threads,
} from './directory';
import { fileChanged } from './files';
import { noticeChanges } from './notices';
import { notifyOfMessage, notifyOfRun } from './notifications';
import { forgetWithMessage, isActive, loadActiveRuns, putRun, runs } from './runs';
import { loadSnapshot, snapshotCovers } from './snapshot';
import { drafts, messages, outbox, timelines, unread } from './stores';
import { startTyping, stopTyping } from './typing';
import { wide } from './view';

/** Brings the state up to one event. It throws if something that the event points to cannot be fetched for now. */
export async function applyEvent(event: ServerEvent): Promise<void> {
  try {
    await dispatch(event);
  } catch (error) {
    if (isTransient(error)) throw error;
    // Any other failure would come again with the same event, and hold up all later ones.
    // What has become unreadable since is removed by one of those.
    if (!isNotFound(error)) reportError(error);
  }
}

async function dispatch(event: ServerEvent): Promise<void> {
  const { type, payload } = event;
  if ('draft' in payload) {
    if (event.truncated) (await all((query) => api.GET('/me/drafts', { params: { query } }))).forEach(drafts.receive);
    else if (type === 'draft.deleted' || !event.redacted) drafts.receive(payload.draft);
  } else if (type === 'access.changed' || (event.truncated && !('message' in payload))) {
    if (!snapshotCovers(event.seq)) await loadSnapshot();
  } else if ('notice_id' in payload) {
    noticeChanges.value++;
  } else if ('message' in payload) {
    const message = event.truncated ? await messages.fetch(payload.message.id) : payload.message;
    await (type === 'message.created' ? messageCreated(message) : messageChanged(message));
  } else if ('thread' in payload) {
    if (type === 'thread.moved') await threadMoved(payload.thread.id);
    else threadChanged(payload.thread, type === 'thread.created');
  } else if (type === 'thread.moved_out' && 'thread_id' in payload) {
    await threadMoved(payload.thread_id);
  } else if ('run' in payload) {
    if (type === 'run.updated') putRun(payload.run);
    else runChanged(payload.run);
  } else if ('reactions' in payload) {
    messages.journal.change(() => messages.applyReaction(payload, type === 'reaction.added'));
  } else if ('pinned' in payload) {
    messages.journal.change(() =>
      messages.update(payload.message_id, (message) => ({ ...message, pinned: payload.pinned })),
    );
  } else if ('file' in payload) {
    fileChanged(payload.file);
  } else if ('read_state' in payload) {
    await unread.receive(payload.read_state);
  } else if ('tag' in payload) {
    directoryJournal.change(() => tags.set(payload.tag.id, type === 'channel.tag_deleted' ? undefined : payload.tag));
  } else if ('user' in payload && 'thread_id' in payload) {
    startTyping(payload);
  } else {
    directoryChanged(payload);
  }
}

function directoryChanged(payload: ServerEvent['payload']): void {
  if ('channel' in payload) channelChanged(payload.channel);
  else if ('space' in payload) spaces.put(payload.space);
  else if ('agent' in payload) directoryJournal.change(() => agents.put(payload.agent));
  else if ('user' in payload && 'version' in payload.user) personChanged(payload.user);
  else return;
  accessChanges.value++;
}

function channelChanged(channel: Channel): void {
  channels.put(channel);
  meetPeople(channel.member_ids ?? []);
}

const personChanged = (person: Principal) => directoryJournal.change(() => people.put(person));

/** The last message that was written in this tab. Its timeline may not be loaded yet, and so not hold it. */
let lastWritten: Message | undefined;

async function messageCreated(message: Message): Promise<void> {
  const { thread_id, thread_seq, author } = message;
  if (author.kind === 'user') meetPeople([author.id]);
  if (author.id === me().id && message.client_msg_id === outbox.lastSent.value) lastWritten = message;
  batch(() => {
    messages.journal.change(() => timelines.held(thread_id)?.append(message));
    if (author.id === me().id) outbox.discard(message.client_msg_id);
    stopTyping(author.id);
    const thread = threads.peek(thread_id);
    if (thread) putThread({ ...thread, last_seq: thread_seq, last_message_at: message.created_at });
  });
  const state = await unread.countMessage(message);
  const isNews = live.value;
  inBackground(unread.learnOwnership(state).then(() => isNews && notifyOfMessage(message, state)));
}

async function messageChanged(message: Message): Promise<void> {
  messages.journal.change(() => messages.peek(message.id) && messages.put(message));
  if (message.deleted_at) forgetWithMessage(message.id);
  const state = unread.states.peek(message.thread_id);
  const mayChangeCounts =
    message.deleted_at ?? (message.edited_at && (unread.mentionsMe(message) || state?.mention_count));
  if (state && message.thread_seq > state.last_read_seq && mayChangeCounts) await unread.load(message.thread_id);
}

function threadChanged(thread: Thread, created: boolean): void {
  putThread(thread);
  const { id: thread_id, channel_id } = thread;
  if (created && !unread.states.peek(thread_id)) {
    unread.states.set(thread_id, {
      thread_id,
      channel_id,
      last_read_seq: 0,
      last_seq: 0,
      unread_count: 0,
      mention_count: 0,
    });
  }
}

/** Forgets a thread, whose messages and runs name the old channel, and fetches it again if it is still readable. */
async function threadMoved(threadId: string): Promise<void> {
  batch(() => {
    timelines.drop(threadId);
    threads.set(threadId, undefined);
    unread.states.set(threadId, undefined);
    runs.deleteWhere((run) => run.thread_id === threadId);
    if (openThreadId.value === threadId) timelines.resets.value++;
  });
  await Promise.all([loadThread(threadId), unread.load(threadId), loadActiveRuns()]);
}

function runChanged(run: Run): void {
  const before = runs.peek(run.id);
  runs.put(run);
  if (!agents.peek(run.agent_id)) inBackground(loadAgents());
  if (!live.value) return;
  if (!isActive(run) || !run.cancel_requested_at) notifyOfRun(run);

  // Whoever has just asked an agent wants to watch it, if there is room beside the channel.
  const justAsked = !before && lastWritten?.id === run.triggering_message_id && lastWritten.thread_id !== run.thread_id;
  if (justAsked && wide.value && openChannelId.value === run.channel_id && !openThreadId.value) {
    navigate(threadPath({ id: run.thread_id, channel_id: run.channel_id }));
  }
}
