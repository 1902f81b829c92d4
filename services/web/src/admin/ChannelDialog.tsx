import { Pencil, Trash2 } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { api, call, inBackground } from '../api/client';
import type { Channel, ChannelUpdate, Posting } from '../api/types';
import { ExportPanel } from '../exports/ExportDialog';
import { ChannelRetention } from '../retention/RetentionDialog';
import { rightsIn } from '../state/access';
import { channels, loadTags, me, tagsOf } from '../state/directory';
import { toast } from '../ui/actions';
import { IconButton, Row, Rows, Section, Tabs } from '../ui/controls';
import { confirmThen, Dialog, useCloseDialog } from '../ui/Dialog';
import { Check, Field, Form, hasUnsavedChanges, Select, Values } from '../ui/Form';
import { pendingPrivacy } from './granting';
import { AutoJoinCheck } from './AutoJoinCheck';
import { Grants, WhoCanSee } from './Grants';
import { askForName } from './People';
import { agentOptions } from './subjects';

/** A channel's settings for those who manage it, and for everyone else who can see it. */
export function ChannelDialog({ channelId }: { channelId: string }) {
  const current = channels.get(channelId);
  const manages = !!current && (me().owner || rightsIn(channelId).manage);
  const [tab, setTab] = useState('General');
  const settings = useRef<HTMLDivElement>(null);
  const [unsaved, setUnsaved] = useState<ChannelUpdate>();
  const [saves, setSaves] = useState(0);
  const close = useCloseDialog();
  // Settings that hold input outlast the right to change them, and even the channel.
  const lastManaged = useRef<Channel>(undefined);
  if (manages) lastManaged.current = current;
  const stranded = !manages && !!settings.current?.parentElement && hasUnsavedChanges(settings.current.parentElement);
  const channel = current ?? (stranded ? lastManaged.current : undefined);
  // The Access tab shows what is saved, so it has to tell of what the other tabs would change.
  useLayoutEffect(() => {
    const form = settings.current?.querySelector('form');
    const changed = tab === 'Access' && channel && form && hasUnsavedChanges(form);
    setUnsaved(changed ? changesTo(channel, new Values(new FormData(form))) : undefined);
  }, [tab, channel, saves]);
  useEffect(() => {
    if (channel) return;
    toast('You no longer have access to this channel.');
    close();
  }, [!channel]);
  if (!channel) return null;
  const title = `#${channel.name}`;
  const lostRight = !manages && lastManaged.current && (
    <p class="callout warn" role="alert">
      {current ? 'You no longer manage this channel.' : 'You no longer have access to this channel.'}
      {stranded && ' Your changes cannot be saved. Copy what you want to keep.'}
    </p>
  );
  if (!manages && !stranded)
    return (
      <Dialog title={title} look="wide">
        {lostRight}
        <WhoCanSee channelId={channelId} />
      </Dialog>
    );

  const save = async (values: Values) => {
    const params = { path: { channel_id: channelId } };
    channels.put(await call(api.PATCH('/channels/{channel_id}', { params, body: changesTo(channel, values) })));
    // The Access tab stays open to show the result, and the form starts again from what is saved.
    if (tab === 'Access') setSaves(saves + 1);
    else close();
  };
  // Tabs are hidden and not removed, so that they keep what was entered. The first two are one form.
  return (
    <Dialog title={title} look="wide">
      {lostRight}
      <Tabs
        label="Settings"
        options={['General', 'Agents', 'Access', 'Data', ...(channel.kind === 'forum' ? ['Tags'] : [])]}
        value={tab}
        onChange={setTab}
      />
      <div ref={settings} hidden={tab !== 'General' && tab !== 'Agents' && !unsaved}>
        <Form key={saves} submit="Save" onSubmit={save}>
          <FormTab shown={tab === 'General'} show={() => setTab('General')}>
            <General channel={channel} />
          </FormTab>
          <FormTab shown={tab === 'Agents'} show={() => setTab('Agents')}>
            <AgentSettings channel={channel} />
          </FormTab>
          {unsaved && (
            <p class="callout warn" role="status">
              Your changes are not saved, and the lists below do not include them.{' '}
              {unsaved.private !== undefined && pendingPrivacy(unsaved.private)}
            </p>
          )}
        </Form>
      </div>
      {tab === 'Access' && manages && (
        <>
          <WhoCanSee channelId={channelId} />
          <Grants target={{ target_kind: 'channel', target_id: channelId }} willBePrivate={unsaved?.private} />
        </>
      )}
      {tab === 'Data' && manages && (
        <>
          <ChannelRetention channel={channel} />
          <Section title="Export">
            <ExportPanel subject={{ channel_id: channelId }} />
          </Section>
        </>
      )}
      {channel.kind === 'forum' && (
        <div class="form" hidden={tab !== 'Tags'}>
          <Tags channelId={channelId} />
        </div>
      )}
    </Dialog>
  );
}

/** A part of a form. It shows itself when one of its fields is invalid, so that the browser can point at that. */
function FormTab({ shown, show, children }: { shown: boolean; show: () => void; children: ComponentChildren }) {
  return (
    <div
      class="form"
      hidden={!shown}
      onInvalidCapture={(event) => {
        event.currentTarget.hidden = false; // The browser looks before the next render.
        show();
      }}
    >
      {children}
    </div>
  );
}

/** Returns only what differs, so that saving does not undo what someone else has changed at that moment. */
function changesTo(channel: Channel, values: Values): ChannelUpdate {
  const wanted = {
    name: values.text('name'),
    topic: values.text('topic'),
    posting: values.text('posting') as Posting,
    private: values.checked('private'),
    auto_join: values.checked('auto_join'),
    read_only: values.checked('read_only'),
    archived: values.checked('archived'),
    prompt: values.text('prompt'),
    require_mention: !values.checked('always'),
    thread_require_mention: !values.checked('follow'),
    auto_thread: values.checked('auto_thread'),
    allow_handoffs: values.checked('allow_handoffs'),
  } satisfies ChannelUpdate;
  const changed = Object.entries(wanted).filter(([key, value]) => channel[key as keyof typeof wanted] !== value);
  const agent = values.text('agent');
  const operatorChanged = me().owner && agent !== (channel.operator_agent_id ?? '');
  return {
    ...Object.fromEntries(changed),
    ...(operatorChanged && (agent ? { operator_agent_id: agent } : { clear_operator: true })),
  };
}

function General({ channel }: { channel: Channel }) {
  return (
    <>
      <Field label="Name" name="name" initial={channel.name} />
      <Field label="Topic" name="topic" initial={channel.topic} optional />
      <Select
        label="Who can post"
        name="posting"
        initial={channel.posting}
        options={[
          ['writers', 'Everyone who can write'],
          ['managers', 'Only those who manage it'],
        ]}
        hint="Everyone who can write can always react, and reply in threads."
      />
      <Check label="Private" name="private" initial={channel.private} hint="Grants on the space do not reach it." />
      <AutoJoinCheck initial={channel.auto_join !== false} />
      <Check label="Read-only" name="read_only" initial={channel.read_only} hint="Nobody can write, owners included." />
      <Check
        label="Archived"
        name="archived"
        initial={channel.archived}
        hint="Read-only and out of the sidebar. Search and the switcher still find it."
      />
    </>
  );
}

function AgentSettings({ channel }: { channel: Channel }) {
  const inherited = channel.private ? 'None' : 'The same as the space';
  return (
    <>
      {me().owner && (
        <Select
          label="Default agent"
          name="agent"
          pointer="/operator_agent_id"
          initial={channel.operator_agent_id}
          options={[['', inherited], ...agentOptions(channel.operator_agent_id)]}
        />
      )}
      <Field
        label="Instructions"
        name="prompt"
        type="lines"
        initial={channel.prompt}
        hint="Agents get them with every request in this channel."
        optional
      />
      <Check
        label="Send every message to the default agent"
        name="always"
        initial={!channel.require_mention}
        hint="Otherwise it has to be mentioned."
      />
      <Check
        label="Keep talking in a thread without a mention"
        name="follow"
        initial={!channel.thread_require_mention}
      />
      <Check
        label="Answer in a thread under the request"
        name="auto_thread"
        initial={channel.auto_thread}
        hint={channel.posting === 'managers' ? 'Where only managers post, it always does.' : undefined}
      />
      <Check
        label="Let agents hand off to each other"
        name="allow_handoffs"
        initial={channel.allow_handoffs}
        hint="A reply that mentions one other agent starts it, with the rights of whoever began the chain."
      />
    </>
  );
}

function Tags({ channelId: channel_id }: { channelId: string }) {
  useEffect(() => inBackground(loadTags(channel_id)), []);
  const route = '/channels/{channel_id}/tags/{tag_id}';
  async function add(values: Values, form: HTMLFormElement) {
    await call(
      api.POST('/channels/{channel_id}/tags', {
        params: { path: { channel_id } },
        body: { name: values.text('name') },
      }),
    );
    form.reset();
  }
  return (
    <>
      <Rows empty="No tags yet. Add one to sort the posts of this forum.">
        {tagsOf(channel_id).map((tag) => {
          const params = { path: { channel_id, tag_id: tag.id } };
          const remove = () =>
            confirmThen(`Delete ${tag.name}?`, 'It is taken off all posts.', 'Delete', () =>
              call(api.DELETE(route, { params })),
            );
          return (
            <Row key={tag.id} title={tag.name}>
              <IconButton
                icon={Pencil}
                label={`Rename ${tag.name}`}
                onClick={() => askForName(tag.name, (name) => call(api.PATCH(route, { params, body: { name } })))}
              />
              <IconButton icon={Trash2} label={`Delete ${tag.name}`} onClick={remove} />
            </Row>
          );
        })}
      </Rows>
      <Form submit="Add tag" onSubmit={add}>
        <Field label="New tag" name="name" />
      </Form>
    </>
  );
}
