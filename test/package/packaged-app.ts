// The unpacked Linux app, as `npm run package -- --dir` leaves it.
import path from 'node:path';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/message-port';
import { _electron as electron } from 'playwright-core';
import { ROOT } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';

export const UNPACKED = path.join(ROOT, 'release', 'linux-unpacked');

export function launch(env = {}, folder = UNPACKED) {
  return electron.launch({
    executablePath: path.join(folder, 'whetstone'),
    args: process.getuid?.() === 0 ? ['--no-sandbox'] : [],
    env: { ...process.env, WHETSTONE_HOME: scratchFolder(), WHETSTONE_NODE: '', ...env },
  });
}

/** A client of the app's service, through a port that its window opens as the renderer does. */
export async function serviceOf(app) {
  const page = await app.firstWindow();
  await page.waitForURL(/^whetstone:/);
  const { port1, port2 } = new MessageChannel();
  await page.exposeFunction('toTest', (message) => port2.postMessage(message));
  const port = await page.evaluateHandle(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = ({ data }) => globalThis.toTest(data);
    globalThis.postMessage('whetstone:connect', '*', [channel.port2]);
    return channel.port1;
  });
  port2.on('message', (message) => port.evaluate((to, data) => to.postMessage(data), message));
  page.on('close', () => port2.close());
  port1.start();
  return createORPCClient(new RPCLink({ port: port1 }));
}

/** What a job returns, after its events. */
export async function resultOf(call) {
  const job = await call;
  for (;;) {
    const { done, value } = await job.next();
    if (done) return value;
  }
}
