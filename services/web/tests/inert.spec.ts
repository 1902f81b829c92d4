import { ok } from './support/client';
import { expect, message, test } from './support/fixtures';

const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>';
const svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(3)"><script>alert(4)</script></svg>';

// Each defence has to hold alone, so this also runs with the content security policy switched off.
for (const bypassCSP of [false, true]) {
  test(`script in a message, a link, a name and an SVG stays inert ${bypassCSP ? 'without' : 'under'} the policy`, async ({
    server,
    team,
    open,
  }) => {
    const { sam, channel } = team;
    const page = await open(team.alex, channel.path, { bypassCSP });
    const escapes: string[] = [];
    page.context().on('dialog', (alert) => escapes.push(`alert ${alert.message()}`));
    page.context().on('request', (request) => /\/(x|pixel\.png)$/.test(request.url()) && escapes.push(request.url()));

    await ok(
      sam.api.PATCH('/users/{user_id}', { params: { path: { user_id: sam.id } }, body: { display_name: markup } }),
    );
    const pictures = [
      await sam.upload(channel.id, 'logo.svg', svg),
      await sam.upload(channel.id, '<b onclick=alert(5)>.png', svg),
    ];
    const text = [
      markup,
      '[one](javascript:alert(6)) [two](JaVa&#x53;cript:alert(7)) [three](data:text/html,hello) <javascript:alert(8)>',
      `![remote](${server.url}/pixel.png) [titled](https://example.com 'a" onmouseover="alert(9)')`,
      '```html"><script>alert(10)</script>\n</code><script>alert(11)</script>\n```',
      '```html\n<script>alert(12)</script>\n```',
    ].join('\n\n');
    await sam.say(channel.threadId, text, { attachment_file_ids: pictures.map(({ id }) => id) });

    const row = message(page, 'remote');
    await expect(row.locator('.author')).toHaveText(markup);
    await expect(row.locator('.markdown p').first()).toHaveText(markup);
    await expect(row.locator('.hljs-tag').first()).toHaveText('<script>');
    await expect(row.locator('a[download]')).toHaveCount(2);
    await expect(row.locator('script, img, [onerror], [onclick], [onmouseover]')).toHaveCount(0);
    const links = await row
      .locator('.markdown a[href]')
      .evaluateAll((all) => all.map((a) => [a.getAttribute('href'), a.getAttribute('rel')]));
    expect(links).toEqual([
      [`${server.url}/pixel.png`, 'noopener noreferrer'],
      ['https://example.com', 'noopener noreferrer'],
    ]);
    for (const name of ['one', 'two', 'three']) await row.getByText(name, { exact: true }).click();

    for (const { id } of pictures) {
      const download = page.waitForEvent('download');
      await expect(page.goto(`/api/v1/files/${id}/content`)).rejects.toThrow('Download is starting');
      await download;
    }
    expect(escapes).toEqual([]);
  });
}

test('a message can neither borrow a style of the page nor blow up into a huge table', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  await team.sam.say(team.channel.threadId, '```x&#32;workspace\ncover\n```\n\n|a|b|\n|-|-|\n|1|2|');
  const wide = `${'a|'.repeat(1500)}\n${'-|'.repeat(1500)}\n${'a\n'.repeat(2900)}`;
  await team.sam.say(team.channel.threadId, `wide${wide}`);
  // To JavaScript this ends a line, and to Markdown it does not.
  await team.sam.say(team.channel.threadId, `separated\u2028${wide}`);
  await expect(message(page, 'wide')).toBeAttached();
  await expect(message(page, 'separated')).toBeAttached();
  await expect(page.locator('.markdown td')).toHaveText(['1', '2']);
  await expect(page.locator('.markdown .workspace')).toHaveCount(0);
});
