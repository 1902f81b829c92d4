import { useEffect } from 'preact/hooks';
import { api, inBackground } from '../api/client';
import type { Thread } from '../api/types';
import { MessageLink } from '../chat/MessageLink';
import { ThreadRow, titleOf } from '../chat/ThreadList';
import { plainText } from '../markdown/render';
import { channelPath, threadPath } from '../router';
import { loadThread, placeName, threads } from '../state/directory';
import type { DraftText } from '../state/drafts';
import { drafts, unread } from '../state/stores';
import { Row, Rows, Screen, Section } from '../ui/controls';
import { count } from '../ui/format';
import { Paged } from '../ui/load';

function useThread(id: string): Thread | undefined {
  useEffect(() => inBackground(loadThread(id)), [id]);
  return threads.get(id);
}

/** What waits for the person: replies in their threads, mentions, and what they began to write. */
export function Inbox() {
  const begun = drafts.begun();
  const unreadMentions = [...unread.badges.value.values()].reduce((sum, badge) => sum + badge.count, 0);
  return (
    <Screen title="Inbox">
      <Section title="New in your threads">
        <Rows empty="You are up to date. Replies in threads that you started or opened appear here.">
          {unread.ownThreads.value.map(({ thread_id }) => (
            <UnreadThread key={thread_id} threadId={thread_id} />
          ))}
        </Rows>
      </Section>
      {begun.length > 0 && (
        <Section title="Drafts">
          <Rows empty="">
            {begun.map((draft) => (
              <DraftRow key={draft.thread_id} draft={draft} />
            ))}
          </Rows>
        </Section>
      )}
      <Section title="Mentions">
        <Paged list={(query) => api.GET('/me/mentions', { params: { query } })} subject={[unreadMentions]}>
          {(mentions) => (
            <Rows empty="Nobody has mentioned you yet. When someone does, the message is listed here.">
              {mentions.map((message) => (
                <MessageLink key={message.id} message={message} />
              ))}
            </Rows>
          )}
        </Paged>
      </Section>
    </Screen>
  );
}

function UnreadThread({ threadId }: { threadId: string }) {
  const thread = useThread(threadId);
  return thread ? <ThreadRow thread={thread} place={placeName(thread.channel_id)} /> : null;
}

function DraftRow({ draft }: { draft: DraftText }) {
  const thread = useThread(draft.thread_id);
  if (!thread) return null;
  const main = thread.kind === 'main';
  return (
    <Row
      href={main ? channelPath(thread.channel_id) : threadPath(thread)}
      title={main ? placeName(thread.channel_id) : titleOf(thread)}
      detail={<span class="excerpt">{plainText(draft.content_md) || count(draft.file_ids.length, 'file')}</span>}
    />
  );
}
