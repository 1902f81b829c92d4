import { v7 } from 'uuid';
import { ok } from './support/client';
import {
  act,
  button,
  composer,
  dialog,
  expect,
  menuItem,
  message,
  phone,
  test,
  thread,
  write,
} from './support/fixtures';
import { coldStart, follow, kept, offlineBanner } from './support/offline';
import type { Server } from './support/server';
import { storedText } from './support/storage';
import { fillHistory, type Team } from './support/team';

const dayMs = 86_400_000;

/** Makes the messages of a thread up to `seq` older. */
const age = (server: Server, threadId: string, seq: number, days = 40) =>
  server.sql(
    `UPDATE messages SET created_at = created_at - interval '${days} days' WHERE thread_id = '${threadId}' AND thread_seq <= ${seq}`,
  );

const keepFor = ({ owner }: Team, channel_id: string, retention_days: number) =>
  ok(owner.api.PATCH('/channels/{channel_id}', { params: { path: { channel_id } }, body: { retention_days } }));

/** Sam opens a thread under a new message. */
async function startThread({ sam, channel }: Team, parent: string, reply: string) {
  const { id: parent_message_id } = await sam.say(channel.threadId, parent);
  const body = { parent_message_id, first_message: { client_msg_id: v7(), content_md: reply } };
  const params = { path: { channel_id: channel.id } };
  const { id } = (await ok(sam.api.POST('/channels/{channel_id}/threads', { params, body }))).thread;
  return { id, path: `${channel.path}/t/${id}`, parentId: parent_message_id };
}

test('a manager sees what a period removes and confirms it, and a reader is told', async ({
  server,
  team,
  open,
}, info) => {
  const { owner, sam, alex, channel } = team;
  fillHistory(server, channel, sam, 5);
  age(server, channel.threadId, 3);
  const reader = await open(alex, channel.path, phone);
  const page = await open(owner, channel.path);
  await button(page, 'Channel settings').click();
  await button(page, 'Data').click();
  await expect(dialog(page)).toContainText('Messages are kept for good');
  await button(page, 'Change').click();
  await page.getByLabel('Keep messages').selectOption('days');
  await page.getByLabel('Days', { exact: true }).fill('0');
  await button(dialog(page), 'Save').click();
  await expect(dialog(page)).toContainText('Enter a whole number');
  await page.getByLabel('Days', { exact: true }).fill('30');
  await button(dialog(page), 'Save').click();
  await expect(dialog(page)).toContainText(/removes 3 messages from before .* cannot be undone/);
  await expect(button(dialog(page), 'Export')).toBeVisible();
  await page.screenshot({ path: info.outputPath('confirm.png') });
  await button(page, 'Remove 3 messages').click();
  await expect(page.getByLabel('I understand')).toBeFocused();
  await page.getByLabel('I understand').check();
  await button(page, 'Remove 3 messages').click();
  await expect(dialog(page)).toContainText('Messages are kept for 30 days');
  await page.screenshot({ path: info.outputPath('data.png') });

  await expect(reader.getByText('Older messages were removed. Messages here are kept for 30 days.')).toBeVisible();
  await expect(reader.getByRole('article')).toHaveCount(2);
  await expect(reader.getByText('start of the channel')).toBeHidden();
  await reader.screenshot({ path: info.outputPath('reader.png') });
  await button(reader, 'Messages here are kept for 30 days').tap();
  await expect(dialog(reader)).toContainText('Those who manage this channel have set this.');
  await expect(button(reader, 'Change')).toBeHidden();

  // A longer period loses nothing, and so asks nothing.
  await button(page, 'Change').click();
  await page.getByLabel('Keep messages').selectOption('space');
  await button(dialog(page), 'Save').click();
  await expect(dialog(reader)).toContainText('Messages are kept for good');
  await page.goto('/admin/audit');
  await expect(page.getByText('made it keep messages for 30 days')).toBeVisible();
  await page.goto('/admin/instance');
  await expect(page.getByText('Kept for good · retention.audit_days')).toBeVisible();
});

test('the period of a space holds for its channels, and moving a thread there warns', async ({ team, open }) => {
  const { owner, channel, space } = team;
  const other = await team.addChannel({ name: 'fleeting' });
  await keepFor(team, channel.id, 0);
  const talk = await startThread(team, 'Who has the plan?', 'I do.');
  const page = await open(owner, '/admin/spaces', phone);
  await button(page, `Actions for ${space.name}`).tap();
  await menuItem(page, 'Retention').tap();
  await page.getByLabel('Keep messages').selectOption('days');
  await page.getByLabel('Days', { exact: true }).fill('7');
  await button(dialog(page), 'Save').tap();
  await expect(dialog(page)).toContainText('none is removed now');
  await page.getByLabel('I understand').check();
  await button(page, 'Set the period').tap();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await follow(page, talk.path);
  await button(page, 'Thread actions').tap();
  await menuItem(page, 'Move thread').tap();
  await dialog(page).getByRole('combobox').selectOption(other.id);
  await expect(dialog(page)).toContainText('That channel keeps messages for only 7 days.');
});

test('a reader far back, all of whose messages go, is shown what is left', async ({ server, team, open }) => {
  const { sam, alex, channel } = team;
  fillHistory(server, channel, sam, 500);
  age(server, channel.threadId, 495);
  const page = await open(alex, `${channel.path}?at=5`);
  await expect(message(page, 'Note 5.')).toBeInViewport();
  await keepFor(team, channel.id, 30);
  await expect(message(page, 'Note 500.')).toBeInViewport();
  await expect(page.getByRole('article')).toHaveCount(5);
});

test('a reader keeps the place while the beginning goes, and pages up to what is left', async ({
  server,
  team,
  open,
}) => {
  const { sam, alex, channel } = team;
  fillHistory(server, channel, sam, 300);
  age(server, channel.threadId, 130);
  const page = await open(alex, `${channel.path}?at=145`);
  const row = message(page, 'Note 145.');
  await expect(row).toBeInViewport();
  await expect(message(page, 'Note 125.')).toBeAttached();
  const top = async () => (await row.boundingBox())?.y ?? NaN;
  const before = await top();
  await keepFor(team, channel.id, 30);
  await expect(page.getByText('Older messages were removed.')).toBeAttached();
  await expect(message(page, 'Note 130.')).toHaveCount(0);
  expect(Math.abs((await top()) - before)).toBeLessThan(2);

  await page.goto(`${channel.path}?at=12`);
  await expect(page.getByText('The message that you are looking for is no longer kept.')).toBeInViewport();
  await expect(message(page, 'Note 131.')).toBeInViewport();

  await button(page, 'Jump to latest').click();
  await expect(message(page, 'Note 300.')).toBeInViewport();
  await expect(async () => {
    await page.getByRole('log').evaluate((log) => (log.scrollTop = 0));
    await expect(page.getByText('Older messages were removed.')).toBeInViewport({ timeout: 500 });
  }).toPass();
});

test('unread messages that have gone neither count nor hold up reading', async ({ server, team, open }) => {
  const { sam, alex, channel } = team;
  await alex.say(channel.threadId, 'Hello.');
  const mention = await sam.say(channel.threadId, `@${alex.handle} an old question`);
  await sam.say(channel.threadId, `@${alex.handle} a new question`, { reply_to_message_id: mention.id });
  age(server, channel.threadId, 2);
  const page = await open(alex, '/inbox');
  await expect(page.getByText('an old question')).toBeVisible();
  await expect(page).toHaveTitle(/^\(2\)/);
  await keepFor(team, channel.id, 30);
  await expect(page.getByText('an old question')).toBeHidden();
  await expect(page).toHaveTitle(/^\(1\)/);
  await follow(page, `/m/${mention.id}`);
  await expect(page.getByText('It is no longer kept')).toBeVisible();
  await follow(page, channel.path);
  await expect(page.locator('.divider.new')).toBeVisible();
  await expect(page).toHaveTitle(/^#general/);
  await expect(page.getByRole('group', { name: 'Unread messages' })).toBeHidden();
});

test('a thread outlives its parent, and the draft of one that goes stays', async ({ server, team, open }, info) => {
  const { sam, alex, channel } = team;
  const lives = await startThread(team, 'The secret parent', 'A young reply');
  const goes = await startThread(team, 'Another parent', 'An old reply');
  age(server, channel.threadId, 2);
  age(server, goes.id, 1);
  const page = await open(alex, goes.path);
  await Promise.all([page.waitForResponse(/draft/), composer(thread(page)).fill('Half a thought')]);
  // A younger draft would keep its thread.
  server.sql(`UPDATE drafts SET updated_at = updated_at - interval '40 days'`);
  const second = await page.context().newPage();
  await second.goto(lives.path);
  await kept(second, 'The secret parent', 'An old reply');

  await keepFor(team, channel.id, 30);
  await expect(thread(page)).toContainText('This thread is no longer kept');
  await expect(thread(page)).toContainText('Half a thought');
  await page.screenshot({ path: info.outputPath('gone.png') });
  await expect(thread(second)).toContainText('The message that began this thread was removed.');
  await expect(thread(second).getByRole('heading')).toHaveText(/^Thread of /);
  await expect(second.locator('body')).not.toContainText('secret');
  await second.screenshot({ path: info.outputPath('orphan.png') });
  await expect.poll(() => storedText(page)).not.toMatch(/secret parent|An old reply/);

  await page.reload();
  await expect(thread(page).getByText('Half a thought', { exact: true })).toBeVisible();
  await button(page, 'Threads').click();
  await expect(dialog(page).getByRole('link')).toHaveText(['A young reply']);
  await page.keyboard.press('Escape');
  // The main thread has nothing left.
  await expect(page.getByText('Older messages were removed.')).toBeVisible();
  await sam.say(channel.threadId, 'A new start.');
  await write(page, 'Indeed.');
  await expect(page.getByRole('article')).toHaveText([/A new start/, /Indeed/]);
});

test('a page that was away catches up, and its unsent reply to a thread that has gone stays', async ({
  server,
  team,
  open,
}) => {
  const { sam, alex, channel } = team;
  const goes = await startThread(team, 'An old parent', 'An old reply');
  await sam.say(channel.threadId, 'A young answer', { reply_to_message_id: goes.parentId });
  age(server, channel.threadId, 1);
  age(server, goes.id, 1);
  const page = await open(alex, goes.path);
  await kept(page, 'An old parent', 'An old reply');
  await page.context().setOffline(true);
  await server.whileStopped(() => write(thread(page), 'Too late'));
  await expect(() => keepFor(team, channel.id, 30)).toPass();
  await expect.poll(async () => (await sam.history(channel.threadId)).length).toBe(1);
  await page.context().setOffline(false);
  await expect(thread(page)).toContainText('Not sent: Too late');
  await expect(message(page, 'A young answer')).toContainText('This message is no longer kept.');
  await expect(page.locator('body')).not.toContainText('An old');
  await expect.poll(() => storedText(page)).not.toContain('An old');
});

test('a draft that quotes a message that goes can be sent, and pins and search let go of it', async ({
  server,
  team,
  open,
}) => {
  const { owner, sam, alex, channel } = team;
  const { id: message_id } = await sam.say(channel.threadId, 'The old zebra');
  await ok(owner.api.PUT('/messages/{message_id}/pin', { params: { path: { message_id } } }));
  age(server, channel.threadId, 1);
  const page = await open(alex, channel.path);
  await act(message(page, 'The old zebra'), 'Quote');
  await composer(page).fill('About that');
  await button(page, 'Pinned messages').click();
  await expect(dialog(page)).toContainText('The old zebra');
  const search = await page.context().newPage();
  await search.goto('/search?q=zebra');
  await expect(search.getByText('The old')).toBeVisible();

  await keepFor(team, channel.id, 30);
  await expect(search.getByText('Nothing matches.')).toBeVisible();
  await expect(dialog(page)).toContainText('Nothing is pinned.');
  await page.keyboard.press('Escape');
  await composer(page).press('Enter');
  await expect
    .poll(async () => (await sam.history(channel.threadId)).map((sent) => sent.content_md))
    .toEqual(['About that']);
});

test('a browser that stays offline drops what has outlived the period', async ({ server, team, open }) => {
  const { sam, alex, channel } = team;
  await sam.say(channel.threadId, 'Nearly expired');
  await sam.say(channel.threadId, 'Still young');
  age(server, channel.threadId, 1, 29);
  await keepFor(team, channel.id, 30);
  const before = await open(alex, channel.path);
  await kept(before, 'Nearly expired');
  const page = await coldStart(before, channel.path, async () => {
    await before.context().setOffline(true);
    await before.context().clock.setSystemTime(Date.now() + 2 * dayMs);
  });
  await expect(offlineBanner(page)).toBeVisible();
  await expect(page.getByRole('article')).toHaveText([/Still young/]);
  await expect.poll(() => storedText(page)).not.toContain('Nearly expired');
});
