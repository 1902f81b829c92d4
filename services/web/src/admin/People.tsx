import { Crown, KeyRound, Link, Pencil, Plus, UserCheck, UserX } from 'lucide-preact';
import { handleHint } from '../account/SignIn';
import { api, call } from '../api/client';
import type { Principal } from '../api/types';
import { byName, people } from '../state/directory';
import { attempt, request } from '../ui/actions';
import { Avatar } from '../ui/Avatar';
import { Label, Row, Rows, Secret, Section } from '../ui/controls';
import { confirmThen, Dialog, FormDialog, openDialog } from '../ui/Dialog';
import { Field, useSteps, type Values } from '../ui/Form';
import { formatMoment } from '../ui/format';
import { Menu, MenuItem } from '../ui/Menu';
import { TokenList, TokensMadeBy } from './Tokens';

export function People() {
  const add = (
    <button class="button primary" onClick={() => openDialog(<NewPerson />)}>
      <Plus /> Add a person
    </button>
  );
  return (
    <Section title="People" about="Nobody can register. You add a person and hand them a sign-in link." action={add}>
      <Rows empty="">
        {people
          .values()
          .sort(byName)
          .map((person) => (
            <PersonRow key={person.id} person={person} />
          ))}
      </Rows>
    </Section>
  );
}

async function showSignInLink(person: Principal): Promise<void> {
  const link = await call(api.POST('/users/{user_id}/sign-in-links', { params: { path: { user_id: person.id } } }));
  openDialog(
    <Dialog title={`Sign-in link for ${person.display_name}`}>
      <p>
        Send it in private: whoever has it can sign in as {person.display_name}. It works once, until{' '}
        {formatMoment(link.expires_at)}.
      </p>
      <Secret what="Link" value={location.origin + link.url} />
    </Dialog>,
  );
}

export const nameAndHandle = (values: Values) => ({
  display_name: values.text('name'),
  handle: values.text('handle').trim().replace(/^@/, ''),
});

export function NewPerson() {
  const step = useSteps();
  async function create(values: Values) {
    const person = await step('person', () => call(api.POST('/users', { body: nameAndHandle(values) })));
    people.put(person);
    await showSignInLink(person);
  }
  return (
    <FormDialog title="Add a person" submit="Add and get a link" onSubmit={create}>
      <Field label="Name" name="name" />
      <Field label="Handle" name="handle" hint={handleHint} verbatim />
    </FormDialog>
  );
}

export function askForName(current: string, save: (name: string) => Promise<unknown>): void {
  openDialog(
    <FormDialog title={`Rename ${current}`} submit="Rename" onSubmit={(values) => save(values.text('name'))}>
      <Field label="Name" name="name" initial={current} />
    </FormDialog>,
  );
}

function PersonRow({ person }: { person: Principal }) {
  const { id: user_id, display_name: name, owner, disabled } = person;
  const params = { path: { user_id } };
  const rename = () =>
    askForName(name, (display_name) => call(api.PATCH('/users/{user_id}', { params, body: { display_name } })));
  const promote = () =>
    confirmThen(
      `Make ${name} an owner?`,
      'Owners read every channel, private ones too, and manage everyone, you included.',
      'Make owner',
      () => call(api.POST('/owners', { body: { user_id } })),
    );
  const demote = () =>
    confirmThen(`Remove ${name} as owner?`, 'They keep only what grants give them.', 'Remove', () =>
      call(api.DELETE('/owners/{user_id}', { params })),
    );
  const disable = (
    <FormDialog
      title={`Disable ${name}?`}
      submit="Disable"
      danger
      onSubmit={() => call(api.POST('/users/{user_id}/disable', { params }))}
    >
      <p>Their logins, their own tokens and their runs end at once. Their messages stay.</p>
      <TokensMadeBy person={person} />
    </FormDialog>
  );
  return (
    <Row
      lead={<Avatar of={person} />}
      title={
        <>
          {name} {owner && <Label tone="good">Owner</Label>} {disabled && <Label>Disabled</Label>}
        </>
      }
      detail={`@${person.handle}`}
    >
      <Menu label={`Actions for ${name}`}>
        {!disabled && (
          <MenuItem icon={Link} onClick={() => attempt(showSignInLink(person))}>
            New sign-in link
          </MenuItem>
        )}
        <MenuItem icon={Pencil} onClick={rename}>
          Rename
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
        {!disabled && (
          <MenuItem icon={Crown} onClick={owner ? demote : promote}>
            {owner ? 'Remove as owner' : 'Make owner'}
          </MenuItem>
        )}
        {disabled ? (
          <MenuItem icon={UserCheck} onClick={() => request(api.POST('/users/{user_id}/enable', { params }))}>
            Enable
          </MenuItem>
        ) : (
          <MenuItem icon={UserX} danger onClick={() => openDialog(disable)}>
            Disable
          </MenuItem>
        )}
      </Menu>
    </Row>
  );
}
