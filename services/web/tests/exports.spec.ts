import type { Locator, Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import type { ExportList } from '../src/api/types';
import { ok } from './support/client';
import { button, dialog, expect, menuItem, phone, test } from './support/fixtures';
import { coldStart } from './support/offline';

const downloadLink = (scope: Page | Locator) => scope.getByRole('link', { name: 'Download' });

async function download(page: Page): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent('download'), downloadLink(page).press('Enter')]);
  expect(file.suggestedFilename()).toMatch(/\.zip$/);
  return readFileSync(await file.path());
}

test('a manager exports a channel, finds it after closing the tab, and renews it once it is withdrawn', async ({
  team,
  open,
}, info) => {
  const { owner, sam, channel } = team;
  const { id: message_id } = await sam.say(channel.threadId, 'Soon deleted.');
  await sam.share(channel, 'plan.txt', 'The plan');
  const first = await open(owner, channel.path);
  const posts: string[] = [];
  first.on(
    'request',
    (request) => request.method() === 'POST' && request.url().endsWith('/exports') && posts.push(request.url()),
  );
  await button(first, 'Star, notifications and more').click();
  await menuItem(first, 'Export channel').click();
  await button(first, 'Export').dblclick();
  await expect(dialog(first)).toContainText('Ready: 2 messages and 1 file');
  await first.screenshot({ path: info.outputPath('ready.png') });
  expect(posts).toHaveLength(1);

  const page = await coldStart(first, '/settings');
  const row = page.locator('.exports .row', { hasText: '#general' });
  expect((await download(page)).toString('latin1')).toMatch(/^PK[^]*plan\.txt/);
  const cached = await page.evaluate(async () => {
    const requests = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return requests.flat().map(({ url }) => url);
  });
  expect(cached.join()).not.toContain('/api/');

  await ok(sam.api.DELETE('/messages/{message_id}', { params: { path: { message_id } } }));
  await expect(row).toContainText('Withdrawn. A message or a file in it has been removed since.');
  await expect(downloadLink(row)).toBeHidden();
  await button(row, 'Export again').click();
  await expect(downloadLink(row)).toBeVisible();
  await button(row, 'Delete export').click();
  await expect(row).toBeHidden();
  await page.goto('/admin/audit');
  await expect(page.getByText(/asked for an export of .*#general/).first()).toBeVisible();
});

test('anyone exports their own data on a phone, and no channel that they do not manage', async ({
  team,
  open,
}, info) => {
  const { sam, channel } = team;
  await sam.say(channel.threadId, 'Mine.');
  const page = await open(sam, channel.path, phone);
  await button(page, 'Star, notifications and more').tap();
  await expect(menuItem(page, 'Star')).toBeVisible();
  await expect(menuItem(page, 'Export channel')).toBeHidden();
  await page.goto('/settings');
  await button(page, 'Export my data').tap();
  await expect(page.getByText('Ready: 1 message')).toBeVisible();
  expect((await download(page)).length).toBeGreaterThan(0);
  await page.screenshot({ path: info.outputPath('phone.png') });
});

test('an owner exports a person by keyboard, and sees progress, a failure and the expiry', async ({
  team,
  open,
}, info) => {
  const { owner, member } = team;
  const kim = await member('user', 'Kim', 'write', []);
  const page = await open(owner, '/admin/people', { serviceWorkers: 'block' });
  // The server passes these states too quickly or too rarely, so its answer is changed.
  let change: object | undefined = { state: 'running', percent: 40, expires_at: undefined };
  await page.route(/\/exports$/, async (route) => {
    if (route.request().method() !== 'GET') return route.continue();
    const { items } = (await (await route.fetch()).json()) as ExportList;
    return route.fulfill({ json: { items: change ? items.map((made) => ({ ...made, ...change })) : [] } });
  });
  await button(page, 'Actions for Kim').press('Enter');
  await menuItem(page, 'Export data').press('Enter');
  await expect(dialog(page)).toContainText(/leaves out .* direct conversations with others/);
  await button(page, 'Export').press('Enter');
  await expect(page.getByRole('progressbar', { name: 'Data of Kim: progress' })).toHaveAttribute('value', '40');
  await page.screenshot({ path: info.outputPath('running.png') });
  await button(page, 'Cancel export').press('Enter');
  await expect(button(page, 'Export')).toBeVisible();
  expect((await ok(owner.api.GET('/exports'))).items.map(({ user_id }) => user_id)).not.toContain(kim.id);

  change = { state: 'failed', reason: 'storage_full', expires_at: new Date().toISOString() };
  await button(page, 'Export').press('Enter');
  await expect(dialog(page)).toContainText('Failed. The server has no room for it.');
  change = undefined;
  await expect(dialog(page)).toContainText('The export has expired.');
  change = {};
  await button(page, 'Export again').press('Enter');
  await expect(downloadLink(page)).toBeVisible();
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
