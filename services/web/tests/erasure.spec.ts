import type { Page } from '@playwright/test';
import { ok } from './support/client';
import { button, dialog, expect, menuItem, message, phone, test } from './support/fixtures';
import { kept, offlineStart } from './support/offline';
import { storedText } from './support/storage';
import type { Member, Team } from './support/team';

const erasedRow = (page: Page) => page.getByRole('listitem').filter({ hasText: 'Deleted person' }).last();

const disable = ({ owner }: Team, who: Member) =>
  ok(owner.api.POST('/users/{user_id}/disable', { params: { path: { user_id: who.id } } }));

test('an owner on a phone erases a person, and later their messages', async ({ team, open }, info) => {
  const kim = await team.member('user', 'Kim', 'write', []);
  await kim.say(team.channel.threadId, 'My last words');
  const sam = await open(team.sam, team.channel.path);
  await expect(message(sam, 'My last words')).toContainText('Kim');
  const owner = await open(team.owner, '/admin/people', phone);
  await button(owner, 'Actions for Kim').click();
  await expect(menuItem(owner, 'Erase')).toHaveCount(0);
  await owner.keyboard.press('Escape');
  await disable(team, kim);
  await button(owner, 'Actions for Kim').click();
  await menuItem(owner, 'Erase').click();

  await expect(dialog(owner).getByText('This cannot be undone.')).toBeInViewport({ ratio: 1 });
  await button(dialog(owner), 'Export').click();
  await expect(dialog(owner).getByRole('link', { name: 'Download' })).toBeVisible();

  const choice = dialog(owner).getByLabel(/Their 1 message, 0 files,? and 0 reactions/);
  const [goes, stays] = [owner.getByLabel('What goes'), owner.getByLabel('What stays')];
  await dialog(owner).getByLabel('to confirm').fill(kim.handle);
  await button(owner, 'Erase for good').click();
  await expect(choice).toBeFocused();
  await expect(dialog(owner).locator('label', { hasText: 'Their 1 message' })).toBeInViewport({ ratio: 1 });
  await choice.selectOption('delete');
  await expect(goes).toContainText('1 message');
  await choice.selectOption('keep');
  await expect(goes).not.toContainText('1 message');
  await expect(stays).toContainText(new RegExp(`1 message.*@${kim.handle}`));
  await dialog(owner).getByLabel('to confirm').fill('yes');
  await button(owner, 'Erase for good').click();
  await expect(dialog(owner)).toContainText('This does not match.');
  await expect(button(owner, 'Erase for good')).toBeInViewport();
  await owner.screenshot({ path: info.outputPath('dialog.png') });
  await dialog(owner).getByLabel('to confirm').fill(kim.handle);
  await button(owner, 'Erase for good').dblclick();
  await expect(owner.getByRole('dialog')).toHaveCount(0);
  await owner.reload();
  await expect(erasedRow(owner)).toContainText(/Erased .* messages kept/);
  await expect(message(sam, 'My last words')).toContainText('Deleted person');
  expect(await sam.content()).not.toContain(kim.handle);

  await button(owner, 'Actions for Deleted person').click();
  await menuItem(owner, 'Delete their messages').click();
  await dialog(owner).getByLabel('Type delete to confirm').fill('delete');
  await button(owner, 'Delete for good').click();
  await expect(erasedRow(owner)).toContainText(/Erased .* 1 message deleted/);
  await expect(message(sam, 'My last words')).toHaveCount(0);

  await owner.goto('/admin/audit');
  await expect(owner.getByText('erased a person and kept their messages')).toHaveCount(1);
  await expect(owner.getByText('The erasure of a person ended, and has deleted 1 message')).toBeVisible();
  await expect(owner.getByRole('main')).not.toContainText('Kim');
});

test('the open page and the offline copy of a guest lose the name', async ({ team, open }) => {
  const leaver = await team.member('user', 'Quentin', 'write', []);
  const visitor = await team.member('user', 'Visitor', 'write', []);
  await ok(
    team.owner.api.PATCH('/users/{user_id}', { params: { path: { user_id: visitor.id } }, body: { guest: true } }),
  );
  await leaver.say(team.channel.threadId, 'Still here');
  await disable(team, leaver);
  const guest = await open(visitor, team.channel.path);
  await kept(guest, 'Still here', 'Quentin');

  const params = { path: { user_id: leaver.id } };
  await ok(team.owner.api.POST('/users/{user_id}/erase', { params, body: { messages: 'keep' } }));

  await expect(message(guest, 'Still here')).toContainText('Deleted person');
  await expect.poll(() => storedText(guest)).not.toMatch(/quentin/i);
  await kept(guest, 'Still here');
  await expect(message(await offlineStart(guest, team.channel.path), 'Still here')).toContainText('Deleted person');
});
