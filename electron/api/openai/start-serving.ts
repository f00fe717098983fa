// What `whetstone serve` starts: the page on loopback, and the API there or at the address that was asked for.
import { z } from 'zod';
import { DeviceChoice } from '../../lab/devices/compute.ts';
import { UsageError } from '../../lab/errors.ts';
import type { JobContext } from '../../lab/jobs/events.ts';
import { DEFAULT_CAPACITY } from '../../lab/serving/model-host.ts';
import { Origin, ServingSettings } from '../../lab/serving/settings.ts';
import { describeIssues, kebabCase } from '../../lab/settings.ts';
import { LOOPBACK } from '../listener.ts';
import { serveOnLoopback } from '../loopback-server.ts';
import type { Service } from '../service.ts';

const ServeOptions = z.object({
  port: ServingSettings.shape.port.default(0),
  host: z.union([z.ipv4(), z.ipv6(), z.literal('localhost')], 'give an IP address, such as 0.0.0.0').default(LOOPBACK),
  model: z.string().min(1).optional(),
  keepKey: z.boolean().default(false),
  allowOrigin: z.array(Origin).default([]),
  parallel: z.number().int().min(1).max(64).default(DEFAULT_CAPACITY.parallel),
  queue: z.number().int().min(0).max(4096).default(DEFAULT_CAPACITY.queue),
  device: DeviceChoice.default(DEFAULT_CAPACITY.device),
});

export async function startServing(service: Service, given: unknown, job: JobContext) {
  const { data: options, error } = ServeOptions.safeParse(given);
  if (!options) throw new UsageError(describeIssues(error.issues, given, (key) => `--${kebabCase(key)}`));
  const { model, keepKey, allowOrigin: origins, parallel, queue, device } = options;
  const host = [LOOPBACK, 'localhost'].includes(options.host) ? undefined : options.host;
  const { openai } = service;
  openai.host.capacity = { parallel, queue, device };
  const page = await serveOnLoopback(service, host ? 0 : options.port);
  try {
    const { urls, key } = await openai.startForCommand({
      host,
      port: host ? options.port : page.port,
      origins,
      keepKey,
    });
    if (model) await openai.host.prefer(model, job);
    return { ...page, urls, key, model, isExposed: host !== undefined };
  } catch (failure) {
    page.close();
    await openai.close();
    throw failure;
  }
}
