import { useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { Channel, RetentionPreview, Space } from '../api/types';
import { channels, placeName, retentionOf, spaces } from '../state/directory';
import { toast } from '../ui/actions';
import { Dialog, openDialog, useCloseDialog } from '../ui/Dialog';
import { FieldError } from '../ui/faults';
import { Field, Form, Select, type Option, type Values } from '../ui/Form';
import { ConfirmRemoval } from './ConfirmRemoval';
import { describePeriod, isShorter, maxDays, parseDays } from './periods';

/** A channel or a space. Its functions read the stores when they are called, because others may change those. */
interface Place {
  name: string;
  /** Its own period. A channel that follows its space has none. */
  own: number | undefined;
  /** The period that a channel has without one of its own. */
  inherited?: () => number;
  current: () => number;
  /** The channels that the period is for. */
  channels: () => Channel[];
  preview: (days: number) => Promise<RetentionPreview>;
  save: (own: number | undefined) => Promise<unknown>;
}

export function EditChannelRetention({ channel }: { channel: Channel }) {
  const path = { channel_id: channel.id };
  return (
    <EditRetention
      name={placeName(channel.id)}
      own={channel.retention_days}
      inherited={() => spaces.get(channel.space_id)?.retention_days ?? 0}
      current={() => retentionOf(channels.get(channel.id))}
      channels={() => [channel]}
      preview={(days) =>
        call(api.GET('/channels/{channel_id}/retention-preview', { params: { path, query: { days } } }))
      }
      save={async (retention_days) => {
        const body = retention_days === undefined ? { clear_retention: true } : { retention_days };
        channels.put(await call(api.PATCH('/channels/{channel_id}', { params: { path }, body })));
      }}
    />
  );
}

export function EditSpaceRetention({ space }: { space: Space }) {
  const path = { space_id: space.id };
  const follows = (channel: Channel) => channel.space_id === space.id && channel.retention_days === undefined;
  return (
    <EditRetention
      name={space.name}
      own={space.retention_days ?? 0}
      current={() => spaces.get(space.id)?.retention_days ?? 0}
      channels={() => channels.values().filter(follows)}
      preview={(days) => call(api.GET('/spaces/{space_id}/retention-preview', { params: { path, query: { days } } }))}
      save={async (retention_days) =>
        spaces.put(await call(api.PATCH('/spaces/{space_id}', { params: { path }, body: { retention_days } })))
      }
    />
  );
}

function chosenIn(values: Values): number | undefined {
  if (values.text('keep') === 'space') return undefined;
  if (values.text('keep') === 'always') return 0;
  const days = parseDays(values.text('days'));
  if (!days) throw new FieldError('days', `Enter a whole number from 1 to ${maxDays.toLocaleString()}.`);
  return days;
}

/** Saves a period that keeps all that was kept before, and has a shorter one confirmed. */
function EditRetention(place: Place) {
  const { name, own, inherited } = place;
  const close = useCloseDialog();
  const initial = own === undefined ? 'space' : own ? 'days' : 'always';
  const [keep, setKeep] = useState(initial);
  const options: Option[] = [
    ['always', 'For good'],
    ['days', 'For a number of days'],
  ];
  if (inherited) options.unshift(['space', `As the space does (${describePeriod(inherited())})`]);

  async function submit(values: Values) {
    const chosen = chosenIn(values);
    const days = chosen ?? inherited?.() ?? 0;
    async function save() {
      await place.save(chosen);
      close();
      toast(`${name} keeps messages ${describePeriod(days)}.`);
    }
    if (!isShorter(days, place.current())) return save();
    const preview = await place.preview(days);
    openDialog(<ConfirmRemoval name={name} days={days} preview={preview} channels={place.channels()} save={save} />);
  }

  return (
    <Dialog title={`Retention of ${name}`}>
      <Form submit="Save" onSubmit={submit} onCancel={close}>
        <Select
          label="Keep messages"
          name="keep"
          initial={initial}
          options={options}
          onChange={setKeep}
          hint={
            inherited ? undefined : 'This is for all its channels that have no period of their own, private ones too.'
          }
        />
        {keep === 'days' && (
          <Field
            label="Days"
            name="days"
            pointer="/retention_days"
            initial={own ? String(own) : undefined}
            hint="Before anything is removed, you see how much that is."
            inputMode="numeric"
          />
        )}
      </Form>
    </Dialog>
  );
}
