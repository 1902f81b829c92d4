// What the offline copy holds: taking it from the stores, and putting it back.
import { batch } from '@preact/signals';
import type { Agent, Instance, Message, Principal, Snapshot, Tag, Thread } from '../api/types';
import { withAccess } from './access';
import { agents, channels, latest, me, people, putThread, spaces, tags, threads, threadUnder } from './directory';
import { currentFile } from './files';
import { instance } from './instance';
import { notificationSettings } from './notifications';
import { allPreferences } from './preferences';
import { recentThreads } from './recent';
import { showSnapshot } from './snapshot';
import { drafts, messages, timelines, unread, unreadItems } from './stores';
import { pageSize } from './timeline';

/** The last messages of a conversation, with all that is shown around them. */
export interface ConversationPage {
  items: Message[];
  /** The server keeps no message before this `thread_seq`. */
  oldest: number;
  /** The `thread_seq` of the newest message, which is not among the items if the reader was further back. */
  newest: number;
  /** The messages that are quoted, and the one above the thread. */
  related: Message[];
  threads: Thread[];
  people: Principal[];
}

/** All that a start without a connection shows. */
export interface OfflineView {
  snapshot: Snapshot;
  agents: Agent[];
  tags: Tag[];
  instance: Instance;
  inboxCount: number;
  conversations: { threadId: string; page?: ConversationPage }[];
}

/** A late answer may have brought back something of a channel that the person has lost. */
const isReadable = (item: { channel_id: string }) => !!channels.get(item.channel_id);

const heldPeople = (ids: string[]) => [...new Set(ids)].flatMap((id) => people.get(id) ?? []);

const heldMessages = (ids: (string | undefined)[]) =>
  ids
    .flatMap((id) => messages.get(id) ?? [])
    .filter(isReadable)
    .map((message) => ({
      ...message,
      // The author may have been erased since the message was loaded.
      author: latest(message.author),
      attachments: message.attachments.map((attachment) => ({ ...attachment, file: currentFile(attachment.file) })),
    }));

function capturePage(threadId: string, maxChars: number): ConversationPage | undefined {
  const timeline = timelines.held(threadId);
  if (!timeline?.window.value) return undefined;
  let room = maxChars;
  const fitting = (newestFirst: Message[]) => newestFirst.filter(({ content_md }) => (room -= content_md.length) >= 0);
  const [oldest, newest] = [timeline.oldest.value, timeline.newest.value];
  const items = fitting(heldMessages(timeline.messageIds().slice(-pageSize)).reverse()).reverse();
  if (newest >= oldest && !items.length) return undefined;
  const quoted = items.map((message) => message.reply_to_message_id);
  const related = fitting(heldMessages([threads.get(threadId)?.parent_message_id, ...quoted]));
  const threadIds = [threadId, ...items.map(({ id }) => threadUnder.get(id))];
  return {
    items,
    oldest,
    newest,
    related,
    threads: threadIds.flatMap((id) => threads.get(id) ?? []).filter(isReadable),
    people: heldPeople([...items, ...related].flatMap(({ author, mention_ids }) => [author.id, ...mention_ids])),
  };
}

/** Returns the state of a snapshot as it is now, and the conversations that were open last. */
export function captureView(snapshot: Snapshot, withMessages: boolean): OfflineView {
  const maxChars = snapshot.limits.offline.conversation_chars;
  return {
    snapshot: {
      ...snapshot,
      me: me(),
      people: heldPeople(channels.values().flatMap((channel) => channel.member_ids ?? [])),
      spaces: spaces.values().map(withAccess),
      channels: channels.values().map(withAccess),
      notification_settings: notificationSettings.value,
      channel_preferences: allPreferences(),
      read_states: unread.states.values().filter(isReadable),
      drafts: drafts.saved.value,
    },
    agents: agents.values(),
    tags: tags.values().filter(isReadable),
    instance: instance.value,
    inboxCount: unreadItems.count.value,
    conversations: recentThreads().map((threadId) => ({
      threadId,
      page: withMessages ? capturePage(threadId, maxChars) : undefined,
    })),
  };
}

/** Fills the empty stores of a page that cannot reach the server. */
export function showView(view: OfflineView): void {
  batch(() => {
    showSnapshot(view.snapshot, true);
    agents.replaceAll(view.agents);
    for (const tag of view.tags) tags.set(tag.id, tag);
    instance.value = view.instance;
    unreadItems.assume(view.inboxCount);
    for (const { threadId, page } of view.conversations) {
      if (!page) continue;
      people.keep(page.people);
      page.threads.forEach(putThread);
      page.related.forEach(messages.put);
      // The page may be from another tab, and older than the read state.
      timelines
        .open(threadId)
        .restore(page.items, page.oldest, Math.max(page.newest, unread.states.peek(threadId)?.last_seq ?? 0));
    }
  });
}
