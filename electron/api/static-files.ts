// The renderer's files, as both the window and the loopback server hand them out.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { installedFile } from '../lab/installation.ts';

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export async function rendererFile(
  pathname: string,
): Promise<{ body: Uint8Array<ArrayBuffer>; headers: Record<string, string> } | undefined> {
  const name = pathname === '/' ? '/index.html' : pathname;
  const type = CONTENT_TYPES[path.extname(name)];
  if (!type || !/^(\/assets)?\/\w[\w.-]*$/.test(name)) return undefined;
  const body = await readFile(installedFile('dist', 'renderer', name)).catch(() => undefined);
  const headers = {
    'content-type': type,
    'content-security-policy': POLICY,
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-cache',
  };
  return body && { body, headers };
}
