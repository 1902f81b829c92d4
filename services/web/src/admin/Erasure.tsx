// Erasing a person: the dialog that asks, and the row that tells how far it is.
import { Trash2 } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { Erasure, ErasureMessages, Principal } from '../api/types';
import { ExportRows } from '../exports/ExportRows';
import { Avatar } from '../ui/Avatar';
import { Row } from '../ui/controls';
import { FormDialog, openDialog } from '../ui/Dialog';
import { FieldError } from '../ui/faults';
import { Field, Select, type Values } from '../ui/Form';
import { allOf, count, formatMoment } from '../ui/format';
import { useFresh, useLoad } from '../ui/load';
import { Menu, MenuItem } from '../ui/Menu';
import './erasure.css';

/** How often the row asks while an erasure is under way. No event tells of its progress. */
const pollMs = 1000;

const paramsOf = (person: Principal) => ({ path: { user_id: person.id } });

/** Asks before a disabled person is erased, or before the messages of an erased one follow. */
export function ErasePerson({ person }: { person: Principal }) {
  const [messages, setMessages] = useState(person.erased ? 'delete' : '');
  const counts = useLoad(() => call(api.GET('/users/{user_id}/erasure/preview', { params: paramsOf(person) })), []);
  const shared = counts.value
    ? allOf([
        count(counts.value.messages, 'message'),
        count(counts.value.files, 'file'),
        count(counts.value.reactions, 'reaction'),
      ])
    : 'messages, files and reactions';
  const word = person.erased ? 'delete' : person.handle;

  async function erase(values: Values) {
    if (values.text('confirmation').trim().replace(/^@/, '').toLowerCase() !== word)
      throw new FieldError('confirmation', 'This does not match.');
    const body = { messages: messages as ErasureMessages };
    await call(api.POST('/users/{user_id}/erase', { params: paramsOf(person), body }));
  }

  return (
    <FormDialog
      title={person.erased ? 'Delete the messages of this person?' : `Erase ${person.display_name}?`}
      submit={person.erased ? 'Delete for good' : 'Erase for good'}
      danger
      onSubmit={erase}
    >
      <p class="callout warn">This cannot be undone.</p>
      {!person.erased && (
        <Select
          label={`Their ${shared}`}
          name="messages"
          placeholder="Choose"
          options={[
            ['keep', 'Keep them, without the name'],
            ['delete', 'Delete them'],
          ]}
          onChange={setMessages}
        />
      )}
      <section class="erasure-list" aria-label="What goes">
        <h3>What goes</h3>
        <ul>
          {messages === 'delete' && (
            <>
              <li>Their {shared}, also in archived channels and direct messages</li>
              <li>Their direct messages with agents, and the replies in them</li>
              <li>The titles that they gave, their answers to agents, and the steps of runs that they took part in</li>
            </>
          )}
          {!person.erased && (
            <>
              <li>Their name, handle, picture and every way to sign in</li>
              <li>Their access, groups, drafts, notes to themselves, saved texts, inbox and devices</li>
            </>
          )}
          <li>Every export that is waiting to be downloaded</li>
        </ul>
      </section>
      <section class="erasure-list" aria-label="What stays">
        <h3>What stays</h3>
        <ul>
          {messages === 'keep' && <li>Their {shared}, as those of “Deleted person”. You can delete them later.</li>}
          <li>
            What others and agents wrote, even where it quotes or names them
            {!person.erased && `, as in @${person.handle}`}
          </li>
          <li>The channels, hooks and schedules that they set up</li>
          <li>What they did, in the audit log, without their name</li>
          <li>Backups, and whatever has been downloaded</li>
        </ul>
      </section>
      {!person.erased && (
        <>
          <p>If they want a copy of their data, export and download it first.</p>
          <ExportRows subjects={[{ user_id: person.id }]} />
        </>
      )}
      <Field label={`Type ${word} to confirm`} name="confirmation" verbatim />
    </FormDialog>
  );
}

function describe({ finished_at, messages, steps, steps_done, deleted_messages }: Erasure): string {
  const deleted = `${count(deleted_messages, 'message')} deleted`;
  if (finished_at) return `Erased ${formatMoment(finished_at)} · ${messages === 'keep' ? 'messages kept' : deleted}`;
  const step = steps ? `, step ${Math.min(steps_done + 1, steps)} of ${steps}` : '';
  return `Being erased${step}${deleted_messages ? ` · ${deleted}` : ''}`;
}

/** What is left of a person in the list of people. */
export function ErasedRow({ person }: { person: Principal }) {
  const loaded = useFresh(() => call(api.GET('/users/{user_id}/erasure', { params: paramsOf(person) })));
  const { value: erasure, error, reload } = loaded;
  // Another owner's request for the messages raises the version of the person.
  useEffect(() => {
    if (erasure) reload();
  }, [person.version]);
  useEffect(() => {
    if (erasure ? erasure.finished_at : !error) return;
    const timer = setTimeout(reload, pollMs);
    return () => clearTimeout(timer);
  }, [erasure, error]);
  return (
    <Row lead={<Avatar of={person} />} title={person.display_name} detail={erasure && describe(erasure)}>
      {erasure?.messages === 'keep' && (
        <Menu label={`Actions for ${person.display_name}`}>
          <MenuItem icon={Trash2} danger onClick={() => openDialog(<ErasePerson person={person} />)}>
            Delete their messages
          </MenuItem>
        </Menu>
      )}
    </Row>
  );
}
