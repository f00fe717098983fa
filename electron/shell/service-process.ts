// The entry point of the utility process that holds the service.
import { RPCHandler } from '@orpc/server/message-port';
import { createService } from '../api/service.ts';
import type { FromService, ToService } from './channels.ts';

const service = createService({ onActivity: (activity: FromService) => process.parentPort.postMessage(activity) });
const handler = new RPCHandler(service.router);
void service.openai.resume();

process.parentPort.on('message', ({ data, ports }) => {
  if ((data as ToService) === 'close') void service.close({ quitting: true }).then(() => process.exit());
  for (const port of ports) {
    handler.upgrade(port);
    port.start();
  }
});
