import { expect, test } from './support/fixtures';

/** One second of silence as a WAV file: 8 kHz, one channel, 16 bits. */
const recording = Buffer.concat([
  Buffer.from('RIFF\xa4\x3e\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0', 'latin1'),
  Buffer.from('data\x80\x3e\0\0', 'latin1'),
  Buffer.alloc(16_000),
]);

test('a recording plays when its address is opened', async ({ team, open }) => {
  const page = await open(team.alex, team.channel.path);
  const { id } = await team.alex.upload(team.channel.id, 'silence.wav', recording);
  const address = new URL(`/api/v1/files/${id}/content`, page.url()).href;
  await expect.poll(async () => (await page.request.get(address)).status()).toBe(200);

  await page.goto(address);

  // No listener and no promise is served in a page without scripts, so the test looks from outside.
  const player = page.locator('video');
  await player.evaluate((video: HTMLVideoElement) => void video.play());
  await expect(player).toHaveJSProperty('ended', true);
  await expect(player).toHaveJSProperty('currentTime', 1);
});
