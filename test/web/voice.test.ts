import { expect, test } from 'vitest';
import { inspect, startApp, useBrowser } from '../support/phone.ts';
import { echo } from '../support/scripts.ts';
import { startTranscriber } from '../support/speech.ts';

const openPage = useBrowser(['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream']);

test('the microphone records a voice note, which is shown with its transcript and plays', async () => {
  const service = await startTranscriber('What is 2*3*4?');
  const { link, model } = await startApp(service.env);
  model.otherwise = echo;
  const page = await openPage(link);

  await page.button('Record a voice note').click();
  await page.button('Discard').click();
  await page.button('Record a voice note').click();
  await page.sees('Recording 0:01');
  await inspect(page, 'recording');
  await page.button('Send').click();
  await page.sees('Re: What is 2*3*4?');
  await inspect(page, 'voice-note');
  await page.button('Voice note').click();

  await expect.poll(() => page.locator('audio').evaluate((audio) => audio.currentTime)).toBeGreaterThan(0);
  expect(service.requests).toMatchObject([{ file: { name: 'voice.webm' } }]);
});
