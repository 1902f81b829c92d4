import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { all, api, call } from '../api/client';
import type { Message } from '../api/types';
import { Markdown } from '../markdown/Markdown';
import { Row, Rows } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import { Form } from '../ui/Form';
import { formatMoment } from '../ui/format';
import { Pending, useLoad } from '../ui/load';
import { editing, focusComposer } from './compose';
import { MessageInput } from './MessageInput';

export function MessageEditor({ message }: { message: Message }) {
  const [text, setText] = useState(message.content_md);
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(text.length, text.length);
  }, []);

  const leave = () => {
    editing.value = undefined;
    focusComposer(message.thread_id);
  };
  const save = async () => {
    const params = { path: { message_id: message.id } };
    if (text !== message.content_md)
      await call(api.PATCH('/messages/{message_id}', { params, body: { content_md: text } }));
    leave();
  };
  return (
    <Form submit="Save" onSubmit={save} onCancel={leave}>
      <div class="input-box">
        <MessageInput
          label="Edit message"
          input={input}
          channelId={message.channel_id}
          value={text}
          onChange={setText}
          onEnter={() => input.current?.form?.requestSubmit()}
          onEscape={leave}
        />
      </div>
    </Form>
  );
}

export function Revisions({ message }: { message: Message }) {
  const path = { message_id: message.id };
  const revisions = useLoad(
    () => all((query) => api.GET('/messages/{message_id}/revisions', { params: { path, query } })),
    [],
  );
  return (
    <Dialog title="Earlier versions" look="wide">
      {revisions.value ? (
        <Rows empty="There are no earlier versions.">
          {revisions.value.map((revision) => (
            <Row
              key={revision.id}
              title={formatMoment(revision.created_at)}
              detail={<Markdown text={revision.content_md} />}
            />
          ))}
        </Rows>
      ) : (
        <Pending of={revisions} />
      )}
    </Dialog>
  );
}
