// All that the web tools ask of the network, so that a stand-in can take its place.
import { lookup } from 'node:dns/promises';
import { connect, isIP, type Socket } from 'node:net';

export interface Network {
  /** Every IP address of the host. */
  lookUp(host: string): Promise<readonly string[]>;
  /** To the first of these IP addresses that answers. It is never given a name, which might by now stand for others. */
  connect(addresses: readonly string[], port: number): Socket;
}

export const SYSTEM_NETWORK: Network = {
  lookUp: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
  connect: (addresses, port) =>
    connect({
      // Node tries several addresses only if they come from the look-up of a name.
      host: 'pinned.invalid',
      port,
      autoSelectFamily: true,
      lookup: (_host, _options, answer) =>
        process.nextTick(
          answer,
          null,
          addresses.map((address) => ({ address, family: isIP(address) })),
        ),
    }),
};
