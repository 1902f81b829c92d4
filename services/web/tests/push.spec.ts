import type { BrowserContextOptions, Page } from '@playwright/test';
import type { PushData, PushPayload } from '../src/api/types';
import { ok } from './support/client';
import { button, caughtUp, dialog, expect, menuItem, phone, signIn } from './support/fixtures';
import { notificationsOf, replacePushManager, test as base, turnOn } from './support/push';
import { readAll, setFocus } from './support/reading';
import type { Member } from './support/team';
import { recordTraffic } from './support/traffic';

type Device = Awaited<ReturnType<typeof notificationsOf>> & { page: Page };

interface Fixtures {
  /** Opens a browser that permits notifications. */
  device: (who: Member, path: string, options?: BrowserContextOptions) => Promise<Device>;
}

const test = base.extend<Fixtures>({
  device: async ({ server, owner, service, newPage }, use) =>
    use(async (who, path, options) => {
      const page = await newPage({ baseURL: server.url, permissions: ['notifications'], ...options });
      await replacePushManager(page.context(), service);
      await signIn(page, owner, who);
      await Promise.all([caughtUp(page), page.goto(path)]);
      return { page, ...(await notificationsOf(page)) };
    }),
});

const offer = (page: Page) => button(page, 'Turn on notifications');
const says = (page: Page, text: string) => expect(page.getByText(text).first()).toBeVisible();
const devicesOf = async (who: Member) => (await ok(who.api.GET('/me/push-subscriptions'))).items;
const reload = (page: Page) => Promise.all([caughtUp(page), page.reload()]);

async function openAccountMenu(page: Page, item: string): Promise<void> {
  await page.getByRole('button', { name: /^Account/ }).click();
  await menuItem(page, item).click();
}

/** A push as the server words it, about a made-up message. */
function pushOf(thread_seq: number, more: Partial<PushData> = {}, navigate = '/inbox'): string {
  const data = { kind: 'reply', principal_id: 'p', thread_id: 't', thread_seq, message_id: `m${thread_seq}`, ...more };
  const notification = { title: 'Sam', body: `Note ${thread_seq}`, tag: data.thread_id, navigate, data };
  return JSON.stringify({ web_push: 8030, app_badge: thread_seq, notification });
}

test('a newer push replaces and alerts, the same or an older one does not alert, and each sets the badge', async ({
  team,
  device,
}) => {
  const { page, worker, deliver, shown, texts, alerts, dismiss } = await device(team.alex, '/runs');
  await page.close();
  const badges = await worker.evaluateHandle(() => {
    const counts: (number | undefined)[] = [];
    navigator.setAppBadge = (count) => Promise.resolve(void counts.push(count));
    return counts;
  });
  for (const seq of [1, 3]) await deliver(pushOf(seq));
  expect(await shown()).toMatchObject([{ text: 'Sam: Note 3', renotify: true }]);
  for (const seq of [3, 2]) await deliver(pushOf(seq));
  expect(await shown()).toMatchObject([{ text: 'Sam: Note 3', renotify: false }]);
  await dismiss();
  await deliver(pushOf(3));
  await deliver(pushOf(4, { thread_id: 'other' }));
  expect(await texts()).toEqual(['Sam: Note 3', 'Sam: Note 4']);
  expect(await alerts()).toEqual(['Note 1', 'Note 3', 'Note 4']);
  await expect.poll(() => badges.jsonValue()).toEqual([1, 3, 3, 2, 3, 4]);
});

test("a late push does not leave its old count on the app's icon while a page is open", async ({ team, device }) => {
  const { page, worker, deliver } = await device(team.alex, '/runs');
  await worker.evaluate(() => void (navigator.setAppBadge = () => Promise.resolve()));
  const badges = await page.evaluateHandle(() => {
    const counts: (number | undefined)[] = [];
    navigator.setAppBadge = (count) => Promise.resolve(void counts.push(count));
    return counts;
  });
  await deliver(pushOf(3));
  await expect.poll(() => badges.jsonValue()).toContain(0);
});

test('a push that cannot be read shows a notification, and no tap leaves this origin', async ({ team, device }) => {
  const { page, deliver, texts, tap } = await device(team.alex, '/runs');
  await deliver('');
  expect(await tap()).toEqual(['focus']);
  await expect(page).toHaveURL('/inbox');
  // A window that shows a mere file cannot change its view.
  await page.goto('/licenses.txt');
  for (const data of ['', 'no JSON', 'null', '{"notification":{}}', '{"notification":{"title":"A","tag":"t"}}']) {
    await deliver(data);
    expect([await texts(), await tap()], data).toEqual([['Bothy: There is news for you.'], ['open /inbox']]);
    await expect.poll(texts).toEqual([]);
  }
  for (const [navigate, path] of [
    ['https://example.com/m/1', '/m/1'],
    ['https://example.com//example.org/', '/inbox'],
    ['javascript:alert(1)', '/inbox'],
    ['/api/v1/me', '/inbox'],
    ['https://', '/inbox'],
  ] as const) {
    await deliver(pushOf(1, {}, navigate));
    expect(await tap(), navigate).toEqual([`open ${path}`]);
    await expect.poll(texts).toEqual([]);
  }
});

test('an active tab notifies at once, in the words of the push, which then does not alert again', async ({
  team: { alex, sam, scout, channel },
  device,
  service,
}) => {
  const laptop = await device(alex, '/runs');
  const endpoint = await turnOn(laptop.page);
  const failRun = async () => {
    await alex.say(channel.threadId, `@${scout.handle} go`);
    await (await scout.takeRun()).finish({ state: 'failed', reason: 'No disk.' });
  };
  for (const happen of [() => sam.say(channel.threadId, `Now, @${alex.handle}`), failRun]) {
    await happen();
    await expect.poll(laptop.texts).toHaveLength(1);
    const ofTab = await laptop.texts();
    await laptop.dismiss();
    await laptop.deliver(await service.next(endpoint));
    expect(await laptop.texts()).toEqual(ofTab);
    await laptop.dismiss();
  }
  expect(await laptop.alerts()).toEqual([`Now, @${alex.handle}`, 'Your run has ended']);
});

test('a tab notifies of each further message of a conversation, also once the one before is read', async ({
  team: { alex, sam },
  device,
}) => {
  const direct = (await ok(sam.api.POST('/dms', { body: { user_ids: [alex.id] } }))).main_thread_id ?? '';
  const { alerts, texts } = await device(alex, '/runs');
  await sam.say(direct, 'Lunch?');
  await expect.poll(alerts).toEqual(['Lunch?']);
  await sam.say(direct, 'At noon?');
  await expect.poll(alerts).toEqual(['Lunch?', 'At noon?']);
  await readAll(alex, direct);
  await expect.poll(texts).toEqual([]);
  await sam.say(direct, 'Or later?');
  await expect.poll(texts).toEqual(['Sam: Or later?']);
});

test('a notification goes when its message is read, answered, deleted or no longer readable', async ({
  team,
  device,
}) => {
  const { alex, sam, owner, scout, channel } = team;
  const secret = await team.addChannel({ name: 'secret', private: true });
  const grant = { subject_kind: 'user', subject_id: alex.id, target_kind: 'channel', level: 'read' } as const;
  const { id: grant_id } = await ok(owner.api.POST('/grants', { body: { ...grant, target_id: secret.id } }));
  const direct = (await ok(sam.api.POST('/dms', { body: { user_ids: [alex.id] } }))).main_thread_id ?? '';
  const { page, texts } = await device(alex, '/runs');

  await sam.say(direct, 'Lunch?');
  const { id: message_id } = await sam.say(channel.threadId, `Oops @${alex.handle}`);
  await owner.say(secret.threadId, `Secret @${alex.handle}`);
  await alex.say(channel.threadId, `@${scout.handle} go`);
  const run = await scout.takeRun();
  const { id: run_id, input } = await run.ask({ kind: 'question', prompt: 'Which one?' });
  const left = (...words: string[]) =>
    expect.poll(texts).toEqual(words.map((word): unknown => expect.stringContaining(word)));
  await left('Secret', 'Oops', 'Lunch?', 'Which one?');

  await readAll(alex, direct);
  await readAll(alex, run.threadId);
  await left('Secret', 'Oops', 'Which one?');
  await ok(owner.api.POST('/grants/{grant_id}/revoke', { params: { path: { grant_id } } }));
  await left('Oops', 'Which one?');
  const body = { message_id: input?.message_id ?? '', text: 'The first' };
  await ok(alex.api.POST('/runs/{run_id}/answer', { params: { path: { run_id } }, body }));
  await left('Oops');

  // This one happens while no page is open.
  await page.goto('about:blank');
  await ok(sam.api.DELETE('/messages/{message_id}', { params: { path: { message_id } } }));
  await page.goto('/runs');
  await left();
});

test('devices are listed, tested and removed from elsewhere, and a removed one stays removed', async ({
  team: { alex },
  device,
  service,
}) => {
  const userAgent = 'Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0';
  const [laptop, mobile] = [await device(alex, '/settings'), await device(alex, '/settings', { userAgent })];
  const row = (page: Page) => page.getByRole('listitem').filter({ hasText: /Firefox on Android.*Added/ });
  await offer(mobile.page).dblclick();
  await expect(row(mobile.page)).toContainText('This device');
  const first = await mobile.endpoint();

  await button(row(laptop.page), 'Send a test').press('Enter');
  await says(laptop.page, 'The test is on its way');
  await mobile.deliver(await service.next(first));
  expect(await mobile.texts()).toHaveLength(1);

  // The browser changes the subscription while no page is open.
  await mobile.page.goto('about:blank');
  await mobile.worker.evaluate(() => caches.delete('fake push manager'));
  await mobile.changeSubscription();
  const second = await mobile.endpoint();
  expect(second).not.toBe(first);
  await reload(laptop.page);
  await button(row(laptop.page), 'Send a test').click();
  expect((JSON.parse(await service.next(second)) as PushPayload).notification.data.kind).toBe('test');

  await button(row(laptop.page), 'Remove').press('Enter');
  await expect(row(laptop.page)).toHaveCount(0);
  await mobile.changeSubscription();
  await mobile.page.goto('/settings');
  await says(mobile.page, 'Notifications are off on this device.');
  await expect.poll(mobile.endpoint).toBeUndefined();
  expect(await devicesOf(alex)).toEqual([]);

  // An open page follows at once.
  await turnOn(mobile.page);
  await button(row(laptop.page), 'Remove').click();
  await says(mobile.page, 'Notifications are off on this device.');
});

test('a subscription follows a new login, and ends with another person, the permission or signing out', async ({
  team: { alex, sam, owner, channel },
  device,
  service,
}) => {
  const laptop = await device(alex, '/runs');
  const { page, endpoint, texts } = laptop;
  const first = await turnOn(laptop.page);
  const tab = await page.context().newPage();
  await Promise.all([caughtUp(tab), tab.goto('/runs')]);
  await signIn(page, owner, alex);
  await Promise.all([reload(page), reload(tab)]);
  await expect.poll(endpoint).toMatch(new RegExp(`^(?!${first})`));
  await tab.close();
  await page.goto('/settings');
  await expect(page.getByText('This device', { exact: true })).toBeVisible();
  await sam.say(channel.threadId, `Private, @${alex.handle}`);
  await laptop.deliver(await service.next(await endpoint()));

  await signIn(page, owner, sam);
  await reload(page);
  await expect.poll(async () => [await endpoint(), await texts()]).toEqual([undefined, []]);

  await turnOn(laptop.page);
  await page.context().clearPermissions();
  await setFocus(page, 'focus');
  await expect.poll(() => devicesOf(sam)).toEqual([]);

  await page.context().grantPermissions(['notifications']);
  await setFocus(page, 'focus');
  await button(page, 'Turn on').click();
  await expect.poll(() => devicesOf(sam)).toHaveLength(1);
  await alex.say(channel.threadId, `Private, @${sam.handle}`);
  await laptop.deliver(await service.next(await endpoint()));
  await openAccountMenu(page, 'Sign out');
  await says(page, 'Sign in to Bothy');
  await expect.poll(async () => [await endpoint(), await texts(), await devicesOf(sam)]).toEqual([undefined, [], []]);
});

test('a browser with push asks two things more at its start', async ({ team, device }) => {
  const laptop = await device(team.alex, '/runs');
  await turnOn(laptop.page);
  await laptop.page.goto('about:blank');
  const { take } = recordTraffic(laptop.page);
  await Promise.all([laptop.page.waitForResponse(/push-subscriptions/), laptop.page.goto('/runs')]);
  await laptop.page.evaluate(() => navigator.locks.request('push subscription', () => undefined));
  const ofPush = Object.entries(await take()).filter(([name]) => /push|notif|logins/.test(name));
  expect(Object.fromEntries(ofPush)).toEqual({ 'GET /push/key': 1, 'GET /me/push-subscriptions': 1 });
});

test('where a push cannot arrive the page says why, and a tab in the background still notifies', async ({
  team: { alex, sam, channel },
  device,
  service,
}) => {
  const { page, alerts } = await device(alex, '/settings');
  async function expectTabToNotify(text: string) {
    await says(page, text);
    await setFocus(page, 'blur');
    await sam.say(channel.threadId, `${text} @${alex.handle}`);
    await expect.poll(alerts).toContain(`${text} @${alex.handle}`);
  }

  // The route is set once the service worker has the page, so that it cannot coincide with that change.
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.route('**/push/key', (route) => route.fulfill({ status: 409, json: { reason: 'push_unavailable' } }));
  await offer(page).click();
  await expectTabToNotify('This server sends no pushes');
  await page.unrouteAll();

  await button(page, 'Turn off').press('Enter');
  await page.evaluate(() => {
    PushManager.prototype.subscribe = () => Promise.reject(new DOMException('push service error', 'AbortError'));
  });
  await expect(button(page, 'Turn on')).toBeEnabled();
  await button(page, 'Turn on').press('Enter');
  await expectTabToNotify('push service did not answer');

  await reload(page);
  await says(page, 'Notifications are on for this device');
  service.status = 500;
  await button(page, 'Send a test').click();
  await expectTabToNotify('The last push did not get through');
});

test('a blocked browser, plain http and an iPhone each get their words, and the offer can be dismissed', async ({
  team: { alex },
  open,
}) => {
  const page = await open(alex, '/settings');
  await page.addInitScript(() => Object.defineProperty(Notification, 'permission', { value: 'denied' }));
  await reload(page);
  await says(page, 'Notifications are blocked');
  await expect(offer(page)).toBeHidden();
  await page.addInitScript(() => {
    Object.defineProperty(window, 'isSecureContext', { value: false });
    for (const api of ['serviceWorker', 'locks']) Reflect.deleteProperty(Navigator.prototype, api);
  });
  await reload(page);
  await says(page, 'reached over plain http');

  const userAgent = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Version/18.5 Mobile/15E148 Safari/604.1';
  const iPhone = await open(alex, '/settings', { ...phone, userAgent });
  await iPhone.addInitScript(() => Reflect.deleteProperty(window, 'Notification'));
  await reload(iPhone);
  await says(iPhone, 'Add to Home Screen');
  await button(iPhone, 'Open navigation').tap();
  await offer(iPhone).tap();
  await expect(dialog(iPhone)).toContainText('Add to Home Screen');
  await iPhone.keyboard.press('Escape');
  await button(iPhone, 'Dismiss the offer of notifications').press('Enter');
  await reload(iPhone);
  await button(iPhone, 'Open navigation').tap();
  await expect(iPhone.getByRole('link', { name: 'Inbox' })).toBeVisible();
  await expect(offer(iPhone)).toBeHidden();
});

test('a pause, quiet time and hidden text hold for a tab, and other devices follow', async ({
  team: { alex, sam, channel },
  device,
}) => {
  const { page, alerts } = await device(alex, '/runs', { timezoneId: 'America/New_York' });
  const other = (await device(alex, '/settings', { timezoneId: 'America/New_York' })).page;
  const sign = (on: Page) => on.getByRole('navigation').getByRole('button', { name: /^(Paused until|Quiet)/ });
  let unread = 0;
  async function mention(text: string) {
    await sam.say(channel.threadId, `${text} @${alex.handle}`);
    await expect(page).toHaveTitle(`(${++unread}) Bothy`);
  }

  await openAccountMenu(page, 'Pause notifications');
  await expect(button(page, 'For 30 minutes')).toBeFocused();
  await button(page, 'Until another time').press('Enter');
  await page.getByLabel('End of the pause').fill('2020-01-01T10:00');
  await page.keyboard.press('Enter');
  await says(page, 'This time has passed');
  await page.getByLabel('End of the pause').fill('2099-03-04T10:00');
  await page.keyboard.press('Enter');
  await expect(sign(other)).toHaveText('Paused until 4 Mar, 10:00');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await sign(page).press('Enter');
  await button(page, 'Until tomorrow, 08:00').press('Enter');
  await expect(sign(other)).toHaveText(/08:00$/);
  await sign(page).press('Enter');
  await button(page, 'For an hour').press('Enter');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  const { paused_until = '' } = await ok(alex.api.GET('/me/notification-settings'));
  expect(Math.round((Date.parse(paused_until) - Date.now()) / 600_000)).toBe(6);
  await mention('Paused');
  await sign(other).press('Enter');
  await button(other, 'Resume now').press('Enter');
  await expect(sign(page)).toBeHidden();

  await says(other, 'your time zone, America/New York');
  const days = other.getByRole('group', { name: 'Quiet all day on' }).getByRole('checkbox');
  for (const day of await days.all()) await day.press('Space');
  await other.getByLabel('From', { exact: true }).fill('21:30');
  await other.getByLabel('Show the text').press('Space');
  await button(other, 'Save notification settings').press('Enter');
  await expect(sign(page)).toHaveText('Quiet day');
  expect((await ok(alex.api.GET('/me/notification-settings'))).quiet_hours).toEqual({ from: '21:30', until: '07:00' });
  await mention('Quiet');

  await ok(alex.api.PATCH('/me/notification-settings', { body: { quiet_days: [], clear_quiet_hours: true } }));
  await expect(days.first()).not.toBeChecked();
  await expect(other.getByLabel('Quiet hours every day')).not.toBeChecked();
  await mention('Hidden');
  await expect.poll(alerts).toEqual(['Mentioned you']);
});
