import type { ColumnOptions, DataPreview, DataReport } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { guessRoles, optionsFor, type Role } from './columns.ts';

/** A data file, and how the user wants it read. */
export class DataSource {
  file = $state<string>();
  heldOut = $state<string>();
  heldOutSheet = $state<string>();
  heldOutSheets = $state.raw<string[]>([]);
  preview = $state.raw<DataPreview>();
  /** Why the file cannot be shown. */
  error = $state<string>();
  reading = $state<Pick<ColumnOptions, 'sheet' | 'encoding'>>({});
  template = $state<string>();
  assistantRole = $state('');
  /** The answer is a JSON object of columns. */
  asFields = $state(false);
  readonly check = new Job<DataReport>();
  #chosenRoles = $state.raw<Role[]>();
  #openings = 0;

  /** With `severalAnswers`, marking a second answer makes fields of both, where it would replace the first. */
  constructor(private readonly severalAnswers = false) {}

  readonly roles = $derived(this.#chosenRoles ?? (this.preview ? guessRoles(this.preview, this.asFields) : []));

  /** The options for the service, or what the user must still choose. */
  readonly options = $derived.by((): ColumnOptions | string => {
    const { preview, roles, template } = this;
    if (!preview) return '';
    if (preview.rows.length === 0) return `There are no rows here${preview.sheets ? '; choose another sheet' : ''}.`;
    const { sheet, encoding } = preview.guess;
    const answer = preview.rows[0]?.cells[roles.indexOf('answer')];
    const isObject = roles.indexOf('answer') === roles.lastIndexOf('answer') && answer?.trimStart().startsWith('{');
    // A file whose own names make one answer of it, such as Alpaca's, has no fields until the user marks some.
    const isWhole =
      !this.#chosenRoles && preview.shape === 'pair' && roles.indexOf('answer') === roles.lastIndexOf('answer');
    const asFields = this.asFields && roles.includes('answer') && !isObject && !isWhole;
    const asNamed = !this.#chosenRoles && !template && !asFields && preview.shape !== 'unknown';
    const chosen = asNamed ? preview.guess : optionsFor(preview.columns, roles, { asFields, template });
    if (typeof chosen === 'string') return chosen;
    return { sheet, encoding, ...chosen, assistantRole: (chosen.roleColumn && this.assistantRole) || undefined };
  });

  /** Plain text, with no answers. */
  readonly isText = $derived.by(() => this.preview?.shape === 'text' && !this.#chosenRoles);

  /** What a request needs to read it, once that is settled. */
  get request(): (ColumnOptions & { data: string }) | undefined {
    return this.file && typeof this.options !== 'string' ? { data: this.file, ...this.options } : undefined;
  }

  async open(file: string, reading: DataSource['reading'] = {}): Promise<void> {
    if (file !== this.file) [this.heldOut, this.heldOutSheet] = [undefined, undefined];
    this.#forget();
    [this.file, this.reading] = [file, reading];
    const opening = this.#openings;
    try {
      const preview = await api.data.preview({ data: file, ...reading });
      if (opening === this.#openings) this.preview = preview;
    } catch (error) {
      if (opening === this.#openings) this.error = messageOf(error);
    }
    if (opening === this.#openings) await this.recheck();
  }

  close(): void {
    this.#forget();
    this.file = this.heldOut = this.heldOutSheet = undefined;
  }

  setRole(column: number, role: Role): void {
    const isSingle =
      role !== 'prompt' && role !== 'ignore' && !(role === 'answer' && (this.asFields || this.severalAnswers));
    const before = this.roles;
    this.#chosenRoles = before.map((old, index) =>
      index === column ? role : isSingle && old === role ? 'ignore' : old,
    );
    if (role === 'prompt' || before[column] === 'prompt') this.template = undefined;
    void this.recheck();
  }

  /** Of the data's own workbook, another sheet is meant. */
  async holdOut(file: string | undefined): Promise<void> {
    const preview = file ? await api.data.preview({ data: file }).catch(() => undefined) : undefined;
    this.heldOutSheets = preview?.sheets?.filter((sheet) => file !== this.file || sheet !== this.preview?.sheet) ?? [];
    [this.heldOut, this.heldOutSheet] = [file, this.heldOutSheets[0]];
    await this.recheck();
  }

  async recheck(): Promise<void> {
    const { request, heldOut, heldOutSheet } = this;
    if (request)
      await this.check.run('Reading every row', (call) => api.data.check({ ...request, heldOut, heldOutSheet }, call));
    else this.check.reset();
  }

  #forget(): void {
    this.#openings++;
    this.check.reset();
    this.preview = this.error = this.template = this.#chosenRoles = undefined;
    this.assistantRole = '';
  }
}
