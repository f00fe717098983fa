// The page on which a citation lies, as it looks.
import { z } from 'zod';
import type { JobContext } from '../../../jobs/events.ts';
import { runJob } from '../../../jobs/job-worker.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { Range } from '../../document.ts';
import { Version } from '../../library/text-cache.ts';
import type { Box } from './layout/page.ts';

export const PictureRequest = z.strictObject({
  file: z.string().min(1),
  version: Version,
  page: z.number().int().min(1),
  ...Range.partial().shape,
});
export type PictureRequest = z.infer<typeof PictureRequest>;

export interface PagePicture {
  /** A data URL. */
  readonly image: string;
  readonly width: number;
  readonly height: number;
  /** Where the text from `start` to `end` lies, line by line, in shares of the page. */
  readonly boxes: readonly Box[];
}

export async function pagePicture(
  workspace: Workspace,
  request: PictureRequest,
  context: JobContext,
): Promise<PagePicture> {
  return await runJob('drawPage', { workspace, ...request }, context);
}
