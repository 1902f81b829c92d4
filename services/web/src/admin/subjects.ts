import { all, api } from '../api/client';
import type { Grant, GrantCreate, Group, Principal } from '../api/types';
import { activePeople, agents, channels, displayName, me, principal, spaces } from '../state/directory';
import type { Option } from '../ui/Form';
import { useFresh } from '../ui/load';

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

  /** Names a principal, group, space or channel. */
  name(id: string | undefined): string | undefined {
    const who = principal(id) ?? this.apps.find((app) => app.id === id);
    const channel = channels.get(id);
    return (
      (who && displayName(who)) ??
      this.groups.find((group) => group.id === id)?.name ??
      spaces.get(id)?.name ??
      (channel?.name && `#${channel.name}`)
    );
  }

  /** Groups and people, as choices that `subjectOf` reads back. */
  humanOptions(): Option[] {
    return [
      ...this.groups.map(({ id, name, built_in }): Option => [
        `group:${id}`,
        built_in ? 'Everyone' : `${name} (group)`,
      ]),
      ...activePeople().map((who): Option => [`user:${who.id}`, `${displayName(who)} (@${who.handle})`]),
    ];
  }

  botOptions(): Option[] {
    return [...agents.values(), ...this.apps]
      .filter((bot) => !bot.disabled)
      .map((bot) => [`${bot.kind}:${bot.id}`, `${bot.display_name} (${bot.kind})`]);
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
