import { expect, test } from './support/fixtures';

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
