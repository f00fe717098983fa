// Every result of the model during one question, under a hash of what it was given. That one mechanism resumes a read
// after a crash, answers from a part of it, and reads neither a repeated passage nor an unchanged file twice.
import { appendFile, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { unlessMissing } from '../../errors.ts';
import { keyOf } from './reading-cache.ts';

const Line = z.tuple([z.string(), z.union([z.number(), z.string()])]);

function parseLine(line: string): z.infer<typeof Line>[] {
  try {
    return [Line.parse(JSON.parse(line))];
  } catch {
    // A crash tore it, and its work is done again.
    return [];
  }
}

export class Notebook {
  private constructor(
    private readonly file: string | undefined,
    private readonly results: Map<string, number | string>,
  ) {}

  /** Without a folder, nothing is kept. */
  static async open(folder?: string): Promise<Notebook> {
    const file = folder && path.join(folder, 'notebook.jsonl');
    const text = file ? await unlessMissing(readFile(file, 'utf8'), '') : '';
    return new Notebook(file, new Map(text.split('\n').filter(Boolean).flatMap(parseLine)));
  }

  get isEmpty(): boolean {
    return this.results.size === 0;
  }

  has(input: unknown): boolean {
    return this.results.has(keyOf(input));
  }

  /** `work` is given each input that is new, once. */
  async recall<Input, Result extends number | string>(
    inputs: readonly Input[],
    work: (inputs: Input[]) => Promise<Result[]>,
  ): Promise<Result[]> {
    const keys = inputs.map((input) => keyOf(input));
    const missing = new Map(keys.flatMap((key, index) => (this.results.has(key) ? [] : [[key, at(inputs, index)]])));
    if (missing.size > 0) {
      const results = await work([...missing.values()]);
      const lines = [...missing.keys()].map((key, index) => [key, at(results, index)] as const);
      for (const [key, result] of lines) this.results.set(key, result);
      // Each begins with a line break, which also ends a torn one.
      if (this.file) await appendFile(this.file, lines.map((line) => `\n${JSON.stringify(line)}`).join(''));
    }
    return keys.map((key) => this.results.get(key) as Result);
  }
}
