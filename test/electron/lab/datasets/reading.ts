import { surveyData } from '../../../../electron/lab/datasets/check.ts';
import { previewData } from '../../../../electron/lab/datasets/preview.ts';
import { scratchFile } from '../../../support/scratch.ts';

export const check = (source) => surveyData(source, new AbortController().signal);
export const read = (name, content, options = {}) => check({ data: scratchFile(name, content), ...options });
export const preview = (name, content, options = {}) => previewData({ data: scratchFile(name, content), ...options });

export const contentsOf = ({ examples }) => examples.map(({ messages }) => messages.map(({ content }) => content));
export const pairs = async (...given) => contentsOf(await read(...given));
export const linesOf = (rows) => rows.map(({ line }) => line);

export const user = (content) => ({ role: 'user', content });
export const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });
