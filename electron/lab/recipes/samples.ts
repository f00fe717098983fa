import { installedFile } from '../installation.ts';

const sample = (name: string): string => installedFile('resources', 'samples', name);

/** The bundled data for each goal, with the instruction and any settings that go with it. */
export const SAMPLES = {
  categories: {
    data: sample('tickets-train.csv'),
    heldOut: sample('tickets-test.csv'),
    system: 'Name the team for this support ticket: billing, delivery, returns, account or technical.',
  },
  fields: { data: sample('orders.csv') },
  replies: { data: sample('replies.csv'), system: "Answer the customer's question for our bicycle shop." },
  reward: { data: sample('notes.csv'), system: 'Answer with the number.', maxNewTokens: 16, sftSteps: 4 },
};
