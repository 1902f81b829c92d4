import { attach, caughtUp, expect, message, signIn, test, write } from './support/fixtures';
import { startServer } from './support/server';
import { createOwner, createTeam } from './support/team';

test('the Storage page says what is wrong with the store', async ({ team, open }) => {
  const page = await open(team.owner, '/admin/files');
  await expect(page.getByText('Waiting for the check')).toBeVisible();
  await expect(page.getByText('The file store')).toHaveCount(0);

  await page.route('**/api/v1/storage', async (route) => {
    const storage = (await (await route.fetch()).json()) as object;
    await route.fulfill({ json: { ...storage, store_state: 'foreign', lost_count: 1, undeleted_count: 3 } });
  });
  await page.reload();
  await expect(page.getByText('belongs to another instance')).toBeVisible();
  await expect(page.getByText('has lost 1 file.')).toBeVisible();
  await expect(page.getByText('refuses to erase bytes of 3 files')).toBeVisible();
});

test('a file that the store has lost says so on a click, after a reload and to owners', async ({ newPage }) => {
  const server = await startServer();
  try {
    const team = await createTeam(server, await createOwner(server), '');
    const page = await newPage({ baseURL: server.url });
    await signIn(page, team.owner, team.owner);
    await Promise.all([caughtUp(page), page.goto(team.channel.path)]);
    await attach(page, 'notes.txt', 'Some notes');
    await write(page, 'Here');
    const card = message(page, 'Here').getByRole('link', { name: /notes\.txt/ });
    await expect(card).toContainText('Ready');
    await expect.poll(() => team.sam.history(team.channel.threadId)).toHaveLength(1);
    // An object of another size than the row's counts as lost.
    server.sql('UPDATE files SET size_bytes = size_bytes + 1');

    await card.click();
    await expect(card).toContainText('Lost');
    await page.reload();
    await expect(card).toContainText('Lost');
    await page.goto('/admin/files');
    await expect(page.getByRole('listitem').filter({ hasText: 'notes.txt' })).toContainText('Lost');
  } finally {
    await server.stop();
  }
});
