import type { JobContext } from '../jobs/events.ts';
import type { Habits } from './habits.ts';
import { hasStopped, type LanguageModel, type Reply, type ReplyOptions } from './language-model.ts';
import { THINK_CLOSE, THINK_OPEN, type Conversation } from './messages.ts';
import { ReplyText } from './reply-text.ts';
import type { Address, Server } from './server-address.ts';
import { callsAfter, joinCalls, type CallPiece } from './server-calls.ts';
import { RefusedPrompt, ServerFault } from './server-faults.ts';
import { RESTS, ServerPool } from './server-pool.ts';
import { bodyOf, fieldAtFault, LOSSES, type Body } from './server-request.ts';
import { requestChunks } from './server-stream.ts';

type OnText = ReplyOptions['onText'];

/** What a reader has seen cannot be taken back. So a later try must begin alike, and only what is new is shown. */
function showingOnce(onText: OnText): (url: string) => { onText: OnText; expectAll(): void } {
  const shown = { reasoning: '', answer: '' };
  return (url) => {
    const reached = { reasoning: 0, answer: 0 };
    const differs = () => new Error(`A server broke off its reply, and the one at ${url} began another; ask again.`);
    const show: OnText = (part, text) => {
      const seen = shown[part].slice(reached[part], (reached[part] += text.length));
      if (!text.startsWith(seen)) throw differs();
      shown[part] += text.slice(seen.length);
      if (text.length > seen.length) onText?.(part, text.slice(seen.length));
    };
    return {
      onText: onText && show,
      expectAll() {
        if (reached.answer < shown.answer.length) throw differs();
      },
    };
  };
}

async function readReply(address: Address, body: Body, { step, onText, signal }: ReplyOptions): Promise<Reply> {
  const text = new ReplyText(false, onText, { verbatim: step !== undefined });
  const calls: CallPiece[] = [];
  let [reasoning, pieces] = ['', 0];
  let [tokens, finish]: [number?, string?] = [];
  for await (const { choices, usage } of requestChunks(address, body, signal)) {
    const [choice] = choices;
    const said = choice?.delta ?? choice?.message;
    const thought = said?.reasoning_content ?? said?.reasoning;
    if (thought) onText?.('reasoning', thought);
    reasoning += thought ?? '';
    if (said?.content) text.add(said.content);
    calls.push(...(said?.tool_calls ?? []));
    if (thought || said?.content || said?.tool_calls?.length) pieces++;
    finish = choice?.finish_reason ?? finish;
    tokens = usage?.completion_tokens ?? tokens;
    // A server that is given the stops leaves out the one that it met.
    if (!hasStopped(text.answer, step)) continue;
    finish = 'stop';
    break;
  }
  // These two are vLLM's, for a request that its engine gave up.
  if (!finish || finish === 'abort' || finish === 'error')
    throw new ServerFault('failed', address.url, 'broke off its reply', 'look at its log');
  text.add(callsAfter(text.answer, joinCalls(calls)));
  text.finish();
  const size = { cutOff: finish === 'length', tokens: tokens ?? pieces };
  if (!step) return { text: text.answer, reasoning: reasoning.trim() || text.reasoning, ...size };
  const end = Math.min(...step.stops.map((stop) => (text.answer + stop).indexOf(stop) + stop.length));
  const written = text.answer.slice(0, end).trimStart();
  const thought = reasoning.trim() && !written.startsWith(THINK_OPEN) ? reasoning.trim() : '';
  return { text: (thought && `${THINK_OPEN}${thought}${THINK_CLOSE}\n`) + written, ...size };
}

/** A model on servers that speak OpenAI's protocol. It may be asked many things at once. */
export class ServerModel implements LanguageModel {
  /** Left to itself a server's model may think or not, and only its replies tell. */
  readonly thinks: boolean;
  readonly #pool: ServerPool;

  /** Without a job, it shares its servers' limits with no other model, and tells nobody when one drops out. */
  constructor(
    private readonly server: Server,
    private readonly habits: Habits,
    private readonly job?: JobContext,
    private readonly rests: readonly number[] = RESTS,
  ) {
    this.thinks = habits.thinking === 'on';
    this.#pool = job ? ServerPool.of(job) : new ServerPool();
  }

  /** Tries the addresses, the model's name and the keys, until one server answers. */
  async expectAnswer(signal: AbortSignal): Promise<void> {
    await this.#reply({ messages: [{ role: 'user', content: 'Hello' }] }, { maxNewTokens: 1, signal }, 1);
  }

  reply(conversation: Conversation, options: ReplyOptions): Promise<Reply> {
    return this.#reply(conversation, options, this.rests.length);
  }

  #reply(conversation: Conversation, options: ReplyOptions, retries: number): Promise<Reply> {
    const [speaker, watching] = [{ ...this.habits, model: this.server.model }, showingOnce(options.onText)];
    const ask = async (address: Address, refused: Set<string>): Promise<Reply> => {
      const [body, watcher] = [bodyOf(speaker, conversation, options, refused), watching(address.url)];
      try {
        const reply = await readReply(address, body, { ...options, onText: watcher.onText });
        watcher.expectAll();
        return reply;
      } catch (error) {
        const field = error instanceof RefusedPrompt && fieldAtFault(body, error.reason);
        if (!field) throw error;
        const loss = refused.has(field) ? undefined : LOSSES[field];
        if (loss)
          this.job?.report({ kind: 'notice', message: `The server at ${address.url} takes no ${field}, so ${loss}.` });
        return ask(address, refused.add(field));
      }
    };
    return this.#pool.send(this.server, ask, { rests: this.rests, retries }, options.signal);
  }
}
