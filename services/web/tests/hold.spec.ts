import { ok } from './support/client';
import { attach, button, caughtUp, expect, message, phone, signIn, test, thread, write } from './support/fixtures';
import { encryptedZip, startServer } from './support/server';
import { createOwner, createTeam } from './support/team';

test('a run names the file that it lacked, and offers to run again once that is ready', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  await attach(page, 'contracts.zip', encryptedZip);
  await write(page, `@${team.scout.handle} sum these up`);
  const run = await team.scout.takeRun();
  const [attachment] = (await run.context()).trigger_message.attachments;
  await run.finish({ state: 'completed', reply: { content_md: 'I cannot open it.' } });
  const box = thread(page).getByRole('group', { name: 'Agent run' }).first();
  await expect(box).toContainText(/Done, but lacked a file.*did not get contracts\.zip, which was blocked\./);
  await expect(button(box, 'Run again')).toHaveCount(0);
  const chip = (on = page) => on.getByRole('link', { name: /2 messages|4 messages/ });
  await expect(chip()).toContainText('Done, but lacked a file');
  const later = await open(team.sam, team.channel.path, phone);
  await expect(chip(later)).toContainText('Done, but lacked a file');

  const params = { path: { file_id: attachment?.file.id ?? '' } };
  await ok(team.owner.api.POST('/files/{file_id}/release', { params }));
  await expect(box).toContainText('It is ready now.');
  await expect(button(box, 'Run again')).toBeVisible();

  const second = await open(team.alex, new URL(page.url()).pathname);
  await button(thread(second), 'Run again').click();
  await (await team.scout.takeRun()).finish({ state: 'completed', reply: { content_md: 'Three contracts.' } });
  await expect(message(thread(page), 'Three contracts.')).toBeVisible();
  await expect(button(page, 'Run again')).toHaveCount(0);
  await expect(chip(later)).toHaveText(/^4 messages/);
  await page.reload();
  await expect(box).toContainText('contracts.zip');
  await expect(thread(page).getByRole('group', { name: 'Agent run' }).last()).toContainText('Done');
  await expect(button(page, 'Run again')).toHaveCount(0);
});

test('a held run says what it waits for, and forgets the name of a deleted file', async ({ newPage }) => {
  const server = await startServer({ scanner: false });
  try {
    const team = await createTeam(server, await createOwner(server), '');
    const page = await newPage({ baseURL: server.url });
    await signIn(page, team.owner, team.alex);
    await Promise.all([caughtUp(page), page.goto(team.channel.path)]);
    const file = await team.alex.upload(team.channel.id, 'notes.txt', 'Some notes');
    const shared = await team.alex.say(team.channel.threadId, '', { attachment_file_ids: [file.id] });
    await write(page, '@scout read the file above');
    const box = thread(page).getByRole('group', { name: 'Agent run' });
    await expect(box).toContainText(/Waiting for the file check.*The agent waits for the check of notes\.txt, until/);

    server.sql(`UPDATE runs SET invocation_held_until = now();
      UPDATE river_job SET scheduled_at = now() WHERE kind = 'runs.invocation_hold_timeout'`);
    await (await team.scout.takeRun()).finish({ state: 'completed', reply: { content_md: 'It is not there yet.' } });
    await expect(box).toContainText('The agent did not get notes.txt, which had not been checked yet.');
    await expect(button(box, 'Run again')).toHaveCount(0);

    await ok(team.alex.api.DELETE('/messages/{message_id}', { params: { path: { message_id: shared.id } } }));
    await expect(box).not.toContainText('notes.txt');
  } finally {
    await server.stop();
  }
});
