import { validate as isUuid } from 'uuid';
import { all, api } from '../api/client';
import type { Grant, GrantCreate, Group, Principal } from '../api/types';
import { agents, channels, displayName, me, principal, spaces } from '../state/directory';
import type { Option } from '../ui/Form';
import { matchesName } from '../ui/format';
import { useFresh } from '../ui/load';
import { personOption, searchActivePeople } from '../ui/people';

export const listGroups = () => all((query) => api.GET('/groups', { params: { query } }));
export const listApps = () => all((query) => api.GET('/apps', { params: { query } }));

/** Groups and apps, of which no event tells. Only owners can list apps. */
export function useSubjects() {
  return useFresh(async () => {
    const [groups, apps] = await Promise.all([listGroups(), me().owner ? listApps() : []]);
    return new Subjects(groups, apps);
  });
}

/** Everything that can hold a grant. */
export class Subjects {
  constructor(
    readonly groups: Group[],
    readonly apps: Principal[],
  ) {}

  /** Names a principal, group, space or channel. It may be given any text, such as a detail of the audit log. */
  name(id: string | undefined): string | undefined {
    const channel = channels.get(id);
    const known =
      this.apps.find((app) => app.id === id)?.display_name ??
      this.groups.find((group) => group.id === id)?.name ??
      spaces.get(id)?.name ??
      (channel?.name && `#${channel.name}`);
    if (known !== undefined || !isUuid(id)) return known;
    const who = principal(id);
    return who && displayName(who);
  }

  /** Finds groups and people, and with `bots` agents and apps too, as choices that `subjectOf` reads back. */
  async search(text: string, { bots = false } = {}): Promise<Option[]> {
    const groups = this.groups.map(({ id, name, built_in }): Option => [
      `group:${id}`,
      built_in ? 'Everyone' : `${name} (group)`,
    ]);
    const humans = (await searchActivePeople(text)).map(personOption).map(([id, name]): Option => [`user:${id}`, name]);
    const programs = (bots ? [...agents.values(), ...this.apps] : [])
      .filter((bot) => !bot.disabled)
      .map((bot): Option => [`${bot.kind}:${bot.id}`, `${bot.display_name} (${bot.kind})`]);
    const matching = (options: Option[]) => options.filter(([, name]) => matchesName(text, name));
    return [...matching(groups), ...humans, ...matching(programs)];
  }
}

export function subjectOf(option: string): Pick<GrantCreate, 'subject_kind' | 'subject_id'> {
  const [subject_kind, subject_id] = option.split(':') as [GrantCreate['subject_kind'], string];
  return { subject_kind, subject_id };
}

const levels = { read: 'Read', write: 'Write', trigger: 'Write and start agents' };
const capabilities = { upload: 'upload', approve_actions: 'approve', manage: 'manage' };

export const levelOptions = Object.entries(levels);

export const describeRights = (rights: Pick<Grant, 'level' | 'capabilities'>) =>
  [levels[rights.level], ...rights.capabilities.map((name) => capabilities[name])].join(', ');

export const agentOptions = () => agents.values().map(({ id, display_name }): Option => [id, display_name]);
