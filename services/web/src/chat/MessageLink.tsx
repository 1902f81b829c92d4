import { Link } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { isNotFound } from '../api/client';
import type { Message } from '../api/types';
import { channelPath, navigate, threadPath } from '../router';
import { isMainThread, placeName } from '../state/directory';
import { messages } from '../state/stores';
import { Row, Screen } from '../ui/controls';
import { formatWhen } from '../ui/format';
import { Empty, Pending, useLoad } from '../ui/load';
import { preview } from './preview';
import { Sender, SenderAvatar } from './sender';

/** The address that shows a message in its thread as it is now. */
export function placeOf(message: Message): string {
  const { channel_id, thread_id } = message;
  return `${isMainThread(message) ? channelPath(channel_id) : threadPath({ id: thread_id, channel_id })}?at=${message.thread_seq}`;
}

/** A row that leads to a message. The children replace its text. */
export function MessageLink({ message, children }: { message: Message; children?: ComponentChildren }) {
  const title = (
    <>
      <Sender of={message} />{' '}
      <span class="muted">
        in {placeName(message.channel_id)} · {formatWhen(message.created_at)}
      </span>
    </>
  );
  return (
    <Row
      lead={<SenderAvatar of={message} />}
      href={placeOf(message)}
      title={title}
      detail={children ?? <span class="excerpt">{preview(message)}</span>}
    />
  );
}

/** Follows a message's permanent link. */
export function MessageRedirect({ messageId }: { messageId: string }) {
  const message = useLoad(() => messages.load(messageId), [messageId]);
  useEffect(() => message.value && navigate(placeOf(message.value), 'replace'), [message.value]);
  return (
    <Screen title="Message">
      {isNotFound(message.error) ? (
        <Empty icon={Link} title="This message is not available">
          <p>It is no longer kept, or it is in a channel that you cannot read. Ask whoever sent you the link.</p>
        </Empty>
      ) : (
        <Pending of={message} />
      )}
    </Screen>
  );
}
