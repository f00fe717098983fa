import { unescape } from 'node:querystring';
import type { JobContext } from '../../lab/jobs/events.ts';
import type { Completion, Piece } from '../../lab/serving/completion.ts';
import type { ModelHost } from '../../lab/serving/model-host.ts';
import { notOffered, type Offer } from '../../lab/serving/offers.ts';
import { Refusal } from '../../lab/serving/refusal.ts';
import { chatCompletion, ChatRequest } from './chat-request.ts';
import { HttpError } from './errors.ts';
import type { Exchange } from './exchange.ts';
import { parseRequest, type Generation } from './parameters.ts';
import { EmbeddingRequest, plainCompletion, PlainRequest } from './plain-requests.ts';
import { CHAT, newId, PLAIN, usageOf, type Choice, type ReplyKind } from './replies.ts';

type Handler = (host: ModelHost, exchange: Exchange) => Promise<void>;

function modelOf(host: ModelHost, { served }: Exchange, model = host.defaultModel): string {
  if (model === undefined)
    throw new Refusal('model', 'model is missing; give one that /v1/models lists.', 'missing_required_parameter');
  served.model = model.slice(0, 200);
  return model;
}

const jobOf = ({ signal, served }: Exchange, onPiece?: (choice: number, piece: Piece) => void): JobContext => ({
  signal,
  report(event) {
    if (event.kind === 'progress') served.note = event.label;
    if (event.kind !== 'piece') return;
    [served.state, served.note] = ['writing', undefined];
    onPiece?.(event.choice, event.piece);
  },
});

async function generate(host: ModelHost, exchange: Exchange, kind: ReplyKind, request: Generation, asked: Completion) {
  const model = modelOf(host, exchange, request.model);
  const head = { id: newId(kind.idPrefix), created: Math.floor(Date.now() / 1000), model };
  const withUsage = request.stream_options?.include_usage;
  const chunk = (fields: object): void =>
    exchange.event({ ...head, object: kind.chunkObject, ...(withUsage && { usage: null }), ...fields });
  const choices: Choice[] = [];
  const job = jobOf(exchange, (index, piece) => {
    const said = (choices[index] ??= new kind.Choice(index)).add(piece);
    if (request.stream) for (const choice of said) chunk({ choices: [choice] });
  });
  const counts = await host.complete(model, asked, job);
  Object.assign(exchange.served, { promptTokens: counts.promptTokens, newTokens: counts.newTokens });
  const usage = usageOf(counts);
  if (!request.stream)
    return exchange.json({ ...head, object: kind.object, choices: choices.map((choice) => choice.whole()), usage });
  if (withUsage) chunk({ choices: [], usage });
  exchange.endStream();
}

const chat: Handler = async (host, exchange) => {
  const request = parseRequest(ChatRequest, await exchange.body());
  return generate(host, exchange, CHAT, request, chatCompletion(request));
};

const plain: Handler = async (host, exchange) => {
  const request = parseRequest(PlainRequest, await exchange.body());
  return generate(host, exchange, PLAIN, request, plainCompletion(request));
};

const floatsOf = (base64: string): number[] => [
  ...new Float32Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer),
];

const embeddings: Handler = async (host, exchange) => {
  const request = parseRequest(EmbeddingRequest, await exchange.body());
  const [model, { input: texts, dimensions }] = [modelOf(host, exchange, request.model), request];
  const { vectors, promptTokens } = await host.embed(model, { texts, dimensions }, jobOf(exchange));
  exchange.served.promptTokens = promptTokens;
  const data = vectors.map((vector, index) => ({
    object: 'embedding',
    index,
    embedding: request.encoding_format === 'base64' ? vector : floatsOf(vector),
  }));
  exchange.json({ object: 'list', data, model, usage: { prompt_tokens: promptTokens, total_tokens: promptTokens } });
};

const described = (offer: Offer) => ({ ...offer, object: 'model', owned_by: 'whetstone' });

const models: Handler = async (host, exchange) =>
  exchange.json({ object: 'list', data: (await host.offers()).map(described) });

const oneModel =
  (id: string): Handler =>
  async (host, exchange) => {
    const offer = (await host.offers()).find((known) => known.id === id);
    if (!offer) throw notOffered(id);
    exchange.json(described(offer));
  };

const ROUTES = new Map<string, readonly [method: string, Handler]>([
  ['/v1/models', ['GET', models]],
  ['/v1/chat/completions', ['POST', chat]],
  ['/v1/completions', ['POST', plain]],
  ['/v1/embeddings', ['POST', embeddings]],
]);

export function handlerFor(method: string | undefined, pathname: string): Handler {
  const id = /^\/v1\/models\/(.+)/.exec(pathname)?.[1];
  const [wanted, handler] = id ? ['GET', oneModel(unescape(id))] : (ROUTES.get(pathname.replace(/\/$/, '')) ?? []);
  if (!wanted || !handler)
    throw new HttpError(404, 'unknown_url', `There is nothing at this address; use ${[...ROUTES.keys()].join(', ')}.`);
  if (method !== wanted)
    throw new HttpError(405, 'method_not_allowed', `This address takes ${wanted}; use that.`, null, { allow: wanted });
  return handler;
}
