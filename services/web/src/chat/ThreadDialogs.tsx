import { useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { Channel, Thread } from '../api/types';
import { isShorter } from '../retention/periods';
import { rightsIn } from '../state/access';
import { channels, loadTags, retentionOf, spaces, tags, tagsOf, threads } from '../state/directory';
import { Dialog, FormDialog } from '../ui/Dialog';
import { Field, Select, type Option, type Values } from '../ui/Form';
import { allOf, count } from '../ui/format';
import { Pending, useLoad } from '../ui/load';
import { TagChecks } from './Forum';

/** A post can be open without its forum, as on a phone, so a dialog loads the tags for itself. */
function useTags({ channel_id }: Thread) {
  return useLoad(async () => {
    if (channels.peek(channel_id)?.kind === 'forum') await loadTags(channel_id);
    return true;
  }, [channel_id]);
}

/** Applies the boxes that the person has changed to the tags that the thread has now, and is undefined if none were. */
function changedTags(opened: Thread, checked: string[]): string[] | undefined {
  const known = tagsOf(opened.channel_id).map(({ id }) => id);
  const changed = known.filter((id) => checked.includes(id) !== opened.tag_ids.includes(id));
  const now = (threads.peek(opened.id) ?? opened).tag_ids;
  return changed.length ? known.filter((id) => (changed.includes(id) ? checked : now).includes(id)) : undefined;
}

/** Sends only what was changed in it, so that it undoes nothing that it has not shown. */
export function EditThread({ thread }: { thread: Thread }) {
  const loading = useTags(thread);
  function save(values: Values) {
    const title = values.text('title');
    const body = {
      title: title === thread.title ? undefined : title,
      tag_ids: loading.value ? changedTags(thread, values.all('tag')) : undefined,
    };
    return call(api.PATCH('/threads/{thread_id}', { params: { path: { thread_id: thread.id } }, body }));
  }
  return (
    <FormDialog title="Edit thread" submit="Save" onSubmit={save}>
      <Field label="Title" name="title" initial={thread.title} />
      {loading.value ? <TagChecks channelId={thread.channel_id} chosen={thread.tag_ids} /> : <Pending of={loading} />}
    </FormDialog>
  );
}

function takesThreads(channel: Channel): boolean {
  const { manage, write } = rightsIn(channel.id);
  return channel.kind !== 'dm' && manage && write;
}

/** Offers the channels that the server would accept, and says what a move loses. */
export function MoveThread({ thread }: { thread: Thread }) {
  useTags(thread);
  const [chosenId, setChosenId] = useState<string>();
  const days = retentionOf(channels.get(chosenId));
  const destinations = channels
    .values()
    .filter((channel) => channel.id !== thread.channel_id && takesThreads(channel))
    .map((channel): Option => [channel.id, `${spaces.get(channel.space_id)?.name ?? ''} / ${channel.name}`])
    .sort(([, a], [, b]) => a.localeCompare(b));
  const names = thread.tag_ids.flatMap((id) => tags.get(id)?.name ?? []);
  const params = { path: { thread_id: thread.id } };
  const move = (values: Values) =>
    call(api.POST('/threads/{thread_id}/move', { params, body: { channel_id: values.text('channel') } }));

  if (!destinations.length)
    return (
      <Dialog title="Move thread">
        <p>A thread can move only to a channel that you manage and can write in, and you have no other such channel.</p>
      </Dialog>
    );
  return (
    <FormDialog title="Move thread" submit="Move" onSubmit={move}>
      <Select
        label="To"
        name="channel"
        placeholder="Choose a channel that you manage"
        options={destinations}
        hint="Everyone who reads that channel will see the thread and its files."
        onChange={setChosenId}
      />
      {isShorter(days, retentionOf(channels.get(thread.channel_id))) && (
        <p class="callout warn" role="alert">
          That channel keeps messages for only {count(days, 'day')}. Older ones in this thread will be removed with
          their files, which cannot be undone.
        </p>
      )}
      {thread.tag_ids.length > 0 && (
        <p class="callout warn">
          Tags belong to one forum, so this post loses its tags{names.length > 0 && `: ${allOf(names)}`}.
        </p>
      )}
    </FormDialog>
  );
}
