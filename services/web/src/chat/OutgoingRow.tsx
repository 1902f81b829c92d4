import { CircleAlert, CloudOff, MapPin } from 'lucide-preact';
import { Attachments } from '../files/Attachments';
import { WaitReason } from '../files/WaitReason';
import { Markdown } from '../markdown/Markdown';
import { me } from '../state/directory';
import { files } from '../state/files';
import type { Outgoing } from '../state/outbox';
import { drafts, outbox } from '../state/stores';
import { Avatar } from '../ui/Avatar';
import { classes } from '../ui/format';
import { Spinner } from '../ui/load';
import { UnsentRecording } from '../voice/lazy';
import { focusComposer } from './compose';
import { Byline, Quote } from './MessageRow';

/** A message in the outbox. It looks as it will once stored, so that nothing moves then. */
export function OutgoingRow({ entry, continued }: { entry: Outgoing; continued: boolean }) {
  const { threadId, body, refusal, recording } = entry;
  const hold = outbox.holdOf(entry);
  const compact = continued && !body.reply_to_message_id;

  function takeBack() {
    const draft = drafts.get(threadId);
    drafts.edit(threadId, {
      content_md: [body.content_md, draft.content_md].filter(Boolean).join('\n'),
      file_ids: [...(body.attachment_file_ids ?? []), ...draft.file_ids],
    });
    outbox.discard(body.client_msg_id);
    focusComposer(threadId);
  }

  const otherChoices = (
    <>
      {!recording && (
        <button class="link" onClick={takeBack}>
          Edit
        </button>
      )}{' '}
      <button class="link" onClick={() => outbox.discard(body.client_msg_id)}>
        Discard
      </button>
    </>
  );

  return (
    <article class={classes('message outgoing', compact && 'continued')}>
      <div class="gutter">{!compact && <Avatar of={me()} />}</div>
      <div class="message-body">
        {!compact && <Byline author={me()} />}
        {body.reply_to_message_id && <Quote messageId={body.reply_to_message_id} />}
        <Markdown text={body.content_md ?? ''} />
        {recording ? (
          <div class="voice file-card">
            <UnsentRecording recording={recording} savable={!!refusal} />
          </div>
        ) : (
          <Attachments files={body.attachment_file_ids?.flatMap((id) => files.get(id) ?? []) ?? []} />
        )}
        {hold?.for === 'decision' && (
          <p class="note warn" role="alert">
            <MapPin />
            <span>
              Not sent yet. {hold.note}{' '}
              <button class="link" onClick={() => outbox.enqueue({ ...entry, locationAccepted: true })}>
                Send anyway
              </button>{' '}
              {otherChoices}
            </span>
          </p>
        )}
        {hold && hold.for !== 'decision' && (
          <p class="note">
            <Spinner />
            <span>
              {hold.note}
              <WaitReason reason={hold.reason} /> {otherChoices}
            </span>
          </p>
        )}
        {!refusal && !hold && outbox.delayed.value && (
          <p class="note">
            <CloudOff /> Not sent yet. It goes out when the connection is back.
          </p>
        )}
        {refusal && (
          <p class="note bad" role="alert">
            <CircleAlert />
            <span>
              Not sent. {refusal}{' '}
              <button class="link" onClick={() => outbox.retry(entry)}>
                Send again
              </button>{' '}
              {otherChoices}
            </span>
          </p>
        )}
      </div>
    </article>
  );
}
