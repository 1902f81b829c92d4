import { useState } from 'preact/hooks';
import { api, call, offlineSince } from '../api/client';
import type { Channel, Thread } from '../api/types';
import { agentOf } from '../direct/agents';
import { threadPath } from '../router';
import { RunStatus } from '../runs/RunStatus';
import { putThread, tags, tagsOf, threadListChanges, threads } from '../state/directory';
import { activeRunIn } from '../state/runs';
import { messages, timelines, unread } from '../state/stores';
import { Avatar } from '../ui/Avatar';
import { Label, Row, Rows, Tabs } from '../ui/controls';
import { formatMoment } from '../ui/format';
import { NotKept, Paged, useLoad } from '../ui/load';
import { preview } from './preview';
import { AutomationAvatar } from './sender';
import { ThreadFacts } from './ThreadChip';
import { useAuthor } from './useAuthor';
import { useMessage } from './useMessage';

/** The server derives no title from a message without text, such as a voice message, or from one that it no longer keeps. */
export function titleOf(thread: Thread): string {
  if (thread.title) return thread.title;
  if (!thread.parent_message_id)
    return thread.last_seq ? `Thread of ${formatMoment(thread.created_at)}` : 'New conversation';
  const parent = messages.get(thread.parent_message_id);
  return (parent && !parent.deleted_at && preview(parent)) || 'Thread';
}

/** The threads of a channel or the posts of a forum, newest first, and live. */
export function ThreadList({ channel }: { channel: Channel }) {
  const [shown, setShown] = useState<'Open' | 'Closed'>('Open');
  const [tagId, setTagId] = useState('');
  const state = shown === 'Open' ? 'open' : 'closed';
  const known = tagsOf(channel.id);
  const hint =
    channel.kind === 'forum'
      ? 'No open posts here. Start one with New post.'
      : agentOf(channel)
        ? 'Nothing yet. New conversation starts one that knows nothing of the others.'
        : 'No open threads. Choose Reply in thread on a message to start one.';
  const matching = threads
    .values()
    .filter(
      (thread) =>
        thread.channel_id === channel.id &&
        thread.kind === 'thread' &&
        thread.state === state &&
        (!tagId || thread.tag_ids.includes(tagId)),
    )
    .sort((a, b) => (a.id < b.id ? 1 : -1));

  /** A thread that is held from elsewhere waits for its page, or the list would have a hole that nobody sees. */
  const rows = (oldestId = '') => (
    <Rows empty={state === 'open' ? hint : 'Nothing here has been closed.'}>
      {matching
        .filter(({ id }) => id >= oldestId)
        .map((thread) => (
          <ThreadRow key={thread.id} thread={thread} />
        ))}
    </Rows>
  );

  async function list(page: { cursor?: string }) {
    const query = { ...page, state, tag_id: tagId || undefined } as const;
    const answer = await api.GET('/channels/{channel_id}/threads', {
      params: { path: { channel_id: channel.id }, query },
    });
    answer.data?.items.forEach(putThread);
    return answer;
  }

  return (
    <>
      <div class="filters">
        <Tabs label="State" options={['Open', 'Closed']} value={shown} onChange={setShown} />
        {known.length > 0 && (
          <select aria-label="Tag" value={tagId} onChange={(event) => setTagId(event.currentTarget.value)}>
            <option value="">All tags</option>
            {known.map((tag) => (
              <option key={tag.id} value={tag.id}>
                {tag.name}
              </option>
            ))}
          </select>
        )}
      </div>
      {offlineSince.value ? (
        <>
          {matching.length > 0 && rows()}
          <NotKept>The whole list needs a connection.</NotKept>
        </>
      ) : (
        <Paged
          list={list}
          subject={[state, tagId, timelines.resets.value]}
          refresh={[threadListChanges.get(channel.id)]}
        >
          {(items, complete) => rows(complete ? '' : items.at(-1)?.id)}
        </Paged>
      )}
    </>
  );
}

/** The message that a thread hangs under, or the first of a post. */
async function openingOf({ id: thread_id, parent_message_id }: Thread) {
  if (parent_message_id) return messages.load(parent_message_id);
  const params = { path: { thread_id }, query: { after_seq: 0, limit: 1 } };
  return (await call(api.GET('/threads/{thread_id}/messages', { params }))).items[0];
}

const titleChars = 80;

export function ThreadRow({ thread, place }: { thread: Thread; place?: string }) {
  useMessage(thread.title ? undefined : thread.parent_message_id);
  const { who, isHook } = useAuthor(thread.created_by, () => openingOf(thread));
  // With neither a title nor a message above it, a thread is known by its oldest message.
  const nameless = !thread.title && !thread.parent_message_id && thread.last_seq > 0;
  const opening = useLoad(async () => (nameless ? openingOf(thread) : undefined), [nameless, thread.first_seq]).value;
  const run = activeRunIn(thread.id);
  const state = unread.states.get(thread.id);
  return (
    <Row
      lead={isHook ? <AutomationAvatar kind="hook" /> : <Avatar of={who} />}
      href={threadPath(thread)}
      title={
        <>
          {(opening && !opening.deleted_at && preview(opening).slice(0, titleChars)) || titleOf(thread)}{' '}
          {thread.tag_ids
            .flatMap((id) => tags.get(id) ?? [])
            .map((tag) => (
              <Label key={tag.id}>{tag.name}</Label>
            ))}
        </>
      }
      detail={
        <span class="facts">
          {place && <span>{place}</span>}
          {run ? <RunStatus run={run} named /> : <ThreadFacts thread={thread} />}
        </span>
      }
    >
      {!!state?.unread_count && !state.last_read_seq && <Label tone="good">New</Label>}
    </Row>
  );
}
