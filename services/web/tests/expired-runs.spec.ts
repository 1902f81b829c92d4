import { ok } from './support/client';
import { button, expect, test, thread } from './support/fixtures';
import type { Team } from './support/team';

const notKept = 'This run is no longer kept.';

async function failedRun({ alex, scout, channel }: Team) {
  const trigger = await alex.say(channel.threadId, `@${scout.handle} clean up`);
  const run = await scout.takeRun();
  await run.finish({ state: 'failed', reason: 'The disk is full' });
  return { trigger, threadId: run.threadId, path: `${channel.path}/t/${run.threadId}` };
}

test('a run that leaves with its trigger says so in its place, also after a reload', async ({ server, team, open }) => {
  const { trigger, path } = await failedRun(team);
  const page = await open(team.alex, path);
  await expect(thread(page)).toContainText('The disk is full');

  server.sql(`UPDATE messages SET created_at = created_at - interval '40 days' WHERE id = '${trigger.id}'`);
  const params = { path: { channel_id: team.channel.id } };
  await ok(team.owner.api.PATCH('/channels/{channel_id}', { params, body: { retention_days: 30 } }));

  await expect(thread(page)).toContainText(notKept);
  await expect(page.getByRole('main')).not.toContainText('The disk is full');
  await page.reload();
  await expect(thread(page)).toContainText(notKept);
});

test('Retry of a run that has left since the page was loaded tells why nothing starts', async ({
  server,
  team,
  open,
}) => {
  const { threadId, path } = await failedRun(team);
  const page = await open(team.alex, path);
  await expect(thread(page)).toContainText('The disk is full');

  server.sql(`DELETE FROM run_people WHERE run_id IN (SELECT id FROM runs WHERE thread_id = '${threadId}');
    DELETE FROM runs WHERE thread_id = '${threadId}'`);
  await button(thread(page), 'Retry').click();

  await expect(thread(page)).toContainText(notKept);
  await expect(button(page, 'Retry')).toHaveCount(0);
});
