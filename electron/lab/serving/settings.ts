// How the app serves, and the key that is kept between launches.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { unlessMissing } from '../errors.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { servingFile, type Workspace } from '../workspace/workspace.ts';

const isOrigin = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\/[^\s/*]+$/i.test(text);

/** As a browser sends it. */
export const Origin = z.string().refine(isOrigin, 'write it like http://localhost:3000, with no path');

export const ServingSettings = z.object({
  on: z.boolean(),
  port: z.number().int().min(0).max(65_535),
  /** Whether other machines may connect. */
  network: z.boolean(),
  /** Web pages that may call it. */
  origins: z.array(Origin),
});
export type ServingSettings = z.infer<typeof ServingSettings>;

const ServingRecord = ServingSettings.extend({ key: z.string().min(1).optional() });
export type ServingRecord = z.infer<typeof ServingRecord>;

export const DEFAULT_SERVING: ServingRecord = { on: false, port: 8321, network: false, origins: [] };

const OWNER_ONLY = 0o600;

export const newKey = (): string => `wk-${randomBytes(24).toString('base64url')}`;

export const readServing = (workspace: Workspace): Promise<ServingRecord> =>
  unlessMissing(readRecord(servingFile(workspace), ServingRecord), DEFAULT_SERVING);

export const saveServing = (workspace: Workspace, record: ServingRecord): Promise<void> =>
  writeRecord(servingFile(workspace), record, OWNER_ONLY);
