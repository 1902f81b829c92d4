// The one place that turns a failure into a sentence for people. The server's `detail` is written for operators and
// programs, with configuration keys and names of members, so no screen shows it. The exception is what is wrong with a
// cron expression, which only the server can tell and which it words for people.
import { count, formatBytes } from '../ui/format';
import type { FieldError, FieldErrorCode, Problem, ProblemCode, ProblemReason } from './types';

/** A sentence, or one that names the limit that the answer gives. */
type Wording = string | ((limit: number) => string);

/** For what only a program that is out of step with the server can cause. */
const outOfStep = 'The server did not understand this page. Reload it and try again.';

const howToLink = 'Sign in another way and link it under Your settings, or ask an owner for a sign-in link.';
const notEnded = 'This run has not ended yet.';
const ended = 'This run has already ended.';
const sendAgain = 'The file did not arrive whole. Attach it again.';

/** By `code`, for an answer that has no known reason. */
export const byCode: Record<ProblemCode, Wording> = {
  validation_failed: outOfStep,
  unauthenticated: 'You are no longer signed in. Sign in again.',
  forbidden: 'You are not allowed to do this.',
  scope_missing: 'You are not allowed to do this.',
  channel_read_only: 'This channel is read-only.',
  feature_disabled: 'An owner has turned this off.',
  not_found: 'This does not exist, or you have no access to it.',
  method_not_allowed: outOfStep,
  conflict: 'This does not fit with what is there now. Reload the page and try again.',
  invalid_state_transition: 'This has changed in the meantime, so that is no longer possible.',
  last_owner: 'This is the last active owner. Make someone else an owner first.',
  already_started: 'This run has already started.',
  run_not_active: ended,
  file_not_ready: 'The file has not been checked yet. Try again shortly.',
  file_blocked: 'The file did not pass its check.',
  gone: 'This is no longer there. Start again.',
  resync_required: 'This page is out of date. Reload it.',
  version_conflict: 'Someone has changed this in the meantime. Look at the new state, then try again.',
  payload_too_large: 'This is too large to send.',
  unsupported_media_type: 'This type of file is not allowed here.',
  range_not_satisfiable: 'This part of the file cannot be loaded. Reload the page.',
  idempotency_key_reuse: 'This was already sent in another form. Look whether it has arrived.',
  rate_limited: 'That was too much at once. Wait a moment and try again.',
  internal: 'Something went wrong on the server. Try again, and tell an owner if it keeps failing.',
  unavailable: 'The server cannot do this right now. Try again shortly.',
};

/** By `reason`. */
export const byReason: Record<ProblemReason, Wording> = {
  // Rights.
  level_insufficient: 'Your access here does not allow this. Ask someone who manages this place.',
  capability_missing: 'You lack the right to do this here. Ask someone who manages this place.',
  owner_only: 'Only an owner can do this.',
  managers_only: 'Only those who manage this channel post here. Reply in a thread instead.',
  audience_wider: 'An agent cannot write here, because people read here who cannot read its thread.',
  scope_missing: 'You are not allowed to do this.',
  channel_archived: 'This channel is archived.',
  cross_origin: 'This page was opened under an address that the server does not know. Tell whoever runs the server.',

  // Accounts.
  login_required: 'Sign in again to do this, or ask an owner for a sign-in link.',
  login_failed:
    'The handle or the password is wrong, or the account is disabled. An owner can make you a new sign-in link.',
  too_many_attempts: 'Too many wrong passwords for this handle. Wait a while, or ask an owner for a sign-in link.',
  link_unusable: 'This link was already used, has expired, was withdrawn or is incomplete. Ask an owner for a new one.',
  invitation_expired: 'This invitation has ended. Ask whoever sent it for a new one.',
  invitation_used_up: 'As many people have joined as this invitation allows. Ask whoever sent it for a new one.',
  invitation_revoked: 'This invitation was withdrawn. Ask whoever sent it for a new one.',
  invitation_unknown: 'This invitation is unknown here. Check that you have the whole link.',
  passwords_off: 'Passwords are turned off here. Reload the page, and use single sign-on.',
  flow_unusable: 'This sign-in was already used, took too long or began in another browser. Start again.',
  provider_unavailable: 'The sign-in service does not answer. Try again shortly.',
  provider_refused: 'The sign-in service has not confirmed who you are. Try again, or tell whoever runs the server.',
  group_required: 'That account is not in the group that may sign in here. Ask an owner.',
  identity_unknown: `Nobody here is linked to that account. ${howToLink}`,
  identity_resembles_person: `A person here already has that name or address. ${howToLink}`,
  identity_taken: 'That account is linked to another person here. An owner can unlink it.',
  account_closed: 'Your account here has ended or is disabled. Ask an owner.',
  last_way_in: 'This is your only way to sign in, so it stays linked.',
  handle_taken: 'A person, agent or app already has this handle.',
  name_taken: 'This name is already taken. Choose another.',
  built_in_group: 'This group always holds all active people but guests, and cannot be changed.',
  owner_unlimited: 'An owner cannot be a guest, and an owner’s account cannot have an end.',
  account_ended: 'This account has ended. Move or clear its last day first.',
  erased: 'This person has been erased, which cannot be undone.',
  not_disabled: 'Only a disabled person can be erased. Disable them first.',
  not_a_person: 'Only a person can be erased.',
  disabled: 'This account is disabled. Enable it first.',
  secret_not_replayable: 'This was already made, and its secret is shown only once. Revoke it and make a new one.',

  // Messages.
  text_too_long: (limit) => `The text is longer than ${formatBytes(limit)}. Shorten it, or attach it as a file.`,
  message_deleted: 'This message has been deleted.',
  thread_exists: 'This message already has a thread.',
  too_many_saved_texts: (limit) => `This list is full at ${count(limit, 'saved text')}. Delete one first.`,

  // Files.
  file_too_large: (limit) => `The file is larger than the limit of ${formatBytes(limit)}.`,
  quota_exceeded: (limit) => `Your files would take more than your ${formatBytes(limit)}. Delete some first.`,
  too_many_uploads: 'You have too many unfinished uploads. Wait for one to finish, or remove one.',
  upload_ended: 'The upload was cancelled or was not finished in time. Attach the file again.',
  upload_incomplete: sendAgain,
  size_mismatch: sendAgain,
  checksum_mismatch: sendAgain,
  part_conflict: 'The file has changed since its upload began. Attach it again.',
  aborted: 'The upload was cancelled.',
  expired: 'The upload was not finished in time.',
  file_not_attachable: 'A file can no longer be sent here. Remove it and attach it again.',
  file_type_denied: 'This type of file is not allowed here.',
  malware_detected: 'Malware was found in the file.',
  encrypted: 'The file is encrypted and cannot be checked.',
  scan_limits_exceeded: 'The file is too large or too deeply packed to check.',
  scan_failed: 'The check of the file failed.',
  suspicious: 'The virus scanner finds the file suspicious.',
  release_declined: 'An owner has declined to release this file.',
  too_many_exports: (limit) => `You can have ${count(limit, 'export')} at once. Delete one first.`,
  export_not_ready: 'This export is not ready.',
  export_withdrawn: 'This export was withdrawn. Make a new one.',
  file_lost: 'The file store has lost this file. Whoever runs the server may be able to get it from a backup.',
  storage_unavailable: 'The file store does not answer. Try again shortly.',
  storage_full: 'The server has run out of space. Tell an owner.',

  // Notifications.
  push_unavailable: 'This server cannot send notifications to a closed app. Tell whoever runs the server.',
  too_many_subscriptions: (limit) => `Notifications already go to ${count(limit, 'device')}. Remove one first.`,

  // Hooks and schedules.
  too_many_hooks: (limit) => `This channel already has ${count(limit, 'hook')}. Delete one first.`,
  too_many_schedules: (limit) => `This channel already has ${count(limit, 'schedule')}. Delete one first.`,
  sponsor_lost_rights: 'Its sponsor no longer has the rights for it. Take it over first.',
  direct_conversation: 'A direct conversation cannot have this. Use a channel.',

  // Runs.
  budget_exhausted: 'The agent has used its budget for the last 24 hours. Try later, or ask an owner to raise it.',
  chain_limit: 'This chain of agents has reached its limit. Ask again in a new message.',
  not_waiting: 'This has already been answered, has expired, or was withdrawn.',
  already_retried: 'This run has been retried already. The new run is further down in its thread.',
  another_run_active: 'An agent is working in this thread. Wait for it or stop it, then retry.',
  trigger_deleted: 'The message that asked for this run was deleted. Ask again in a new one.',
  agent_disabled: 'The agent is disabled. An owner can enable it.',
  access_revoked: 'The agent or the person who asked no longer has the access that this run needs.',
  run_completed: 'This run is done, so there is nothing to retry.',
  run_queued: notEnded,
  run_running: notEnded,
  run_waiting_input: notEnded,
  completed: ended,
  failed: ended,
  cancelled: ended,
  held: 'This run is waiting for its files.',
  not_started: 'This run has not started yet.',
  already_waiting: 'This run is still waiting for its last answer.',
};

/** By the `code` of an entry in `errors`. */
export const byFieldCode: Record<FieldErrorCode, Wording> = {
  required: 'Fill this in.',
  empty: 'This cannot be empty.',
  invalid: 'This is not a valid value.',
  invalid_character: 'This holds a character that cannot be stored.',
  too_long: (limit) => `Use at most ${count(limit, 'character')}.`,
  too_short: (limit) => `Use at least ${count(limit, 'character')}.`,
  limit_reached: (limit) => `Choose at most ${limit.toLocaleString()}.`,
  out_of_range: 'This is outside of what is allowed.',
  duplicate: 'This is there twice.',
  not_found: 'What you chose no longer exists, or is disabled.',
  not_enabled: 'This cannot be set here.',
  level_insufficient: 'This right needs a higher level of access.',
  not_a_forum: 'Only forums have tags.',
  not_in_thread: 'The message that you quote is not in this conversation. Remove the quote.',
  not_in_main_thread: 'A thread cannot start under this message. It may have been deleted.',
  required_for_forum_post: 'A post needs a text or a file.',
  too_many_mentions: (limit) => `A message can mention at most ${limit} people. Put a pasted list into a code block.`,
  not_audio: 'The recording holds no sound that the server can use.',
  incomplete: 'The connection broke off before everything had arrived. Try again.',
  part_digest_mismatch: sendAgain,
  unknown_author: 'Nobody whom you can see has that handle. Type from: and choose from the list.',
  several_authors: 'Search for the messages of one author at a time.',
  unknown_channel: 'No channel that you can read has that name. Type in: and choose from the list.',
  unknown_filter: 'Only has:file is a filter. Put other text with has: in double quotes.',
  invalid_date: 'Write the day as year, month and day, such as 2027-03-04.',
  unknown_time_zone: 'The server does not know this time zone. Choose another with the same time.',
  endpoint_refused: 'The server may not reach the push service of this browser. Tell whoever runs the server.',
  invalid_cron: 'Write five fields: minute, hour, day of the month, month and day of the week, such as 0 9 * * 1-5.',
  never_fires: 'No day of the calendar fits this.',
  in_the_past: 'Choose a time that is still to come.',
  agent_not_allowed_here: 'This agent may not write in this channel. Give it access first.',
  mention_mismatch: outOfStep,
  not_one_file: outOfStep,
  not_voice: outOfStep,
  not_uuid_v7: outOfStep,
  invalid_json: outOfStep,
  invalid_type: outOfStep,
  unknown_member: outOfStep,
};

/** For `level_insufficient` when a conversation with an agent is opened, where there is no place to speak of. */
export const agentOutOfReach =
  'You can write to this agent only if you may start it in a channel. Ask someone who manages one in which it works.';

const oneLine = 'Use one line of ordinary characters.';
const tooManyFiles = (limit: number) => `A message can have at most ${count(limit, 'file')}.`;
const emptyFile = 'The file is empty, so there is nothing to upload.';

/** By the last name in an entry's `pointer` and its `code`, where that says more. A place in a list counts as `n`. */
export const byMember: Record<string, Wording> = {
  'handle invalid': 'Use only a to z, digits, dots, underscores and hyphens, and start and end with a letter or digit.',
  'name invalid': oneLine,
  'display_name invalid': oneLine,
  'title invalid': oneLine,
  'current_password invalid': 'This is not your current password.',
  'expires_at out_of_range': 'Choose a day in the future, before the year 10000.',
  'paused_until out_of_range': 'Choose a time in the future.',
  'from out_of_range': 'The first day must not be after the last.',
  'from limit_reached': (limit) => `Choose at most ${limit.toLocaleString()} days.`,
  'until out_of_range': 'Choose an end that differs from the start.',
  'content_md empty': 'Write some text first.',
  'text empty': 'Choose an option or write an answer.',
  'emoji invalid': 'This is not an emoji.',
  'emoji limit_reached': (limit) => `A message takes at most ${limit} different reactions.`,
  'attachment_file_ids limit_reached': tooManyFiles,
  'file_ids limit_reached': tooManyFiles,
  'n limit_reached': (limit) => `The recording is larger than ${formatBytes(limit)}. Save it and attach it as a file.`,
  'duration_ms limit_reached': 'The recording is too long for a voice message. Save it and attach it as a file.',
  'size_bytes empty': emptyFile,
  ' empty': emptyFile,
  'user_ids limit_reached': (limit) => `A direct conversation has at most ${limit} people. Use a private channel.`,
  'tag_ids not_found': 'One of these tags no longer exists.',
  'scopes required': 'Choose at least one thing that the app may do.',
  'level out_of_range': 'Agents and apps can at most write and attach files.',
  'capabilities out_of_range': 'Agents and apps can at most write and attach files.',
  'cursor invalid': 'This list has changed. Load it again.',
};

/** A later server may answer with what the tables lack. */
const find = (table: Record<string, Wording>, key = ''): Wording | undefined => table[key];

const say = (wording: Wording, limit = 0) => (typeof wording === 'string' ? wording : wording(limit));

/** Says what is wrong with one part of a request. */
export function fieldSentence({ pointer, code, detail, limit }: FieldError): string {
  if (pointer === '/cron' && code === 'invalid_cron') return detail;
  const member = pointer.slice(pointer.lastIndexOf('/') + 1).replace(/^\d+$/, 'n');
  return say(find(byMember, `${member} ${code}`) ?? find(byFieldCode, code) ?? outOfStep, limit);
}

/** Says why a request failed. Status 0 means that no answer came, and a proxy may answer without a problem. */
export function problemSentence(status: number, { code, reason, limit, errors }: Partial<Problem>): string {
  if (errors?.length) return [...new Set(errors.map(fieldSentence))].join(' ');
  const wording = find(byReason, reason) ?? find(byCode, code);
  if (wording) return say(wording, limit);
  if (status === 0) return 'Bothy cannot be reached. Check your connection and try again.';
  if (status === 413) return 'This is too large for a proxy in front of the server. Tell whoever runs the server.';
  return `The server answered with status ${status}. Try again shortly.`;
}

/** What a browser throws by itself is worded for programmers. */
const browserErrors = [DOMException, TypeError, RangeError, SyntaxError, ReferenceError];

/** The sentence for anything that was thrown. An ApiError and the client's own errors carry theirs. */
export function explain(error: unknown): string {
  const worded = error instanceof Error && !browserErrors.some((kind) => error instanceof kind);
  return worded ? error.message : 'Something went wrong in this browser. Try again, or reload the page.';
}
