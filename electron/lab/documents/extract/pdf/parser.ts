// pdf.js has no limits of its own, so it parses in a thread that is ended when a step takes too much.
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { PDFWorker, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { installedFile } from '../../../installation.ts';
import { formatBytes } from '../../../wording.ts';
import { MAX_STEP_BYTES, MAX_STEP_SECONDS } from './limits.ts';

/** Its message follows the name of a file or a page. */
export class OverLimit extends Error {}

/** Starting one takes longer than reading a short file. */
let idle: Parser | undefined;

export class Parser {
  readonly worker: PDFWorker;
  readonly #thread: Worker;
  readonly #warnings = new MessageChannel();
  #failure: Error | undefined;

  static take(): Parser {
    const parser = idle?.isAlive ? idle : new Parser();
    idle = undefined;
    return parser;
  }

  static giveBack(parser: Parser): void {
    idle?.end();
    idle = parser;
  }

  private constructor() {
    const { port1, port2 } = new MessageChannel();
    const workerData = { calls: port2, warnings: this.#warnings.port2 };
    const entry = installedFile('dist', 'electron', 'lab', 'documents', 'extract', 'pdf', 'parser-thread.js');
    this.#thread = new Worker(entry, { workerData, transferList: Object.values(workerData), execArgv: [] });
    this.#thread.on('error', (error) => this.end(error)).unref();
    // pdf.js names the browser's type, but needs only what a port has too.
    this.worker = PDFWorker.create({ port: port1 as never, verbosity: VerbosityLevel.WARNINGS });
    port1.unref();
  }

  get isAlive(): boolean {
    return !this.#failure;
  }

  end(reason = new Error('The PDF parser was stopped.')): void {
    this.#failure ??= reason;
    void this.#thread.terminate();
  }

  /** Those since the last call. */
  takeWarnings(): string[] {
    const warnings = [];
    for (let next; (next = receiveMessageOnPort(this.#warnings.port1));) warnings.push(String(next.message));
    return warnings;
  }

  async step<T>(work: () => Promise<T>, signal: AbortSignal, maxBytes = MAX_STEP_BYTES): Promise<T> {
    signal.throwIfAborted();
    const memory = process.memoryUsage.rss();
    let watch: NodeJS.Timeout | undefined;
    // Counted in ticks, which stand still while the machine sleeps.
    let seconds = 0;
    const stopped = new Promise<never>((_, reject) => {
      watch = setInterval(() => {
        if (signal.aborted) this.end(signal.reason as Error);
        if (process.memoryUsage.rss() - memory > maxBytes)
          this.end(new OverLimit(`unpacks to more than the limit of ${formatBytes(maxBytes)}`));
        if ((seconds += 0.05) > MAX_STEP_SECONDS)
          this.end(new OverLimit(`takes more than the limit of ${MAX_STEP_SECONDS} s to unpack`));
        if (this.#failure) reject(this.#failure);
      }, 50);
    });
    try {
      return await Promise.race([work(), stopped]);
    } finally {
      clearInterval(watch);
    }
  }
}
