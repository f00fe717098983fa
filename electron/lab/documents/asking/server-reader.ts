// A server's model as a reader. It gives no likelihoods, so it is asked what it would say.
import type { Habits } from '../../chat/habits.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Message } from '../../chat/messages.ts';
import type { Server } from '../../chat/server-address.ts';
import { ServerModel } from '../../chat/server-model.ts';
import { asControlFree } from '../../chat/server-request.ts';
import { capacityOf, spread } from '../../chat/server-work.ts';
import type { JobContext } from '../../jobs/events.ts';
import { estimateTokens } from '../passages.ts';
import type { Exchange, Reader } from './reader.ts';
import { stepReply } from './writing.ts';

/** In nats: as if it were 95% sure of what it did. */
const SURPRISE = { said: 0.05, notSaid: 3 };
const CHECK_TOKENS = 8;

const disarmed = (message: Message): Message => ({ ...message, content: asControlFree(message.content) });

const letters = (text: string): string => text.toLowerCase().replace(/\P{L}/gu, '');

export class ServerReader implements Reader {
  readonly name: string;
  readonly capacity: number;
  readonly profile = {};

  constructor(
    private readonly server: Server,
    private readonly job: JobContext,
  ) {
    this.name = server.model ?? server.name;
    this.capacity = capacityOf([server], job);
  }

  /** Only of use for a short reply that the prompt offers, such as a refusal. */
  surprise(exchanges: readonly Exchange[], signal: AbortSignal): Promise<number[]> {
    return spread(exchanges, this.capacity, async ({ reply, ...conversation }) => {
      const said = await stepReply(this, conversation, { signal, maxNewTokens: CHECK_TOKENS });
      return letters(said).startsWith(letters(reply)) ? SURPRISE.said : SURPRISE.notSaid;
    });
  }

  /** A reply is shown once it is whole, so that another server can take over from one that breaks off. */
  speaking(habits: Habits): LanguageModel {
    const model = new ServerModel(this.server, habits, this.job);
    return {
      thinks: model.thinks,
      async reply({ messages }, { onText, ...options }) {
        const reply = await model.reply({ messages: messages.map(disarmed) }, options);
        if (reply.reasoning) onText?.('reasoning', reply.reasoning);
        onText?.('answer', reply.text);
        return reply;
      },
    };
  }

  countTokens(text: string): number {
    return Math.ceil(estimateTokens(text));
  }
}
