import { desktop, phone, test } from './support/fixtures';
import { stageScene } from './support/scene';
import { tour } from './support/tour';

test('picture every screen at both widths in both themes', async ({ server, newPage }) => {
  const scene = await stageScene(server);
  for (const [width, device] of Object.entries({ desktop, phone })) {
    const page = await newPage({ ...device, baseURL: server.url, reducedMotion: 'reduce' });
    await tour(page, scene, async (name) => {
      for (const colorScheme of ['light', 'dark'] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: `screenshots/${width}-${colorScheme}/${name}.png` });
      }
    });
  }
});
