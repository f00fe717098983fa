// Needs Debian's apt, and pdftotext from poppler-utils.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readPdf } from '../../electron/lab/documents/extract/pdf/read-pdf.ts';
import { recordingContext, scratchFolder } from '../support/scratch.ts';

function fromDebian(name, file) {
  const cwd = scratchFolder();
  execFileSync('apt-get', ['download', '-qq', name], { cwd, stdio: 'pipe' });
  execFileSync('dpkg', ['-x', readdirSync(cwd)[0], '.'], { cwd });
  return path.join(cwd, file);
}

/** Each three words, or Chinese characters, that follow one another. */
function triplesOf(text) {
  const words = text.normalize('NFKC').match(/\p{sc=Han}|[a-z]+/giu);
  return new Set(words.slice(2).map((_, at) => words.slice(at, at + 3).join(' ')));
}

test.each([
  [
    'r-cran-rcpp',
    'usr/lib/R/site-library/Rcpp/doc/Rcpp-introduction.pdf',
    'has established itself as both an increasingly',
  ],
  [
    'maint-guide-zh-cn',
    'usr/share/doc/maint-guide-zh-cn/maint-guide.zh-cn.pdf',
    '使其将文件安装到一个在临时目录中创建的文件系统子树中',
  ],
])('a PDF of %s has the words that pdftotext finds, in the same order', async (name, place, phrase) => {
  const file = fromDebian(name, place);
  const { text } = await readPdf(file, recordingContext());
  const [ours, theirs] = [text, execFileSync('pdftotext', [file, '-'], { encoding: 'utf8' })].map(triplesOf);
  const share = [...theirs].filter((triple) => ours.has(triple)).length / theirs.size;
  console.log(`${path.basename(file)}: ${(100 * share).toFixed(1)}% of ${theirs.size} triples`);
  expect(share).toBeGreaterThan(0.9);
  expect(text).toContain(phrase);
});
