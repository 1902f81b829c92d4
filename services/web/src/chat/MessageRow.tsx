import { CornerUpLeft, Pin } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Message, PrincipalRef } from '../api/types';
import { Attachments } from '../files/Attachments';
import { Markdown } from '../markdown/Markdown';
import { CardButton } from '../people/openCard';
import { messagePath } from '../router';
import { Card } from '../runs/lazy';
import { RunBox } from '../runs/RunBox';
import { TriggerNote } from '../runs/TriggerNote';
import { isMainThread, latest } from '../state/directory';
import { currentFile } from '../state/files';
import { isImported, isNotice, isTrigger } from '../state/messages';
import { edits, unread } from '../state/stores';
import { AccountLabels } from '../ui/Avatar';
import { Label } from '../ui/controls';
import { classes, formatClock, formatMoment, formatWhen } from '../ui/format';
import { VoiceMessage } from '../voice/VoiceMessage';
import { EditedMark } from './EditedMark';
import { Folded } from './Folded';
import { MessageActions } from './MessageActions';
import { MessageEditor } from './MessageEditor';
import { preview } from './preview';
import { Reactions } from './Reactions';
import { ScheduledReply } from './ScheduledReply';
import { Sender, SenderAvatar, senderName } from './sender';
import { SystemLine } from './SystemLine';
import { isResolved, ThreadChip } from './ThreadChip';
import { useMessage } from './useMessage';

interface Props {
  message: Message;
  /** It follows a message of the same author, and needs no heading. */
  continued?: boolean;
  /** It is shown again above its own thread. */
  asParent?: boolean;
}

export function MessageRow({ message, continued, asParent }: Props) {
  const element = useRef<HTMLElement>(null);
  // Actions are built for a row only once it is pointed at or focused.
  const [visited, setVisited] = useState(false);
  useLayoutEffect(() => {
    for (const type of ['pointerenter', 'focusin'])
      element.current?.parentElement?.addEventListener(type, () => setVisited(true), { once: true });
  }, []);

  if (message.kind === 'system') return <SystemLine message={message} />;
  const compact = continued && !message.reply_to_message_id && !message.pinned;
  const moment = formatMoment(message.created_at) + (isImported(message) ? ' (imported)' : '');
  const time = (
    <a class="time" href={messagePath(message.id)} title={moment} tabIndex={-1}>
      <time dateTime={message.created_at}>{(asParent ? formatWhen : formatClock)(message.created_at)}</time>
    </a>
  );
  const marks = (
    <>
      {isResolved(message) && <Label tone="good">Resolved</Label>}
      {time}
      {message.pinned && (
        <span class="pinned">
          <Pin /> Pinned
        </span>
      )}
    </>
  );
  // An import puts a tombstone above the replies to a message that its export lacks.
  const isMissing = isImported(message) && message.deleted_at === message.created_at;
  const trigger = isTrigger(message);
  const byAuthor = !trigger && !isNotice(message);
  const isHook = !!message.automation;
  const avatar = <SenderAvatar of={message} />;
  return (
    <article
      ref={element}
      class={classes('message', compact && 'continued', trigger && 'trigger', unread.mentionsMe(message) && 'for-me')}
    >
      <div class="gutter">
        {compact ? (
          time
        ) : byAuthor ? (
          <CardButton of={message.author} isHook={isHook} label={`About ${latest(message.author).display_name}`}>
            {avatar}
          </CardButton>
        ) : (
          avatar
        )}
      </div>
      <div class="message-body">
        {!byAuthor && (
          <div class="byline">
            <Sender of={message} />
            {marks}
          </div>
        )}
        {byAuthor && !compact && (
          <Byline author={message.author} isHook={isHook} reachable={visited || asParent}>
            {marks}
          </Byline>
        )}
        {message.deleted_at ? (
          <p class="deleted">This message was deleted{isMissing && ' or not exported'}.</p>
        ) : (
          <Content message={message} editable={!asParent} />
        )}
        {trigger && !message.quiet && !asParent && isMainThread(message) && <ScheduledReply trigger={message} />}
        {!asParent && <ThreadChip parent={message} />}
      </div>
      {visited && !asParent && !message.deleted_at && !edits.get(message.id) && <MessageActions message={message} />}
    </article>
  );
}

interface BylineProps {
  author: PrincipalRef;
  /** It is the app that stands for a hook, whose handle is of no use to anyone. */
  isHook?: boolean;
  /** Whether Tab stops at the name. */
  reachable?: boolean;
  children?: ComponentChildren;
}

export function Byline({ author, isHook, reachable, children }: BylineProps) {
  return (
    <div class="byline">
      <CardButton of={author} isHook={isHook} reachable={reachable}>
        <bdi class="author" title={isHook || latest(author).erased ? undefined : `@${author.handle}`}>
          {latest(author).display_name}
        </bdi>
      </CardButton>
      <AccountLabels of={author} />
      {author.kind === 'agent' && <Label tone="agent">Agent</Label>}
      {author.kind === 'app' && <Label>App</Label>}
      {children}
    </div>
  );
}

function Content({ message, editable }: { message: Message; editable: boolean }) {
  const [input] = message.components;
  const edit = editable ? edits.get(message.id) : undefined;
  const files = message.attachments.map(({ file }) => file);
  if (message.kind === 'run' && message.run_id) return <RunBox runId={message.run_id} />;
  if (message.kind === 'card' && input) return <Card message={message} input={input} />;
  return (
    <>
      {message.reply_to_message_id && <Quote messageId={message.reply_to_message_id} />}
      {edit ? (
        <MessageEditor message={message} edit={edit} />
      ) : message.automation ? (
        <Folded>{(open) => <Markdown text={message.content_md} whole={open} />}</Folded>
      ) : (
        <Markdown text={message.content_md} mentionIds={message.mention_ids} />
      )}
      <EditedMark message={message} />
      {message.kind === 'voice' && files[0] ? (
        <VoiceMessage file={currentFile(files[0])} />
      ) : (
        <Attachments files={files} origin={message} />
      )}
      <TriggerNote message={message} />
      <Reactions message={message} />
    </>
  );
}

export function Quote({ messageId }: { messageId: string }) {
  const quoted = useMessage(messageId);
  return (
    <a class="quote" href={messagePath(messageId)}>
      <CornerUpLeft />
      <b>{quoted && senderName(quoted)}</b>
      <span>
        {quoted ? preview(quoted) : quoted === null ? 'This message is no longer kept.' : 'An earlier message'}
      </span>
    </a>
  );
}
