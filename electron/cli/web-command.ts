import type { WebStatus } from '../api/contract.ts';
import { examples, type Commands } from './options.ts';

const describe = ({ address }: WebStatus): string =>
  address
    ? `The web is on, through SearXNG at ${address}. A question uses it if --tools names web_search or crawl_page.`
    : 'The web is off; "whetstone web on ADDRESS" turns it on, with the address of your SearXNG.';

export const webCommand: Commands = (program, session) => {
  const print = (status: WebStatus): void => session.print(status, () => describe(status));
  const web = program.command('web').description('let research use the web, through your own SearXNG');

  const status = web
    .command('status')
    .description('say whether the web is on')
    .action(async () => print(await session.api.web.status()));
  examples(status, 'web status');

  const on = web
    .command('on')
    .description('check the address with one search, and turn the web on')
    .argument('<address>', 'of a SearXNG that allows format=json')
    .action(async (address: string) =>
      print(await session.api.web.turnOn({ address }, { signal: session.interrupted })),
    );
  examples(on, 'web on http://localhost:8888');

  const off = web
    .command('off')
    .description('turn the web off, and forget the address')
    .action(async () => print(await session.api.web.turnOff()));
  examples(off, 'web off');

  examples(web, 'web on http://localhost:8888', 'web status', 'web off');
};
