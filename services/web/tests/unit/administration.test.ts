import { expect, test } from 'vitest';
import { describeEntry } from '../../src/admin/auditWording';
import { everything, givable } from '../../src/admin/rights';
import type { AuditEntry } from '../../src/api/types';

const names = new Map(Object.entries({ robin: 'Robin', sam: 'Sam', general: 'Support / #general', scout: 'Scout' }));

const say = (action: string, target_id: string, details: AuditEntry['details']) =>
  describeEntry(
    { id: '1', occurred_at: '', actor_id: 'robin', action, target_kind: 'principal', target_id, details },
    (id) => names.get(id ?? ''),
  );

const grant = { subject_kind: 'user', subject_id: 'sam', target_id: 'general', level: 'write' };

test.each<[string, string, AuditEntry['details'], string]>([
  [
    'import.finished',
    '',
    { format: 'Slack', people: '3', channels: '1', messages: '20' },
    'An import from Slack ended, and has brought 3 people and apps, 1 channel, and 20 messages.',
  ],
  [
    'channel.updated',
    'general',
    { changed: '[retention_days]', retention_days: '30' },
    'Robin changed the channel Support / #general: made it keep messages for 30 days.',
  ],
  [
    'space.updated',
    '',
    { name: 'Support', retention_days: '0' },
    'Robin changed the space Support: made it keep messages for good.',
  ],
  ['export.requested', 'sam', {}, 'Robin asked for an export of Sam.'],
  ['user.renamed', 'sam', { old_name: 'Sma', name: 'Sam' }, 'Robin renamed the person “Sma” to “Sam”.'],
  [
    'user.handle_changed',
    'sam',
    { old_handle: 'sma', handle: 'sam' },
    'Robin changed the handle of Sam from @sma to @sam.',
  ],
  [
    'user.disabled',
    'sam',
    { ended_logins: '2', ended_tokens: '1', ended_links: '0' },
    'Robin disabled Sam, which ended 2 logins and 1 token.',
  ],
  ['token.revoked', 'token', { name: 'Laptop', principal_id: 'scout' }, 'Robin revoked the token “Laptop” of Scout.'],
  ['group.deleted', 'group', { name: 'On call' }, 'Robin deleted the group “On call”.'],
  [
    'grant.created',
    'grant',
    { ...grant, capabilities: '[upload manage]' },
    'Robin gave Sam “Write, upload, manage” on Support / #general.',
  ],
  [
    'channel.updated',
    'general',
    { old_name: 'misc', name: 'general', changed: 'private topic', private: 'true', archived: 'false' },
    'Robin changed the channel Support / #general: renamed it from “misc” to “general”, made it private, and changed its topic.',
  ],
  ['access.denied', 'general', { action: 'channel.update' }, 'Robin was not allowed to update channels.'],
  [
    'instance.renamed',
    '',
    { old_name: 'Bothy', name: 'Example' },
    'Robin renamed this server from “Bothy” to “Example”.',
  ],
  ['user.login_ended', 'sam', {}, 'Robin signed out of one of their browsers.'],
  ['something.quite_new', 'sam', {}, 'Robin: something quite new.'],
])('%s is a sentence', (action, target, details, sentence) => {
  expect(say(action, target, details)).toBe(sentence);
});

test.each([
  ...['user.created', 'user.disabled', 'user.handle_changed', 'agent.switches_changed', 'owner.removed'],
  ...['group.created', 'group.renamed', 'group.deleted', 'token.created', 'token.revoked'],
  ...['space.created', 'space.updated', 'channel.created', 'channel.updated'],
])('%s from before names were recorded is a sentence too', (action) => {
  expect(say(action, 'gone', {})).toMatch(/^Robin (?!.*(undefined|“”| {2}))[^:]+\.$/);
});

test('a program is offered only writing and uploading', () => {
  for (const kind of ['app', 'agent'] as const) {
    const offer = givable(everything, kind);
    expect([offer.levels, offer.capabilitiesAt('write'), offer.capabilitiesAt('read')]).toEqual([
      ['read', 'write'],
      ['upload'],
      [],
    ]);
  }
  expect(givable(everything, 'user').capabilitiesAt('trigger')).toEqual(everything.capabilities);
});

test('a manager is offered only what they hold', () => {
  const offer = givable({ level: 'write', capabilities: ['manage'] }, 'group');
  expect([offer.levels, offer.capabilitiesAt('write')]).toEqual([['read', 'write'], ['manage']]);
});
