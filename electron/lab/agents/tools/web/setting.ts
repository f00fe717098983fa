// Whether research may use the web, and through which SearXNG. Without a record it may not.
import { rm } from 'node:fs/promises';
import { z } from 'zod';
import { unlessMissing, UsageError } from '../../../errors.ts';
import { readRecord, writeRecord } from '../../../workspace/records.ts';
import { webFile, type Workspace } from '../../../workspace/workspace.ts';
import { WEB_TOOLS, type ToolName } from '../../settings.ts';
import { SYSTEM_NETWORK } from './network.ts';
import { askSearxng } from './searxng.ts';

export interface WebStatus {
  /** Null while the web is off. */
  readonly address: string | null;
}

export const WebRequest = z.strictObject({ address: z.string() });

const WebRecord = z.object({ address: z.url({ protocol: /^https?$/ }) });

/** Takes what a browser's address bar shows, on the instance's first page or on one of results. */
function instanceAt(typed: string): string {
  const isLocal = /^(?:localhost|[\d.]+|\[.*\]|[^/]*:\d+)(?:\/|$)/i.test(typed);
  const whole = typed.includes('://') ? typed : `${isLocal ? 'http' : 'https'}://${typed}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('That is no http or https address; give that of your SearXNG, such as http://localhost:8888.');
  if (url.username || url.password)
    throw new UsageError('The address holds a user name or password, which is never sent; give one that needs none.');
  return url.origin + url.pathname.replace(/(?:\/search)?\/*$/, '');
}

export const webStatus = (workspace: Workspace): Promise<WebStatus> =>
  unlessMissing(readRecord(webFile(workspace), WebRecord), { address: null });

/** Undefined unless a tool for the web is named. Training gives no workspace. */
export async function searxngFor(tools: readonly ToolName[], workspace?: Workspace): Promise<string | undefined> {
  const named = WEB_TOOLS.filter((tool) => tools.includes(tool)).join(' and ');
  if (!named) return undefined;
  if (!workspace) throw new UsageError(`Training never uses the web; leave ${named} out of --tools.`);
  const { address } = await webStatus(workspace);
  if (address) return address;
  throw new UsageError(
    `The web is off; run "whetstone web on ADDRESS" with the address of your SearXNG, or leave ${named} out of --tools.`,
  );
}

/** An address that does not answer a search leaves the setting as it was. */
export async function turnWebOn(
  workspace: Workspace,
  typed: string,
  signal?: AbortSignal,
  network = SYSTEM_NETWORK,
): Promise<WebStatus> {
  const address = instanceAt(typed.trim());
  await askSearxng('whetstone', { address, network }, signal);
  await writeRecord(webFile(workspace), { address });
  return { address };
}

export async function turnWebOff(workspace: Workspace): Promise<WebStatus> {
  await rm(webFile(workspace), { force: true });
  return { address: null };
}
