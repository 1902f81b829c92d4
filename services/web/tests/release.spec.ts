import { ok } from './support/client';
import { attach, button, dialog, expect, message, test, write } from './support/fixtures';
import { encryptedZip } from './support/server';

test('an uploader asks for the release of files in a direct conversation, and sees the answers', async ({
  team,
  open,
}) => {
  const dm = await ok(team.alex.api.POST('/dms', { body: { user_ids: [team.sam.id] } }));
  const alex = await open(team.alex, `/c/${dm.id}`);
  const sam = await open(team.sam, `/c/${dm.id}`);
  const owner = await open(team.owner, team.channel.path);
  const ask = async () => {
    await button(alex, 'Ask for release').click();
    await button(dialog(alex), 'Ask the owners').click();
  };

  await attach(alex, 'leases.zip', encryptedZip);
  await write(alex, 'The contracts');
  await expect(message(sam, 'The contracts')).toContainText('Its uploader can ask the owners');
  await ask();
  await expect(message(sam, 'The contracts')).toContainText('The owners have been asked');
  await expect(owner.getByText('1 file waits for release.')).toBeVisible();
  await owner.getByRole('link', { name: 'Review' }).click();
  const request = (name: string) => owner.getByRole('listitem').filter({ hasText: name });
  await expect(request('leases.zip')).toContainText(/Alex.*encrypted/);
  await expect(request('leases.zip').getByRole('link')).toHaveCount(0);

  // This one is asked for before it is sent, while the owner has the page open.
  await attach(alex, 'salaries.zip', encryptedZip);
  await ask();
  await button(request('salaries.zip'), 'Decline').click();
  await button(dialog(owner), 'Decline').click();
  await expect(alex.getByText('An owner has declined to release it.')).toBeVisible();
  await expect(request('salaries.zip')).toHaveCount(0);

  await button(request('leases.zip'), 'Release').click();
  await button(dialog(owner), 'Release').click();
  await expect(alex.getByRole('link', { name: /leases\.zip.*Ready, not scanned/ })).toBeVisible();
  await expect(owner.getByRole('link', { name: 'Review' })).toHaveCount(0);
  await expect(owner.getByText('leases.zip')).toHaveCount(0);
});

test('an owner releases a file from its card after a warning, and asks nobody', async ({ team, open }) => {
  const page = await open(team.owner, team.channel.path);
  await attach(page, 'own.zip', encryptedZip);
  await expect(button(page, 'Release')).toBeVisible();
  await expect(button(page, 'Ask for release')).toHaveCount(0);
  await button(page, 'Release').click();
  await expect(dialog(page)).toContainText('It has not passed the check for malware.');
  await button(dialog(page), 'Release').click();
  await expect(page.getByRole('list', { name: 'Files to send' })).toContainText('Ready, not scanned');
});
