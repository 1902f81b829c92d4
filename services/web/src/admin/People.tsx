import { Crown, Download, KeyRound, Link, Pencil, Plus, Trash2, UserCheck, UserX } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { Identity, Principal } from '../api/types';
import { ExportDialog } from '../exports/ExportDialog';
import { countNewcomers, newcomersPath } from '../people/newcomers';
import { address, navigate } from '../router';
import { accountName } from '../signon/identities';
import { UnlinkItem, useIdentities } from '../signon/owners';
import { byName, people } from '../state/directory';
import { attempt, request } from '../ui/actions';
import { AccountLabels, Avatar } from '../ui/Avatar';
import { Label, Row, Rows, Section, Tabs } from '../ui/controls';
import { confirmThen, Dialog, FormDialog, openDialog } from '../ui/Dialog';
import { Field } from '../ui/Form';
import { formatMoment } from '../ui/format';
import { Paged, useFresh } from '../ui/load';
import { Menu, MenuItem } from '../ui/Menu';
import { EditPerson, RenewPerson } from './EditPerson';
import { ErasedRow, ErasePerson } from './Erasure';
import { Newcomers } from './Newcomers';
import { NewPerson, showSignInLink } from './NewPerson';
import { EnableFormerOwner, RemoveOwner } from './Ownership';
import { TokenList, TokensMadeBy } from './Tokens';

export function People() {
  const filter = address.value.searchParams.has('newcomers') ? 'Not signed in yet' : 'All';
  const setFilter = (chosen: string) => navigate(chosen === 'All' ? '/admin/people' : newcomersPath, 'replace');
  const counts = useFresh(countNewcomers).value;
  const add = (
    <button class="button primary" onClick={() => openDialog(<NewPerson />)}>
      <Plus /> Add a person
    </button>
  );
  return (
    <Section
      title="People"
      about="Add a person and hand them a sign-in link, or let many join under Invitations."
      action={add}
    >
      {!!counts?.imported && (
        <Tabs label="Show" options={['All', 'Not signed in yet']} value={filter} onChange={setFilter} />
      )}
      {counts?.imported && filter !== 'All' ? <Newcomers counts={counts} /> : <AllPeople />}
    </Section>
  );
}

function AllPeople() {
  const [typed, setTyped] = useState('');
  const identities = useIdentities();
  async function list(page: { cursor?: string }) {
    const answer = await api.GET('/users', { params: { query: { ...page, q: typed || undefined } } });
    people.keep(answer.data?.items ?? []);
    return answer;
  }
  return (
    <>
      <input
        type="search"
        aria-label="Find people"
        placeholder="Find people"
        maxLength={200}
        onInput={(event) => setTyped(event.currentTarget.value.trim())}
      />
      <Paged list={list} subject={[typed]}>
        {(listed, complete) => {
          const current = listed.map((person) => people.get(person.id) ?? person);
          // The server lists the oldest first, and sorting only some would scatter each further page among them.
          if (complete && !typed) current.sort(byName);
          return (
            <Rows empty="Nobody matches. Type the start of a name or a handle.">
              {current.map((person) =>
                person.erased ? (
                  <ErasedRow key={person.id} person={person} />
                ) : (
                  <PersonRow key={person.id} person={person} identity={identities?.get(person.id)} />
                ),
              )}
            </Rows>
          );
        }}
      </Paged>
    </>
  );
}

export function askForName(current: string, save: (name: string) => Promise<unknown>, pointer?: string): void {
  openDialog(
    <FormDialog title={`Rename ${current}`} submit="Rename" onSubmit={(values) => save(values.text('name'))}>
      <Field label="Name" name="name" pointer={pointer} initial={current} />
    </FormDialog>,
  );
}

function PersonRow({ person, identity }: { person: Principal; identity?: Identity }) {
  const { id: user_id, display_name: name, owner, disabled } = person;
  const params = { path: { user_id } };
  const endedAt = person.expires_at && Date.parse(person.expires_at) <= Date.now() ? person.expires_at : undefined;
  function enable() {
    if (owner) openDialog(<EnableFormerOwner person={person} />);
    else if (endedAt) openDialog(<RenewPerson person={person} endedAt={endedAt} />);
    else request(api.POST('/users/{user_id}/enable', { params }));
  }
  const promote = () =>
    confirmThen(
      `Make ${name} an owner?`,
      'Owners read every channel, private ones too, and manage everyone, you included.',
      'Make owner',
      () => call(api.POST('/owners', { body: { user_id } })),
    );
  const demote = () => openDialog(<RemoveOwner person={person} />);
  const disable = (
    <FormDialog
      title={`Disable ${name}?`}
      submit="Disable"
      danger
      onSubmit={() => call(api.POST('/users/{user_id}/disable', { params }))}
    >
      <p>
        Their logins, their own tokens, their runs and the invitations and sign-in links that they made end at once.
        Their messages stay.
      </p>
      <p>
        Hooks and schedules that they sponsor pause, and such a hook refuses what is sent to it. To lose nothing, take
        them over first, under Automations in their channels.
      </p>
      <TokensMadeBy person={person} />
    </FormDialog>
  );
  return (
    <Row
      lead={<Avatar of={person} />}
      title={
        <>
          {name} <AccountLabels of={person} />{' '}
          {owner && (disabled ? <Label>Former owner</Label> : <Label tone="good">Owner</Label>)}
        </>
      }
      detail={[
        `@${person.handle}`,
        person.expires_at && `until ${formatMoment(person.expires_at)}`,
        identity && `single sign-on as ${accountName(identity)}`,
      ]
        .filter(Boolean)
        .join(' · ')}
    >
      <Menu label={`Actions for ${name}`}>
        {!disabled && (
          <MenuItem icon={Link} onClick={() => attempt(showSignInLink(person))}>
            New sign-in link
          </MenuItem>
        )}
        <MenuItem icon={Pencil} onClick={() => openDialog(<EditPerson person={person} />)}>
          Edit
        </MenuItem>
        <MenuItem
          icon={KeyRound}
          onClick={() =>
            openDialog(
              <Dialog title={name} look="wide">
                <TokenList of={person} />
              </Dialog>,
            )
          }
        >
          Tokens
        </MenuItem>
        <MenuItem
          icon={Download}
          onClick={() =>
            openDialog(<ExportDialog title={`Export the data of ${name}`} subject={{ user_id: person.id }} />)
          }
        >
          Export data
        </MenuItem>
        {identity && <UnlinkItem person={person} identity={identity} />}
        {!disabled && !person.guest && (
          <MenuItem icon={Crown} onClick={owner ? demote : promote}>
            {owner ? 'Remove as owner' : 'Make owner'}
          </MenuItem>
        )}
        {disabled ? (
          <MenuItem icon={UserCheck} onClick={enable}>
            Enable
          </MenuItem>
        ) : (
          <MenuItem icon={UserX} danger onClick={() => openDialog(disable)}>
            Disable
          </MenuItem>
        )}
        {disabled && (
          <MenuItem icon={Trash2} danger onClick={() => openDialog(<ErasePerson person={person} />)}>
            Erase
          </MenuItem>
        )}
      </Menu>
    </Row>
  );
}
