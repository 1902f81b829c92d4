import type { Page } from '@playwright/test';
import { ok } from './support/client';
import { caughtUp, composer, expect, frameWith, message, signIn, test as base } from './support/fixtures';
import type { Member } from './support/team';
import { recordTraffic, stopClock } from './support/traffic';

type Watched = ReturnType<typeof recordTraffic> & { page: Page };

const test = base.extend<{ watch: (who: Member, shows: string) => Promise<Watched> }>({
  /** Opens the team's channel until it shows a message, and stops the clock once the page has done what it waits to do. */
  watch: async ({ server, team, newPage }, use) =>
    use(async (who, shows) => {
      const page = await newPage({ baseURL: server.url });
      await signIn(page, team.owner, who);
      await page.clock.install();
      const traffic = recordTraffic(page);
      const reported = frameWith(page, 'read_state.updated');
      await Promise.all([caughtUp(page), page.goto(team.channel.path)]);
      await expect(message(page, shows)).toBeVisible();
      await stopClock(page);
      await page.clock.runFor(10_000);
      await reported;
      return { page, ...traffic };
    }),
});

// The scenario `typed` of `make bench` copies this mix.
test('a message of 100 characters, typed at five a second with one pause to think', async ({ team, watch }) => {
  await team.owner.say(team.channel.threadId, 'Hello');
  const [writer, reader] = [await watch(team.alex, 'Hello'), await watch(team.sam, 'Hello')];
  await Promise.all([writer.take(), reader.take()]);
  const half = 'The parcel left the depot on Monday, says the log.';
  expect(half).toHaveLength(50);
  async function typeHalf() {
    for (const key of half) {
      await writer.page.keyboard.type(key);
      await writer.page.clock.runFor(200);
    }
  }

  await composer(writer.page).focus();
  await typeHalf();
  await Promise.all([writer.page.waitForResponse(/draft$/), writer.page.clock.runFor(3000)]);
  await typeHalf();
  await writer.page.keyboard.press('Enter');
  for (const { page } of [writer, reader]) {
    await expect(message(page, half + half).locator('time')).toBeAttached();
    await page.clock.runFor(60_000);
  }

  expect(await writer.take()).toEqual({
    'frame typing.start': 8,
    'PUT /threads/ID/draft': 1,
    'POST /threads/ID/messages': 1,
    'DELETE /threads/ID/draft': 1,
  });
  expect(await reader.take()).toEqual({ 'PUT /threads/ID/read-state': 1 });
  expect((await ok(team.alex.api.GET('/me/drafts'))).items).toEqual([]);
});
