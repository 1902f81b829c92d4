import { Plus } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { AccessReason, Capability, Grant, GrantCreate, Level } from '../api/types';
import { channels, me, nameOf, principal, spaces } from '../state/directory';
import { Avatar, GuestLabel } from '../ui/Avatar';
import { Row, Rows, Section } from '../ui/controls';
import { confirmThen, FormDialog, openDialog } from '../ui/Dialog';
import { Check, Field, Select, type Option, type Values } from '../ui/Form';
import { formatMoment } from '../ui/format';
import { Paged, Pending, useLoad } from '../ui/load';
import { Picker } from '../ui/Picker';
import { describeRights, levelOptions, subjectOf, useSubjects, type Subjects } from './subjects';

export type Target = Pick<GrantCreate, 'target_kind' | 'target_id'>;

export const grant = (body: GrantCreate) => call(api.POST('/grants', { body }));

const placeOf = ({ target_kind, target_id }: Target, subjects: Subjects) =>
  target_kind === 'instance' ? 'all spaces' : (subjects.name(target_id) ?? `a ${target_kind}`);

export const AllGrants = () => <Grants />;

/** Says what an unsaved change of a channel's Private setting will do. */
export const pendingPrivacy = (willBePrivate: boolean) =>
  willBePrivate
    ? 'This channel becomes private once you save. Grants on its space, or on all spaces, then no longer reach it.'
    : 'This channel stops being private once you save. Grants on its space, or on all spaces, then reach it too.';

interface GrantsProps {
  target?: Target;
  /** Is set while the target's Private setting has been changed and not saved. */
  willBePrivate?: boolean;
}

/** The grants on one space or channel, or without a target all of them. */
export function Grants({ target, willBePrivate }: GrantsProps) {
  const loading = useSubjects();
  const subjects = loading.value;
  if (!subjects) return <Pending of={loading} />;
  return (
    <Section
      title="Grants"
      about="Rights add up from all spaces, to a space, to a channel. A private channel counts only its own grants."
      action={
        <button
          class="button primary"
          onClick={() => openDialog(<NewGrant subjects={subjects} target={target} willBePrivate={willBePrivate} />)}
        >
          <Plus /> Give access
        </button>
      }
    >
      <Paged list={(page) => api.GET('/grants', { params: { query: { ...page, ...target } } })}>
        {(grants) => (
          <Rows empty="No grants here. Choose Give access to let someone in.">
            {grants.map((item) => (
              <GrantRow key={item.id} item={item} subjects={subjects} />
            ))}
          </Rows>
        )}
      </Paged>
    </Section>
  );
}

function GrantRow({ item, subjects }: { item: Grant; subjects: Subjects }) {
  const who = subjects.name(item.subject_id) ?? `An ${item.subject_kind}`;
  const holder = item.subject_kind === 'user' || item.subject_kind === 'agent' ? principal(item.subject_id) : undefined;
  const facts = [
    describeRights(item),
    item.expires_at && `until ${formatMoment(item.expires_at)}`,
    `given by ${nameOf(item.created_by)}`,
    item.reason,
  ];
  const revoke = () =>
    confirmThen(
      'Revoke this grant?',
      `${who} loses at once what it gives on ${placeOf(item, subjects)}.`,
      'Revoke',
      () => call(api.POST('/grants/{grant_id}/revoke', { params: { path: { grant_id: item.id } } })),
    );
  return (
    <Row
      lead={<Avatar of={holder ?? subjects.apps.find(({ id }) => id === item.subject_id)} />}
      title={
        <>
          {who} {holder && <GuestLabel of={holder} />} <span class="muted">on {placeOf(item, subjects)}</span>
        </>
      }
      detail={facts.filter(Boolean).join(' · ')}
    >
      <button class="button small" onClick={revoke}>
        Revoke
      </button>
    </Row>
  );
}

function targetOptions(): Option[] {
  const inSpaces = spaces.values().flatMap((space): Option[] => [
    [`space:${space.id}`, space.name],
    ...channels
      .values()
      .filter(({ space_id }) => space_id === space.id)
      .map(({ id, name }): Option => [`channel:${id}`, `${space.name} / ${name}`]),
  ]);
  return [...inSpaces, ['instance', 'All spaces']];
}

function NewGrant({ subjects, target, willBePrivate }: GrantsProps & { subjects: Subjects }) {
  const [level, setLevel] = useState('write');
  const [draft, setDraft] = useState<GrantCreate>();
  const requestFrom = (values: Values): GrantCreate => {
    const [target_kind, target_id] = values.text('target').split(':') as [Target['target_kind'], string?];
    return {
      ...subjectOf(values.text('subject')),
      ...(target ?? { target_kind, target_id }),
      level: values.text('level') as Level,
      capabilities: values.all('capability') as Capability[],
      expires_at: values.endOfDay('until'),
      reason: values.text('reason') || undefined,
    };
  };
  return (
    <FormDialog
      title="Give access"
      submit="Give access"
      onSubmit={(values) => grant(requestFrom(values))}
      onChange={(values) =>
        setDraft(values.text('subject') ? { ...requestFrom(values), reason: undefined } : undefined)
      }
    >
      <Picker label="Who" name="subject" search={(text) => subjects.search(text, { bots: me().owner })} />
      {!target && <Select label="Where" name="target" options={targetOptions()} />}
      <Select label="Level" name="level" initial={level} options={levelOptions} onChange={setLevel} />
      <fieldset>
        <legend>Also</legend>
        {level !== 'read' && <Check name="capability" value="upload" label="Upload files" initial />}
        {level === 'trigger' && (
          <Check name="capability" value="approve_actions" label="Approve what agents ask to do" />
        )}
        <Check
          name="capability"
          value="manage"
          label="Manage"
          hint="Settings, pins, other people's messages and access."
        />
      </fieldset>
      <Field label="Until" name="until" type="date" optional />
      <Field label="Reason" name="reason" optional />
      {/* The server judges a grant by the saved settings, so its preview would mislead while they are about to change. */}
      {willBePrivate === undefined ? (
        draft && <AlreadyHeld draft={draft} subjects={subjects} />
      ) : (
        <p class="callout warn" role="status">
          {pendingPrivacy(willBePrivate)}
        </p>
      )}
    </FormDialog>
  );
}

/** Warns if other rights make a grant pointless, or outlast its end. What the server refuses shows on submitting. */
function AlreadyHeld({ draft, subjects }: { draft: GrantCreate; subjects: Subjects }) {
  const preview = useLoad(() => call(api.POST('/grants/preview', { body: draft })), [JSON.stringify(draft)]).value;
  if (!preview?.reasons.length || (!preview.redundant && !draft.expires_at)) return null;
  const who = subjects.name(draft.subject_id) ?? `This ${draft.subject_kind}`;
  return (
    <p class="callout warn" role="status">
      {preview.redundant
        ? `This changes nothing, because ${who} has all of it already${draft.expires_at ? ', also after that date' : ''}.`
        : `${who} can still read here after that date.`}{' '}
      {explainReasons(preview.reasons, subjects)}.
    </p>
  );
}

const sources = {
  owner: 'Owns this server',
  operator: 'Is the default agent here',
  member: 'Is in this conversation',
  grant: 'Has a grant',
};

function explainGrant(given: Grant, names: Subjects): string {
  const through =
    given.subject_kind === 'group' ? `In the group ${names.name(given.subject_id) ?? ''}, which has` : 'Has';
  return `${through} a grant on ${placeOf(given, names)}${given.expires_at ? ` until ${formatMoment(given.expires_at)}` : ''}`;
}

function explainReasons(reasons: AccessReason[], names: Subjects | undefined): string {
  const lines = reasons.map((why) => (why.grant && names ? explainGrant(why.grant, names) : sources[why.source]));
  return [...new Set(lines)].join(' · ');
}

/** The grants follow this list, and must not be far below it. */
const readersPerPage = 20;

/** Who can see a channel, and why. */
export function WhoCanSee({ channelId: channel_id }: { channelId: string }) {
  const subjects = useSubjects().value;
  return (
    <Section title="Who can see this, and why">
      <Paged
        list={(page) =>
          api.GET('/channels/{channel_id}/access', {
            params: { path: { channel_id }, query: { ...page, limit: readersPerPage } },
          })
        }
      >
        {(entries) => (
          <Rows empty="Nobody.">
            {entries.map((entry) => (
              <Row
                key={entry.principal.id}
                lead={<Avatar of={entry.principal} />}
                title={
                  <>
                    {entry.principal.display_name} <GuestLabel of={entry.principal} />{' '}
                    <span class="muted">{describeRights(entry)}</span>
                  </>
                }
                detail={explainReasons(entry.reasons, subjects)}
              />
            ))}
          </Rows>
        )}
      </Paged>
    </Section>
  );
}
