// The entry point of the thread in which pdf.js unpacks and parses files.
import { workerData, type MessagePort } from 'node:worker_threads';

const ports = workerData as { calls: MessagePort; warnings: MessagePort };

// pdf.js reads past damage, and tells only the console.
console.warn = (message: unknown) => ports.warnings.postMessage(String(message));
// It also leaves promises rejected behind the failures that it does report.
process.on('unhandledRejection', () => undefined);

const untyped = async <Module>(name: string) => (await import(name)) as Module;
// Bitmap fonts need a DOMMatrix.
const geometry = await untyped<{ default: { DOMMatrix: unknown } }>('@napi-rs/canvas/geometry.js');
Object.assign(globalThis, { DOMMatrix: geometry.default.DOMMatrix });
const { WorkerMessageHandler } = await untyped<{
  WorkerMessageHandler: { initializeFromPort(port: MessagePort): void };
}>('pdfjs-dist/legacy/build/pdf.worker.mjs');
WorkerMessageHandler.initializeFromPort(ports.calls);
