import type { LibraryDetails, LibraryFile, LibrarySummary, Readiness } from '../api/contract.ts';
import { counted, listed } from '../api/helpers.ts';
import { examples, MODEL_HELP, type Commands } from './options.ts';
import { excerpt, printable, table } from './terminal.ts';

const figure = (count: number | undefined): string => (count ? count.toLocaleString('en') : '');

const oneLineEach = (rows: readonly string[][]): string =>
  table(rows.map((row) => row.map((cell) => excerpt(cell, Infinity))));

function remarksOn({ unread, scanned }: Pick<LibraryFile, 'unread' | 'scanned'>): string[] {
  const pagesByReason = new Map<string, number[]>();
  for (const { page, reason } of unread)
    pagesByReason.set(reason, [...(pagesByReason.get(reason) ?? []), ...(page ? [page] : [])]);
  const which = (pages: readonly number[]): string => `${pages.length > 1 ? 'Pages' : 'Page'} ${listed(pages)}`;
  return [
    ...[...pagesByReason].map(([reason, pages]) => `${pages.length ? `${which(pages)} not` : 'Not'} read: ${reason}`),
    ...(scanned.length ? [`${which(scanned)}: recognised in a picture, so there may be mistakes.`] : []),
  ];
}

function describeDetails({ name, sources, excluded, size, files, skipped }: LibraryDetails): string {
  const read = files.filter(({ version }) => version);
  const rows = read.map((file) => [file.name, figure(file.pages), figure(file.tokens), remarksOn(file).join(' ')]);
  const unread = [...files.flatMap(({ failure }) => failure ?? []), ...skipped.map(({ reason }) => reason)];
  return [
    [
      `${name}: ${counted(read.length, 'file')} read, about ${counted(size?.tokens ?? 0, 'token')}`,
      ...sources.map((source) => `  from ${source}`),
      ...excluded.map((place) => `  without ${place}`),
    ].join('\n'),
    ...(rows.length ? [oneLineEach([['FILE', 'PAGES', 'TOKENS', 'REMARKS'], ...rows])] : []),
    ...(unread.length ? [['Not read:', ...unread].join('\n  ')] : []),
  ]
    .map(printable)
    .join('\n\n');
}

function describeList(libraries: readonly LibrarySummary[]): string {
  if (libraries.length === 0) return 'There are no libraries yet; "whetstone docs create" makes one.';
  const rows = libraries.map(({ name, size, sources, error }) => [
    name,
    figure(size?.files),
    figure(size?.tokens),
    error ?? listed(sources, 3),
  ]);
  return oneLineEach([['NAME', 'FILES', 'TOKENS', 'FROM'], ...rows]);
}

const describeReadiness = ({ ready, parts }: Readiness): string =>
  `${oneLineEach(parts.map((part) => [part.title, part.ready ? 'ready' : 'NOT READY', part.detail]))}\n\n${ready ? 'Ready' : 'Not all is ready'} for offline use.`;

export const docsCommands: Commands = (program, session) => {
  const { api } = session;
  const docs = program.command('docs').description("keep libraries of documents to ask, and see a document's text");
  examples(docs, 'docs create Contracts ~/Documents/Contracts', 'docs ready', 'docs text lease.docx');

  async function show(library: string): Promise<void> {
    const details = await session.follow((call) => api.libraries.refresh({ library }, call));
    session.print(details, () => describeDetails(details));
  }

  const text = docs
    .command('text')
    .description('print the text of a document as a model reads it')
    .argument('<file>', 'PDF, DOCX, EPUB, HTML, Markdown, text, CSV, XLSX, source code or a picture')
    .option('--encoding <name>', 'such as windows-1252, where the detected one is wrong')
    .action(async (file: string, { encoding }: { encoding?: string }) => {
      const document = await session.follow((call) => api.documents.text({ file, encoding }, call));
      session.print(document, () => printable(document.text).replace(/\n$/, ''));
      if (!session.json) for (const remark of remarksOn(document)) session.display.say(remark);
    });
  examples(text, 'docs text lease.docx', 'docs text scan.pdf --json', 'docs text notes.txt --encoding shift_jis');

  const create = docs
    .command('create')
    .description('make a library of files and folders, which stay where they are, and read them')
    .argument('<name>')
    .argument('[paths...]')
    .action(async (name: string, sources: string[]) => show((await api.libraries.create({ name, sources })).id));
  examples(create, 'docs create Contracts ~/Documents/Contracts lease.docx');

  const add = docs
    .command('add')
    .description('add files and folders to a library')
    .argument('<library>')
    .argument('<paths...>')
    .action(async (library: string, paths: string[]) => show((await api.libraries.update({ library, add: paths })).id));
  examples(add, 'docs add Contracts amendment.pdf');

  const list = docs
    .command('list')
    .description('list the libraries')
    .action(async () => {
      const libraries = await api.libraries.list();
      session.print({ libraries }, () => describeList(libraries));
    });
  examples(list, 'docs list --json');

  const details = docs
    .command('show')
    .description('read what has changed in a library, and list its files and what could not be read')
    .argument('<library>')
    .action(show);
  examples(details, 'docs show Contracts');

  const rename = docs
    .command('rename')
    .description('give a library another name')
    .argument('<library>')
    .argument('<name>')
    .action(async (library: string, name: string) => {
      const renamed = await api.libraries.update({ library, name });
      session.print(renamed, () => printable(`It is now called ${renamed.name}.`));
    });
  examples(rename, 'docs rename Contracts "Contracts 2024"');

  const remove = docs
    .command('remove')
    .description('take files and folders out of a library or, with none, delete it; the files themselves stay')
    .argument('<library>')
    .argument('[paths...]')
    .action(async (library: string, paths: string[]) => {
      if (paths.length > 0) return show((await api.libraries.update({ library, remove: paths })).id);
      const { name } = await api.libraries.delete({ library });
      session.print({ removed: name }, () => printable(`Removed ${name}. Its files are where they were.`));
    });
  examples(remove, 'docs remove Contracts ~/Documents/Contracts/Drafts', 'docs remove Contracts');

  const ready = docs
    .command('ready')
    .description('get ready for offline use: fetch the models, and finish reading and indexing')
    .argument('[library]', 'default: all of them')
    .option('--model <model>', `the reader: ${MODEL_HELP}`)
    .action(async (library: string | undefined, { model }: { model?: string }) => {
      const readiness = await session.follow((call) => api.libraries.ready({ library, model }, call));
      session.print(readiness, () => describeReadiness(readiness));
      if (!readiness.ready) process.exitCode = 1;
    });
  examples(ready, 'docs ready', 'docs ready Contracts --model qwen3-4b');
};
