import { Copy, Trash2 } from 'lucide-preact';
import { isNotFound } from '../api/client';
import { voiceLabel } from '../chat/preview';
import { titleOf } from '../chat/ThreadList';
import { plainText } from '../markdown/render';
import { channelPath, messagePath, threadPath } from '../router';
import { channels, loadThread, placeName, threads } from '../state/directory';
import type { DraftContent } from '../state/draftContent';
import { draftOf } from '../state/outbox';
import { planOf } from '../state/planned';
import { drafts, edits, outbox, recordings } from '../state/stores';
import { copy } from '../ui/actions';
import { IconButton, Row, Rows, Section } from '../ui/controls';
import { confirmThen } from '../ui/Dialog';
import { count } from '../ui/format';
import { useLoad } from '../ui/load';

interface Item {
  id: string;
  threadId: string;
  /** What it is, unless it is a plain draft. */
  state?: string;
  summary: string;
  /** What can be copied, such as when its conversation is gone. */
  text?: string;
  /** Where it is, if that is not the end of its thread. */
  href?: string;
  discard: () => void;
}

function summaryOf({ title, content_md, attachments }: DraftContent): string {
  const words = [title, plainText(content_md)].filter(Boolean).join(': ');
  return words || (attachments.length ? count(attachments.length, 'file') : 'No text yet');
}

const unsentItems = (): Item[] => [
  ...outbox.entries.value.map((entry) => ({
    id: entry.body.client_msg_id,
    threadId: entry.threadId,
    state: outbox.stuck.value.includes(entry) ? 'Not sent' : 'On its way',
    summary: entry.recording ? voiceLabel(entry.recording.durationMs) : summaryOf(draftOf(entry)),
    text: entry.body.content_md,
    discard: () => outbox.discard(entry.body.client_msg_id),
  })),
  ...recordings.ended.value.map(({ id, threadId, durationMs }) => ({
    id,
    threadId,
    summary: voiceLabel(durationMs),
    discard: () => recordings.discard(id),
  })),
  ...edits.begun().map(([id, { threadId, text }]) => ({
    id,
    threadId,
    state: 'Unsaved edit',
    summary: plainText(text),
    text,
    href: messagePath(id),
    discard: () => edits.discard(id),
  })),
  ...drafts.begun().map(([threadId, draft]) => ({
    id: threadId,
    threadId,
    summary: summaryOf(draft),
    text: draft.content_md,
    discard: () => void drafts.take(threadId),
  })),
];

/** All that the person has written or recorded and that is not sent, in one thread or, for the inbox, in any. */
export function UnsentSection({ threadId }: { threadId?: string }) {
  const items = unsentItems().filter((item) => !threadId || item.threadId === threadId);
  if (!items.length) return null;
  return (
    <Section title="Drafts">
      <Rows empty="">
        {items.map((item) => (
          <UnsentRow key={item.id} item={item} />
        ))}
      </Rows>
    </Section>
  );
}

/** Names a thread, real or planned, and says where it is. One that cannot be opened has no address. */
function usePlace(threadId: string): { title: string; href?: string } {
  const plan = planOf(threadId);
  const main = channels.values().find(({ main_thread_id }) => main_thread_id === threadId);
  const thread = threads.get(threadId);
  const { error } = useLoad(async () => plan ?? main ?? loadThread(threadId), [threadId], [!thread]);
  if (plan && channels.get(plan.channelId)) {
    const { channelId, parentId } = plan;
    return parentId
      ? { title: `New thread in ${placeName(channelId)}`, href: threadPath({ id: threadId, channel_id: channelId }) }
      : { title: `New post in ${placeName(channelId)}`, href: channelPath(channelId) };
  }
  if (main) return { title: placeName(main.id), href: channelPath(main.id) };
  if (thread) return { title: titleOf(thread), href: threadPath(thread) };
  return { title: !!plan || isNotFound(error) ? 'A conversation that you can no longer open' : 'A conversation' };
}

function UnsentRow({ item: { threadId, state, summary, text, href, discard } }: { item: Item }) {
  const place = usePlace(threadId);
  const ask = () =>
    confirmThen('Discard this?', 'It has not been sent, and is gone for good.', 'Discard', () => {
      discard();
      return Promise.resolve();
    });
  return (
    <Row
      href={place.href && (href ?? place.href)}
      title={place.title}
      detail={<span class="excerpt">{state ? `${state}: ${summary}` : summary}</span>}
    >
      {text && <IconButton icon={Copy} label="Copy text" onClick={() => copy(text, 'Text')} />}
      <IconButton icon={Trash2} label="Discard" onClick={ask} />
    </Row>
  );
}
