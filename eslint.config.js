import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { componentParser } from './scripts/component-parser.js';

const ORDER = 'Imports run one way: shell, cli -> api -> lab -> native; the renderer takes only types from api.';
const folders = (...names) => ({ regex: `^\\.\\.?/(.*/)?(${names.join('|')})/`, message: ORDER });

const KOFFI = { regex: '^(koffi|iced-x86)$', message: 'Native calls belong in native/ggml.' };
const ELECTRON = { regex: '^electron(/|$)', message: 'Electron belongs in electron/shell.' };
const NODE = { regex: '^node:', message: 'The renderer runs in a sandbox, without Node.' };
const NATIVE_ABOVE = folders('electron', 'renderer');

const UNUSED = { '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }] };

const layer = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  globalIgnores(['dist', 'release', '.cache']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{native,electron,renderer}/**/*.{ts,cts,svelte}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, extraFileExtensions: ['.svelte'] } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true, allowNullish: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      ...UNUSED,
      '@typescript-eslint/no-require-imports': ['error', { allowAsImport: true }],
      'no-restricted-properties': [
        'error',
        { object: 'AbortSignal', property: 'any', message: 'It can lose a timeout; use `either` of jobs/signals.ts.' },
      ],
    },
  },
  {
    files: ['test/**/*.ts', '*.ts'],
    extends: [ts.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'error', ...UNUSED },
  },
  svelte.configs.recommended,
  {
    files: ['renderer/**/*.{svelte,svelte.ts}'],
    languageOptions: { globals: globals.browser, parserOptions: { parser: componentParser } },
    // The linter cannot see a component's types from outside it; svelte-check does.
    rules: Object.fromEntries(
      ['assignment', 'call', 'member-access', 'return'].map((use) => [`@typescript-eslint/no-unsafe-${use}`, 'off']),
    ),
  },
  layer(['native/**/*.ts'], NATIVE_ABOVE, KOFFI, ELECTRON),
  layer(['native/ggml/**/*.ts'], NATIVE_ABOVE, ELECTRON, folders('model', 'train', 'generate')),
  layer(['electron/lab/**/*.ts'], folders('api', 'cli', 'shell', 'renderer'), KOFFI, ELECTRON),
  layer(['electron/api/**/*.ts'], folders('cli', 'shell', 'renderer', 'native'), KOFFI, ELECTRON),
  layer(['electron/cli/**/*.ts'], folders('lab', 'shell', 'renderer', 'native'), KOFFI, ELECTRON),
  layer(['electron/shell/**/*.{ts,cts}'], folders('lab', 'cli', 'renderer', 'native'), KOFFI),
  layer(
    ['renderer/**/*.{ts,svelte}'],
    folders('lab', 'cli', 'shell', 'native'),
    { ...folders('api'), allowTypeImports: true },
    KOFFI,
    ELECTRON,
    NODE,
  ),
);
