import { ok } from './support/client';
import { button, caughtUp, composer, expect, holdAnswer, menuItem, message, test, write } from './support/fixtures';

test('what is written offline goes out in order on return, and what was missed arrives', async ({ team, open }) => {
  const { threadId, path } = team.channel;
  const edited = await team.sam.say(threadId, 'Before');
  const deleted = await team.sam.say(threadId, 'A secret');
  const page = await open(team.alex, path);
  await expect(message(page, 'A secret')).toBeVisible();

  await page.context().setOffline(true);
  await write(page, 'One');
  await write(page, 'Two');
  await expect(message(page, 'Two')).toContainText('Not sent yet');
  await ok(
    team.sam.api.PATCH('/messages/{message_id}', {
      params: { path: { message_id: edited.id } },
      body: { content_md: 'After' },
    }),
  );
  await ok(team.sam.api.DELETE('/messages/{message_id}', { params: { path: { message_id: deleted.id } } }));
  await team.sam.say(threadId, 'Meanwhile');
  await expect(page.getByText('Reconnecting')).toBeVisible();
  await expect(message(page, 'Meanwhile')).toHaveCount(0);

  await page.context().setOffline(false);
  await expect(page.getByRole('article')).toHaveText([/After/, /was deleted/, /Meanwhile/, /One\s*$/, /Two\s*$/]);
  await expect(page.getByText('Reconnecting')).toBeHidden();
  expect((await team.sam.history(threadId)).map((sent) => sent.content_md)).toEqual([
    'After',
    '',
    'Meanwhile',
    'One',
    'Two',
  ]);
});

test('the outbox survives a reload, and a lost answer makes no duplicate', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  let network: 'down' | 'loses answers' | 'up' = 'down';
  const statuses: number[] = [];
  // Without events, only an answer can tell the page that its message is stored.
  await page.routeWebSocket(/gateway/, (socket) => socket.close());
  await page.route(/\/messages$/, async (route) => {
    if (network === 'down') return route.abort();
    const response = await route.fetch();
    statuses.push(response.status());
    const lose = network === 'loses answers';
    network = 'up';
    return lose ? route.abort() : route.fulfill({ response });
  });
  await write(page, 'Only once');
  await page.reload();
  await expect(message(page, 'Only once')).toContainText('Not sent yet');
  await expect(composer(page)).toHaveValue('');

  network = 'loses answers';
  await expect.poll(() => statuses).toEqual([201, 200]);
  await expect(message(page, 'Only once')).not.toContainText('Not sent yet');
  expect(await team.sam.history(team.channel.threadId)).toHaveLength(1);
});

test('only faults of the server count against a message, and an outage before them does not', async ({
  team,
  open,
}) => {
  const page = await open(team.alex, team.channel.path);
  const answers = [...Array<number>(6).fill(503), 500, 201, ...Array<number>(6).fill(500)];
  await page.route(/\/messages$/, (route) => {
    const status = answers.shift() ?? 201;
    return status === 201 ? route.continue() : route.fulfill({ status });
  });
  // This event ends each wait between two attempts.
  await page.evaluate(() => setInterval(() => dispatchEvent(new Event('online')), 20));
  for (const text of ['Patient', 'Hopeless', 'Behind it']) await write(page, text);
  await expect(page.getByRole('alert')).toContainText('Not sent.');
  await expect
    .poll(() => team.sam.history(team.channel.threadId))
    .toMatchObject([{ content_md: 'Patient' }, { content_md: 'Behind it' }]);
});

test('a refused message says why and can be taken back', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  const long = 'word '.repeat(60_000);
  await write(page, long);
  await expect(page.getByRole('alert')).toContainText('Not sent.');
  await write(page, 'The next one');
  await expect.poll(() => team.sam.history(team.channel.threadId)).toMatchObject([{ content_md: 'The next one' }]);
  await button(page, 'Edit').click();
  expect((await composer(page).inputValue()) === long).toBe(true);
});

test('a cursor that the server cannot serve leads to a fresh state', async ({ team, open }) => {
  await team.sam.say(team.channel.threadId, 'Early');
  const page = await open(team.alex, team.channel.path);
  // The page starts from a position ahead of the log, as it would after a restore.
  await page.route(
    /snapshot/,
    async (route) => route.fulfill({ json: { ...((await (await route.fetch()).json()) as object), head_seq: 1e9 } }),
    { times: 1 },
  );
  await Promise.all([caughtUp(page), page.reload()]);
  await team.sam.say(team.channel.threadId, 'Late');
  await expect(page.getByRole('article')).toHaveText([/Early/, /Late/]);
});

test('a slow answer does not bring back a deleted tag or the rights of before', async ({ team, open }) => {
  const { api } = team.owner;
  const page = await open(team.sam, '/runs');
  // A channel that an event has brought comes without one's rights, so opening it asks for them.
  const forum = await team.addChannel({ name: 'ideas', kind: 'forum' });
  const path = { channel_id: forum.id };
  const addTag = (name: string) => ok(api.POST('/channels/{channel_id}/tags', { params: { path }, body: { name } }));
  await addTag('Kept');
  const { id: tag_id } = await addTag('Deleted');
  const [access, tags] = [await holdAnswer(page, /\/channels\/[^/]+$/), await holdAnswer(page, /\/tags/)];
  await page.getByRole('link', { name: 'ideas' }).click();
  await Promise.all([access.given, tags.given]);

  await ok(api.DELETE('/channels/{channel_id}/tags/{tag_id}', { params: { path: { ...path, tag_id } } }));
  const grant = { subject_kind: 'user', subject_id: team.sam.id, target_kind: 'channel', target_id: forum.id } as const;
  await ok(api.POST('/grants', { body: { ...grant, level: 'write', capabilities: ['manage'] } }));
  await expect(button(page, 'Channel settings')).toBeVisible();
  await access.deliver();
  await tags.deliver();
  await expect.soft(page.getByLabel('Tag').getByRole('option')).toHaveText(['All tags', 'Kept']);
  await expect(button(page, 'Channel settings')).toBeVisible();
});

test('signing out saves a draft first, and asks if it cannot', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  const signOut = async () => {
    await button(page, 'Account: Alex').click();
    await menuItem(page, 'Sign out').click();
  };
  await page.route(/\/draft$/, (route) => route.fulfill({ status: 400 }));
  await composer(page).fill('Half a thought');

  await signOut();
  await expect(page.getByText('Signing out discards 1 unsent message.')).toBeVisible();
  await button(page, 'Cancel').click();
  await page.unroute(/\/draft$/);
  await Promise.all([page.waitForEvent('load'), signOut()]);

  await expect(composer(await open(team.alex, team.channel.path))).toHaveValue('Half a thought');
});
