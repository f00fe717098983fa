import { createORPCClient, ORPCError } from '@orpc/client';
import { RPCLink as FetchLink } from '@orpc/client/fetch';
import { RPCLink as PortLink } from '@orpc/client/message-port';
import type { Api } from '../../electron/api/contract.ts';
import type { ConnectMessage, ShellBridge } from '../../electron/api/shell-bridge.ts';

declare global {
  interface Window {
    readonly whetstoneShell?: ShellBridge;
  }
}

export const shell = window.whetstoneShell;

function portLink() {
  const { port1, port2 } = new MessageChannel();
  window.postMessage('whetstone:connect' satisfies ConnectMessage, '*', [port2]);
  port1.start();
  return new PortLink({ port: port1 });
}

/** The token comes in the address's fragment, which is never sent, and is kept only for this tab. */
function takeToken(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    sessionStorage.setItem('token', given);
    history.replaceState(null, '', location.pathname);
  }
  return sessionStorage.getItem('token') ?? '';
}

function fetchLink() {
  // Pasting a new address over this page changes only the fragment.
  window.addEventListener('hashchange', () => location.reload());
  return new FetchLink({ url: `${location.origin}/rpc`, headers: { authorization: `Bearer ${takeToken()}` } });
}

export const api: Api = createORPCClient(shell ? portLink() : fetchLink());

export function messageOf(error: unknown): string {
  if (!(error instanceof ORPCError))
    return 'Whetstone is no longer running; start it again and open the address that it prints.';
  return error.status === 401
    ? 'This page lacks its token; open the whole address that Whetstone printed.'
    : error.message;
}
