// Puts the entries of the audit log into sentences. Entries from before a detail was recorded lack it.
import type { AuditEntry, Capability, Level } from '../api/types';
import { describePeriod } from '../retention/periods';
import { allOf, count, formatMoment } from '../ui/format';
import { describeBudget } from './budgetRules';
import { describeRights } from './rights';

/** The filter's choices, each with the areas that it stands for. An area is the part of an action before its dot. */
export const topics: Record<string, string[]> = {
  People: ['user', 'owner', 'invitation'],
  Groups: ['group'],
  Access: ['grant'],
  'Spaces and channels': ['space', 'channel', 'thread'],
  'Agents and apps': ['agent', 'app', 'run'],
  'Hooks and schedules': ['hook', 'schedule'],
  Tokens: ['token'],
  Files: ['file'],
  Exports: ['export'],
  Refusals: ['access'],
  'This server': ['instance', 'import'],
};

type Details = Partial<Record<string, string>>;

interface Facts {
  actor: string;
  /** The present name of the target. */
  target: string;
  details: Details;
  /** Names what a detail holds the id of. */
  named: (detail: string, otherwise?: string) => string;
}

type Wording = (facts: Facts) => string;

const quoted = (name: string | undefined) => (name ? ` “${name}”` : '');
/** Who or what has given or taken an account or a membership. */
const cause = (d: Details, actor: string) =>
  d.invitation_id ? 'An invitation' : d.via === 'claim' ? 'Single sign-on' : actor;
const invitationIn = ({ name }: Details) => (name ? `the invitation${quoted(name)}` : 'an invitation');
const usingToken = (d: Details) => (d.token_id ? `, using the token${quoted(d.token_name)}` : '');
const until = ({ expires_at: end }: Details) => (end ? ` until ${formatMoment(end)}` : '');

function whatEnded({ ended_logins, ended_tokens, ended_links }: Details): string {
  const ended = Object.entries({ login: ended_logins, token: ended_tokens, 'sign-in link': ended_links })
    .filter(([, n]) => Number(n) > 0)
    .map(([what, n]) => count(Number(n), what));
  return ended.length ? `, which ended ${allOf(ended)}` : '';
}

function principalWordings(kind: string, noun: string): [string, Wording][] {
  return Object.entries<Wording>({
    created: ({ actor, target, details: d }) =>
      `${cause(d, actor)} added the ${d.guest === 'true' ? 'guest' : noun} ${d.handle ? `${d.name} (@${d.handle})` : target}${until(d)}`,
    disabled: ({ actor, target, details }) => `${actor} disabled ${target}${whatEnded(details)}`,
    enabled: ({ actor, target }) => `${actor} enabled ${target}`,
    renamed: ({ actor, target, details: d }) =>
      d.name ? `${actor} renamed the ${noun}${quoted(d.old_name)} to${quoted(d.name)}` : `${actor} renamed ${target}`,
    handle_changed: ({ actor, target, details: d }) =>
      `${actor} changed the handle of ${target}${d.handle ? ` from @${d.old_handle} to @${d.handle}` : ''}`,
  }).map(([verb, wording]) => [`${kind}.${verb}`, wording]);
}

/** What has changed of a hook or a schedule, by the name of the setting, where "changed its NAME" would not say it. */
const automationChanges: Partial<Record<string, Wording>> = {
  name: ({ details }) => `renamed it from${quoted(details.old_name)}`,
  sponsor_id: ({ named }) => `took it over from ${named('old_sponsor_id')}`,
  agent_id: ({ details, named }) => (details.agent_id ? `made it start ${named('agent_id')}` : 'removed its agent'),
  token: () => 'gave it a new address',
  cron: () => 'changed its times',
  at: () => 'changed its times',
};

const automaticPauses: Partial<Record<string, Wording>> = {
  sponsor_lost_rights: ({ named }) => `${named('sponsor_id')} no longer had the rights for it`,
  repeated_failures: () => 'its runs kept failing',
};

function automationWordings(kind: string): [string, Wording][] {
  const subject = ({ details, named }: Facts) =>
    `the ${kind}${quoted(details.name)} in ${named('channel_id', 'a channel')}`;
  const did = (verb: string) => (facts: Facts) => {
    const keys = facts.details.changed?.match(/\w+/g) ?? [];
    const changes = new Set(keys.map((key) => automationChanges[key]?.(facts) ?? `changed its ${words(key)}`));
    return `${facts.actor} ${verb} ${subject(facts)}${changes.size ? `: ${allOf([...changes])}` : ''}`;
  };
  return Object.entries<Wording>({
    created: did('created'),
    updated: did('changed'),
    resumed: did('resumed'),
    deleted: did('deleted'),
    fired: did('ran'),
    paused(facts) {
      const cause = automaticPauses[facts.details.paused_reason ?? '']?.(facts);
      return cause ? `The server paused ${subject(facts)}, because ${cause}` : did('paused')(facts);
    },
  }).map(([verb, wording]) => [`${kind}.${verb}`, wording]);
}

function grantIn({ details: d, named }: Facts): { who: string; what: string } {
  // The log holds a list as "[upload manage]".
  const capabilities = (d.capabilities?.match(/\w+/g) ?? []) as Capability[];
  const rights = describeRights({ level: d.level as Level, capabilities });
  return {
    who: d.subject_kind === 'group' ? `the group ${named('subject_id', 'that was deleted')}` : named('subject_id'),
    what: `“${rights}” on ${d.target_id ? named('target_id', `a ${d.target_kind}`) : 'all spaces'}`,
  };
}

const defaultAgent = ({ details, named }: Facts) =>
  details.operator_agent_id === 'none'
    ? 'removed its default agent'
    : `made ${named('operator_agent_id')} its default agent`;

/** What a channel's setting becomes when it is switched on, and off. */
const switches: Partial<Record<string, [on: string, off: string]>> = {
  private: ['made it private', 'opened it to its space'],
  read_only: ['made it read-only', 'allowed writing again'],
  archived: ['archived it', 'restored it from the archive'],
  require_mention: ['made agents wait for a mention', 'sent every message to the default agent'],
  thread_require_mention: [
    'made agents wait for a mention in threads',
    'let agents go on in threads without a mention',
  ],
  auto_thread: ['made agents answer in a thread', 'made agents answer in the channel'],
  allow_handoffs: ['let agents hand off to each other', 'forbade hand-offs between agents'],
  auto_join: ['put it into the sidebar of all its readers', 'left it to its readers to join'],
};

function settingChange(key: string, facts: Facts): string {
  const value = facts.details[key];
  if (key === 'operator_agent_id') return defaultAgent(facts);
  if (key === 'retention_days') return `made it keep messages ${describePeriod(Number(value))}`;
  if (key === 'posting') return value === 'managers' ? 'let only its managers post' : 'let all its writers post';
  return switches[key]?.[value === 'true' ? 0 : 1] ?? `changed its ${key === 'prompt' ? 'instructions' : words(key)}`;
}

function changed({ actor, target, details: d }: Facts, noun: string, settings: string[]): string {
  const changes = [...(d.old_name ? [`renamed it from${quoted(d.old_name)} to${quoted(d.name)}`] : []), ...settings];
  return `${actor} changed the ${noun} ${target}${changes.length ? `: ${allOf(changes)}` : ''}`;
}

const fileOf = ({ named }: Facts) => `a file of ${named('uploaded_by')}`;
const finding = (what: string) => (facts: Facts) =>
  `The check found ${what} in ${fileOf(facts)}${facts.details.signature ? ` (${facts.details.signature})` : ''}`;

function answered({ actor, details: d }: Facts): string {
  if (d.kind !== 'approval') return `${actor} answered an agent’s question`;
  return `${actor} ${d.approved === 'true' ? 'approved' : 'denied'} what an agent asked to do`;
}

function imported({ details: d }: Facts): string {
  const added = [
    count(Number(d.people), 'person or app', 'people and apps'),
    count(Number(d.channels), 'channel'),
    count(Number(d.messages), 'message'),
  ];
  return `An import from ${d.format} ended, and has brought ${allOf(added)}`;
}

const words = (code: string) => code.replace(/[._]/g, ' ');

/** What an action is about, where the plural of its area would not say it. */
const objects: Partial<Record<string, string>> = {
  access: 'who has access',
  audit: 'the audit log',
  dm: 'direct conversations',
  events: 'events',
  instance: 'this server',
  operator: 'default agents',
  personal: 'their drafts and read states',
  self: 'their own account',
  storage: 'the state of the file store',
  usage: 'usage',
  user: 'people',
};

/** "space.manage" becomes "manage spaces". */
function attempted(action = ''): string {
  const [area = '', verb = ''] = action.split('.').slice(-2);
  const verbs: Partial<Record<string, string>> = { react: 'react to', request_release: 'ask for the release of' };
  return `${verbs[verb] ?? words(verb)} ${objects[area] ?? `${words(area)}s`}`;
}

const wordings = new Map<string, Wording>([
  ...principalWordings('user', 'person'),
  ...principalWordings('agent', 'agent'),
  ...principalWordings('app', 'app'),
  ...automationWordings('hook'),
  ...automationWordings('schedule'),
  ...Object.entries<Wording>({
    'user.guest_changed': ({ actor, target, details }) =>
      `${actor} made ${target} a ${details.guest === 'true' ? 'guest' : 'colleague'}`,
    'user.expiry_changed': ({ actor, target, details }) =>
      `${actor} made the account of ${target} last${until(details) || ' without an end'}`,
    'user.erased': ({ actor, details }) =>
      `${actor} erased a person ${details.messages === 'keep' ? 'and kept' : 'with'} their messages`,
    'user.erasure_finished': ({ details }) =>
      `The erasure of a person ended, and has deleted ${count(Number(details.deleted_messages), 'message')}`,
    'user.password_set': ({ target }) => `A new password was set for ${target}`,
    'user.password_removed': ({ target }) => `Single sign-on replaced the password of ${target}`,
    'user.identity_linked': ({ target, details }) => `${target} was linked to an account at ${details.issuer}`,
    'user.identity_unlinked': ({ target, details }) => `${target} was unlinked from their account at ${details.issuer}`,
    'user.login_ended': ({ actor }) => `${actor} signed out of one of their browsers`,
    'user.sign_in_link_created': ({ actor, target, details }) =>
      `${actor} made a sign-in link for ${target}${usingToken(details)}`,
    'user.sign_in_link_used': ({ target }) => `The sign-in link for ${target} was used`,
    'user.imported': ({ details }) =>
      `An import added ${count(Number(details.count), 'person or app', 'people and apps')}`,
    'invitation.created': ({ actor, details: d }) =>
      `${actor} made ${invitationIn(d)} for ${count(Number(d.max_uses), d.guest === 'true' ? 'guest' : 'colleague')}${until(d)}${usingToken(d)}`,
    'invitation.used': ({ details, named }) => `${named('user_id', 'Someone')} joined with ${invitationIn(details)}`,
    'invitation.revoked': ({ actor, details }) => `${actor} revoked ${invitationIn(details)}`,
    'owner.added': ({ actor, target }) => `${actor} made ${target} an owner`,
    'owner.removed': ({ actor, target, details }) => `${actor} removed ${target} as owner${whatEnded(details)}`,
    'agent.switches_changed': ({ actor, target, details: { supports_files_out: files, direct_messages: direct } }) =>
      direct
        ? `${actor} ${direct === 'true' ? 'allowed' : 'forbade'} direct messages to ${target}`
        : `${actor} ${files ? (files === 'true' ? 'allowed' : 'forbade') : 'changed the right of'} ${target} to send files`,
    'agent.budget_changed': ({ actor, target, details }) =>
      `${actor} set the budget of ${target} to ${describeBudget(details)}`,
    'group.created': ({ actor, target, details }) => `${actor} created the group${quoted(details.name ?? target)}`,
    'group.renamed': ({ actor, target, details: d }) =>
      `${actor} renamed the group${quoted(d.old_name ?? target)}${d.name ? ` to${quoted(d.name)}` : ''}`,
    'group.deleted': ({ actor, details: d }) => `${actor} deleted ${d.name ? 'the' : 'a'} group${quoted(d.name)}`,
    'group.member_added': ({ actor, target, named, details }) =>
      `${cause(details, actor)} added ${named('user_id')} to the group ${target}`,
    'group.member_removed': ({ actor, target, named, details }) =>
      `${cause(details, actor)} took ${named('user_id')} out of the group ${target}`,
    'token.created': ({ actor, details: d, named }) =>
      `${actor} made ${d.name ? 'the' : 'a'} token${quoted(d.name)} for ${named('principal_id')}`,
    'token.revoked': ({ actor, details: d, named }) =>
      `${actor} revoked ${d.name ? 'the' : 'a'} token${quoted(d.name)} of ${named('principal_id')}`,
    'grant.created': (facts) =>
      `${facts.actor} gave ${grantIn(facts).who} ${grantIn(facts).what}${until(facts.details)}`,
    'grant.revoked': (facts) => `${facts.actor} revoked ${grantIn(facts).what} from ${grantIn(facts).who}`,
    'grant.expired': (facts) => `The grant of ${grantIn(facts).what} to ${grantIn(facts).who} ran out`,
    'space.created': ({ actor, target, details }) => `${actor} created the space${quoted(details.name ?? target)}`,
    'space.updated': (facts) =>
      changed(
        facts,
        'space',
        ['operator_agent_id', 'retention_days']
          .filter((key) => facts.details[key])
          .map((key) => settingChange(key, facts)),
      ),
    'channel.created': ({ actor, target, details: d }) =>
      `${actor} created the channel ${target}${d.name && !target.includes(`#${d.name}`) ? ` as${quoted(d.name)}` : ''}`,
    'channel.updated': (facts) => {
      const keys = facts.details.changed?.match(/\w+/g) ?? [];
      return changed(
        facts,
        'channel',
        keys.map((key) => settingChange(key, facts)),
      );
    },
    'thread.moved': ({ actor, named }) =>
      `${actor} moved a thread from ${named('from_channel_id', 'a channel')} to ${named('to_channel_id', 'a channel')}`,
    'run.answered': answered,
    'run.retried': ({ actor, named }) => `${actor} retried a run that ${named('triggered_by')} had started`,
    'run.revoked': ({ named }) =>
      `A change of rights ended a run of ${named('agent_id', 'an agent')} that ${named('triggered_by')} had started`,
    'file.malware_detected': finding('malware'),
    'file.suspicious': finding('something suspicious'),
    'file.request_release': ({ actor }) => `${actor} asked for the release of a file from quarantine`,
    'file.release': (facts) => `${facts.actor} released ${fileOf(facts)} from quarantine`,
    'file.decline_release': (facts) => `${facts.actor} declined to release ${fileOf(facts)}`,
    'instance.renamed': ({ actor, details: d }) =>
      `${actor} renamed this server${d.old_name ? ` from${quoted(d.old_name)}` : ''} to${quoted(d.name)}`,
    'instance.logo_uploaded': ({ actor }) => `${actor} uploaded a logo for this server`,
    'instance.logo_removed': ({ actor }) => `${actor} removed the logo of this server`,
    'export.requested': ({ actor, target }) => `${actor} asked for an export of ${target}`,
    'export.downloaded': ({ actor, target }) => `${actor} downloaded an export of ${target}`,
    'export.made_on_host': ({ target }) => `An export of ${target} was begun with a command on the host`,
    'import.finished': imported,
    'access.denied': ({ actor, details: d }) =>
      `${actor} was not allowed to ${attempted(d.action)}${d.limit_reached ? '. More refusals in that hour are not recorded' : ''}`,
  }),
]);

const unknownTargets: Partial<Record<string, string>> = {
  principal: 'someone',
  user: 'someone',
  group: 'that was deleted',
};

/** Says what an entry records. `nameOf` names the principal, group, space or channel with an id, if it can. */
export function describeEntry(entry: AuditEntry, nameOf: (id: string | undefined) => string | undefined): string {
  const details: Details = entry.details;
  const facts: Facts = {
    actor: entry.actor_id ? (nameOf(entry.actor_id) ?? 'Someone') : 'The server',
    get target() {
      return nameOf(entry.target_id) ?? details.name ?? unknownTargets[entry.target_kind] ?? 'that is gone';
    },
    details,
    named: (detail, otherwise = 'someone') => nameOf(details[detail]) ?? otherwise,
  };
  return `${wordings.get(entry.action)?.(facts) ?? `${facts.actor}: ${words(entry.action)}`}.`;
}
