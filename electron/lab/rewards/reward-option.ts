// What follows --reward: a name, YAML or JSON, or a file of those or of JavaScript.
import { readAllText } from '../datasets/text-stream.ts';
import { UsageError } from '../errors.ts';
import { describeIssues } from '../settings.ts';
import { statOf } from '../workspace/files.ts';
import { yamlDocument } from '../yaml.ts';
import { RewardOptions, type Reward } from './spec.ts';

const MAX_FILE_BYTES = 1e6;

function checked(reward: unknown, where: string): Reward {
  const { data, error } = RewardOptions.required({ reward: true }).safeParse({ reward });
  if (error) throw new UsageError(describeIssues(error.issues, { reward }, () => where));
  return data.reward;
}

function parseYaml(text: string, where: string): unknown {
  const document = yamlDocument(text);
  const [error] = document.errors;
  if (error) {
    const reason = error.message.replace(/ at line \d[^]*/, '').slice(0, 100);
    throw new UsageError(
      `${where} is not valid YAML or JSON at line ${error.linePos?.[0].line ?? 1} (${reason}); write it as in {kind: number, part: boxed}.`,
    );
  }
  try {
    // An alias can make a value hold itself.
    return document.toJS({ maxAliasCount: 0 });
  } catch {
    throw new UsageError(
      `${where} has a YAML alias; write the value out, or put quotes around text that begins with *.`,
    );
  }
}

export const namesRewardFile = (text: string): boolean => /^(?!\{)[^\n]*\.(?:ya?ml|json|[cm]?js)$/i.test(text);

export async function rewardOption(text: string): Promise<Reward> {
  if (!namesRewardFile(text)) return checked(parseYaml(text, '--reward'), '--reward');
  if (((await statOf(text))?.size ?? 0) > MAX_FILE_BYTES)
    throw new UsageError(`${text} is too large for a reward; give data with --data.`);
  const content = await readAllText(text);
  const isScript = /\.[cm]?js$/i.test(text);
  return checked(isScript ? { kind: 'script', code: content } : parseYaml(content, text), `The reward in ${text}`);
}
