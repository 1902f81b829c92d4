import { ArrowLeft, Plus, Workflow } from 'lucide-preact';
import type { ComponentChildren, ComponentType } from 'preact';
import { useState } from 'preact/hooks';
import { all } from '../api/client';
import type { Channel } from '../api/types';
import { channelPath, navigate } from '../router';
import { rightsIn } from '../state/access';
import { placeName } from '../state/directory';
import { IconButton, Rows, Section } from '../ui/controls';
import { openDialog } from '../ui/Dialog';
import { fold } from '../ui/format';
import { Empty, NotKept, Pending } from '../ui/load';
import './automations.css';
import { NewHook } from './HookForms';
import { HookRow } from './HookRow';
import { hooks, maySponsor, schedules, type Automation, type Kind } from './kinds';
import { NewSchedule } from './ScheduleForms';
import { ScheduleRow } from './ScheduleRow';
import { useLive } from '../ui/useLive';

/** A list shows this many rows at first, and gets a search field when it has more. */
const rowsAtOnce = 10;

/** The hooks and schedules of a channel, for those who manage it. */
export function ChannelAutomations({ channel }: { channel: Channel }) {
  const place = placeName(channel.id);
  return (
    <div class="pane">
      <header class="bar with-back">
        <IconButton icon={ArrowLeft} label={`Back to ${place}`} onClick={() => navigate(channelPath(channel.id))} />
        <h1>Automations in {place}</h1>
      </header>
      <section class="scroll" aria-label="Automations" tabIndex={0}>
        {rightsIn(channel.id).manage && channel.kind !== 'dm' ? (
          <Lists channelId={channel.id} />
        ) : (
          <Empty icon={Workflow} title="Automations are not available to you here">
            <p>Only channels have hooks and schedules, and only those who manage a channel see them.</p>
          </Empty>
        )}
      </section>
    </div>
  );
}

function Lists({ channelId }: { channelId: string }) {
  return (
    <div class="page automations">
      {!maySponsor(channelId) && (
        <p class="callout">
          You can rename, pause and delete automations here. Adding, changing or resuming one needs{' '}
          {rightsIn(channelId).write
            ? 'the right to start agents in this channel.'
            : 'a channel that is open for writing.'}
        </p>
      )}
      <List
        channelId={channelId}
        kind={hooks}
        title="Hooks"
        about="An address at which another service posts here. It can start an agent on what arrives."
        creator={(known) => <NewHook channelId={channelId} known={known} />}
        row={HookRow}
      />
      <List
        channelId={channelId}
        kind={schedules}
        title="Schedules"
        about="An agent is asked the same thing at set times."
        creator={() => <NewSchedule channelId={channelId} />}
        row={ScheduleRow}
      />
    </div>
  );
}

interface ListProps<T extends Automation> {
  channelId: string;
  kind: Kind<T>;
  title: string;
  about: string;
  /** Returns the dialog that adds one to these. */
  creator: (known: T[]) => ComponentChildren;
  row: ComponentType<{ of: T }>;
}

/** All automations of one kind, the newest first. */
function List<T extends Automation>({ channelId, kind, title, about, creator, row: Row }: ListProps<T>) {
  const loading = useLive(() => all(kind.list(channelId)));
  const [typed, setTyped] = useState('');
  const [limit, setLimit] = useState(rowsAtOnce);
  const items = loading.value;
  const matching = items?.filter(({ name }) => fold(name).includes(fold(typed.trim()))).reverse() ?? [];
  const add = items && maySponsor(channelId) && (
    <button class="button" onClick={() => openDialog(creator(items))}>
      <Plus /> New {kind.name}
    </button>
  );
  return (
    <Section title={title} about={about} action={add}>
      {items && (items.length > rowsAtOnce || typed) && (
        <input
          type="search"
          aria-label={`Find ${kind.name}s by name`}
          placeholder={`Find among ${items.length.toLocaleString()} by name`}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      {items ? (
        <Rows empty={typed ? `No ${kind.name} has that in its name.` : `This channel has no ${kind.name}s.`}>
          {matching.slice(0, limit).map((item) => (
            <Row key={item.id} of={item} />
          ))}
        </Rows>
      ) : (
        <Pending of={loading} />
      )}
      {matching.length > limit && (
        <button class="button more" onClick={() => setLimit(limit * 3)}>
          Show more
        </button>
      )}
      {items && !!loading.error && <NotKept>The server does not answer, so this list may be out of date.</NotKept>}
    </Section>
  );
}
