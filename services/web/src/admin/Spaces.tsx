import { Pencil, Plus, Timer, Users } from 'lucide-preact';
import { api, call } from '../api/client';
import type { Channel, ChannelCreate, Space } from '../api/types';
import { EditSpaceRetention } from '../retention/EditRetention';
import { describePeriod } from '../retention/periods';
import { channelPath, navigate } from '../router';
import { putChannel } from '../state/access';
import { channels, nameOf, spaces } from '../state/directory';
import { ChannelIcon } from '../ui/Avatar';
import { Label, Row, Rows, Section } from '../ui/controls';
import { Dialog, FormDialog, openDialog } from '../ui/Dialog';
import { blame } from '../ui/faults';
import { Check, Field, Select, type Values } from '../ui/Form';
import { Menu, MenuItem } from '../ui/Menu';
import { useSteps, type Repeatable } from '../ui/steps';
import { AutoJoinCheck } from './AutoJoinCheck';
import { ChannelDialog } from './ChannelDialog';
import { grantStep } from './granting';
import { Grants } from './Grants';
import { agentOptions, listGroups } from './subjects';

export function Spaces() {
  const add = (
    <button class="button primary" onClick={() => openDialog(<NewSpace />)}>
      <Plus /> New space
    </button>
  );
  return (
    <>
      <Section title="Spaces and channels" about="A space holds the channels of one team or topic." action={add} />
      {spaces.values().map((space) => (
        <SpaceSection key={space.id} space={space} />
      ))}
    </>
  );
}

function SpaceSection({ space }: { space: Space }) {
  const operator = space.default_operator_agent_id;
  const access = (
    <Dialog title={`Access to ${space.name}`} look="wide">
      <Grants target={{ target_kind: 'space', target_id: space.id }} />
    </Dialog>
  );
  const menu = (
    <Menu label={`Actions for ${space.name}`}>
      <MenuItem icon={Plus} onClick={() => openDialog(<NewChannel space={space} />)}>
        New channel
      </MenuItem>
      <MenuItem icon={Users} onClick={() => openDialog(access)}>
        Access
      </MenuItem>
      <MenuItem icon={Timer} onClick={() => openDialog(<EditSpaceRetention space={space} />)}>
        Retention
      </MenuItem>
      <MenuItem icon={Pencil} onClick={() => openDialog(<EditSpace space={space} />)}>
        Edit space
      </MenuItem>
    </Menu>
  );
  const facts = [
    operator && `Default agent: ${nameOf(operator)}`,
    space.retention_days && `Messages are kept ${describePeriod(space.retention_days)}`,
  ];
  return (
    <Section title={space.name} about={facts.filter(Boolean).join(' · ')} action={menu}>
      <Rows empty="No channels yet. Choose New channel from this space's menu.">
        {channels
          .values()
          .filter(({ space_id }) => space_id === space.id)
          .map((channel) => (
            <Row
              key={channel.id}
              lead={<ChannelIcon channel={channel} />}
              detail={channel.topic}
              title={
                <>
                  {channel.name} {channel.archived && <Label>Archived</Label>}{' '}
                  {channel.read_only && <Label>Read-only</Label>}{' '}
                  {channel.retention_days !== undefined && <Label>Kept {describePeriod(channel.retention_days)}</Label>}
                </>
              }
            >
              <button class="button small" onClick={() => openDialog(<ChannelDialog channelId={channel.id} />)}>
                Settings
              </button>
            </Row>
          ))}
      </Rows>
    </Section>
  );
}

async function createChannel(space_id: string, body: ChannelCreate, header?: Repeatable): Promise<Channel> {
  const channel = await call(api.POST('/spaces/{space_id}/channels', { params: { path: { space_id }, header }, body }));
  putChannel(channel);
  return channel;
}

export function NewSpace() {
  const steps = useSteps();
  async function create(values: Values) {
    const body = { name: values.text('name') };
    const space = await steps.make<Space>(
      'space',
      body,
      (header) => call(api.POST('/spaces', { params: { header }, body })),
      ({ id }) => call(api.PATCH('/spaces/{space_id}', { params: { path: { space_id: id } }, body })),
    );
    spaces.put(space);
    const first = { name: values.text('channel') };
    await steps
      .make(
        'channel',
        first,
        (header) => createChannel(space.id, first, header),
        ({ id }) => call(api.PATCH('/channels/{channel_id}', { params: { path: { channel_id: id } }, body: first })),
      )
      .catch(blame('channel', '/name'));
    const everyone = values.checked('open') ? (await listGroups()).filter((group) => group.built_in) : [];
    await steps.only(
      everyone.map(({ id }) =>
        grantStep({
          subject_kind: 'group',
          subject_id: id,
          target_kind: 'space',
          target_id: space.id,
          level: 'write',
          capabilities: ['upload'],
        }),
      ),
    );
  }
  return (
    <FormDialog title="New space" submit="Create space" onSubmit={create}>
      <Field label="Name" name="name" hint="A team or a topic, such as Support." />
      <Field label="First channel" name="channel" initial="general" />
      <Check
        label="Everyone can write and upload here"
        name="open"
        hint="Guests are not part of Everyone. Without this, only owners see the space until you give access."
        initial
      />
    </FormDialog>
  );
}

function EditSpace({ space }: { space: Space }) {
  // Only what was changed here is sent, so that it does not undo what another owner has changed meanwhile.
  const save = (values: Values) => {
    const [name, agent] = [values.text('name'), values.text('agent')];
    const agentChanged = agent !== (space.default_operator_agent_id ?? '');
    const body = {
      ...(name !== space.name && { name }),
      ...(agentChanged && (agent ? { default_operator_agent_id: agent } : { clear_default_operator: true })),
    };
    return call(api.PATCH('/spaces/{space_id}', { params: { path: { space_id: space.id } }, body }));
  };
  return (
    <FormDialog title={`Edit ${space.name}`} submit="Save" onSubmit={save}>
      <Field label="Name" name="name" initial={space.name} />
      <Select
        label="Default agent"
        name="agent"
        pointer="/default_operator_agent_id"
        initial={space.default_operator_agent_id}
        options={[['', 'None'], ...agentOptions(space.default_operator_agent_id)]}
        hint="It can write in every channel here that is not private."
      />
    </FormDialog>
  );
}

export function NewChannel({ space }: { space: Space }) {
  async function create(values: Values) {
    const kind = values.text('kind') === 'forum' ? 'forum' : 'text';
    const channel = await createChannel(space.id, {
      name: values.text('name'),
      topic: values.text('topic'),
      kind,
      private: values.checked('private'),
      auto_join: values.checked('auto_join'),
    });
    navigate(channelPath(channel.id));
  }
  return (
    <FormDialog title={`New channel in ${space.name}`} submit="Create channel" onSubmit={create}>
      <Field label="Name" name="name" />
      <Field label="Topic" name="topic" optional />
      <Select
        label="Kind"
        name="kind"
        options={[
          ['text', 'Chat: one running conversation'],
          ['forum', 'Forum: a post for each subject'],
        ]}
      />
      <Check label="Private" name="private" hint="Only owners and those you give access to can see it." />
      <AutoJoinCheck initial />
    </FormDialog>
  );
}
