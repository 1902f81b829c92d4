import { useEffect } from 'preact/hooks';
import { api, inBackground } from '../api/client';
import type { Thread } from '../api/types';
import { MessageLink } from '../chat/MessageLink';
import { voiceLabel } from '../chat/preview';
import { ThreadRow, titleOf } from '../chat/ThreadList';
import { plainText } from '../markdown/render';
import { channelPath, threadPath } from '../router';
import { loadThread, placeName, threads } from '../state/directory';
import { drafts, outbox, recordings, unread } from '../state/stores';
import { Row, Rows, Screen, Section } from '../ui/controls';
import { count } from '../ui/format';
import { Paged } from '../ui/load';

function useThread(id: string): Thread | undefined {
  useEffect(() => inBackground(loadThread(id)), [id]);
  return threads.get(id);
}

const summary = (text = '', fileIds: string[] = []) => plainText(text) || count(fileIds.length, 'file');

/** What waits for the person: replies in their threads, mentions, and what they began to write. */
export function Inbox() {
  const begun = [
    ...outbox.stuck.value.map(({ threadId, body, recording }) => ({
      id: body.client_msg_id,
      threadId,
      text: `Not sent: ${recording ? voiceLabel(recording.durationMs) : summary(body.content_md, body.attachment_file_ids)}`,
    })),
    ...recordings.ended.value.map(({ id, threadId, durationMs }) => ({ id, threadId, text: voiceLabel(durationMs) })),
    ...drafts.begun().map(({ thread_id, content_md, file_ids }) => ({
      id: thread_id,
      threadId: thread_id,
      text: summary(content_md, file_ids),
    })),
  ];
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
            {begun.map(({ id, threadId, text }) => (
              <DraftRow key={id} threadId={threadId} text={text} />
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

function DraftRow({ threadId, text }: { threadId: string; text: string }) {
  const thread = useThread(threadId);
  if (!thread) return null;
  const main = thread.kind === 'main';
  return (
    <Row
      href={main ? channelPath(thread.channel_id) : threadPath(thread)}
      title={main ? placeName(thread.channel_id) : titleOf(thread)}
      detail={<span class="excerpt">{text}</span>}
    />
  );
}
