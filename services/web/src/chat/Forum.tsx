import { Plus } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { v7 } from 'uuid';
import { api, call, inBackground } from '../api/client';
import type { Channel } from '../api/types';
import { navigate, threadPath } from '../router';
import { rightsIn, whyNotWritable } from '../state/access';
import { loadTags, putThread, tagsOf } from '../state/directory';
import { timelines } from '../state/stores';
import { uploadsTo } from '../state/uploads';
import { Section } from '../ui/controls';
import { FormDialog, openDialog } from '../ui/Dialog';
import { Check, Field, type Values } from '../ui/Form';
import { MessageInput } from './MessageInput';
import { ThreadList } from './ThreadList';
import { AttachButton, Tray, uploadAll } from './Tray';

export function Forum({ channel }: { channel: Channel }) {
  const { post } = rightsIn(channel.id);
  useEffect(() => inBackground(loadTags(channel.id)), [channel.id, timelines.resets.value]);
  const newPost = (
    <button class="button primary" onClick={() => openDialog(<NewPost channelId={channel.id} />)}>
      <Plus /> New post
    </button>
  );
  return (
    <div class="scroll">
      <div class="page">
        <Section title="Posts" about={post ? undefined : whyNotWritable(channel)} action={post && newPost}>
          <ThreadList channel={channel} />
        </Section>
      </div>
    </div>
  );
}

export function TagChecks({ channelId, chosen = [] }: { channelId: string; chosen?: string[] }) {
  const known = tagsOf(channelId);
  if (!known.length) return null;
  return (
    <fieldset class="inline">
      <legend>Tags</legend>
      {known.map((tag) => (
        <Check key={tag.id} name="tag" value={tag.id} label={tag.name} initial={chosen.includes(tag.id)} />
      ))}
    </fieldset>
  );
}

function NewPost({ channelId }: { channelId: string }) {
  const input = useRef<HTMLTextAreaElement>(null);
  const [client_msg_id] = useState(() => v7());
  const [text, setText] = useState('');
  const [fileIds, setFileIds] = useState<string[]>([]);
  const uploads = uploadsTo(client_msg_id);
  const attach = (id: string) => setFileIds((ids) => [...ids, id]);
  const destination = rightsIn(channelId).upload ? { key: client_msg_id, channelId, attach } : undefined;

  async function post(values: Values) {
    if (uploads.length) throw new Error('A file has not arrived. Wait for it or remove it, then post.');
    const body = {
      title: values.text('title').trim() || undefined,
      tag_ids: values.all('tag'),
      first_message: { client_msg_id, content_md: text, attachment_file_ids: fileIds },
    };
    const { thread } = await call(
      api.POST('/channels/{channel_id}/threads', { params: { path: { channel_id: channelId } }, body }),
    );
    putThread(thread);
    navigate(threadPath(thread));
  }

  return (
    <FormDialog title="New post" submit="Post" onSubmit={post}>
      <Field label="Title" name="title" optional />
      <div class="input-box tall">
        <Tray
          uploads={uploads}
          fileIds={fileIds}
          onRemove={(id) => setFileIds(fileIds.filter((other) => other !== id))}
        />
        <div class="input-line">
          <MessageInput
            label="What is it about?"
            input={input}
            channelId={channelId}
            value={text}
            onChange={setText}
            onFiles={destination && ((files) => uploadAll(files, destination))}
          />
          {destination && <AttachButton destination={destination} />}
        </div>
      </div>
      <TagChecks channelId={channelId} />
    </FormDialog>
  );
}
