/** The model's file in the folder, beside the Modelfile. */
export const OLLAMA_WEIGHTS = 'model.gguf';

/** Under the names of Ollama's `/api/create`. */
export interface OllamaSettings {
  readonly template: string;
  readonly system?: string;
  readonly parameters: Readonly<Record<string, number | readonly string[]>>;
}

/** Ollama's parser drops what Go does not call printable, which includes characters newer than its tables. */
export const LOST_IN_MODELFILE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} \t\n]|[\u{10000}-\u{10FFFF}]/gu;

/** A Modelfile has no escapes. */
const canHold = (text: string): boolean => !text.includes('"""') && text.search(LOST_IN_MODELFILE) < 0;

/** A system prompt that the file cannot hold as it is still applies: the template has it as its default. */
export function modelfile({ template, system, parameters }: OllamaSettings): string {
  const lines = [
    `FROM ./${OLLAMA_WEIGHTS}`,
    `TEMPLATE """${template}"""`,
    ...(system && canHold(system) ? [`SYSTEM """${system}"""`] : []),
    ...Object.entries(parameters).flatMap(([name, value]) =>
      typeof value === 'number'
        ? [`PARAMETER ${name} ${value}`]
        : value.filter(canHold).map((text) => `PARAMETER ${name} """${text}"""`),
    ),
  ];
  return `${lines.join('\n')}\n`;
}
