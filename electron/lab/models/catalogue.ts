import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Traits } from '../context/traits.ts';
import { installedFile } from '../installation.ts';
import { Dimensions } from './layout.ts';

const Entry = z.object({
  name: z.string(),
  title: z.string(),
  /** What it is good for, in one line. */
  role: z.string(),
  /** The Hub repository of the original weights. */
  weights: z.string(),
  /** The makers' ready-made GGUF files: a smaller download, where they have the quantisation. */
  gguf: z.string().optional(),
  /** Those files hold a copy of the embeddings as their head. */
  ggufRepeatsHead: z.boolean().optional(),
  dimensions: Dimensions.extend({ tiedHead: z.boolean() }),
});

export type CatalogueEntry = z.infer<typeof Entry>;

/** They are listed in order of preference. */
const EmbeddingEntry = Entry.pick({ name: true, title: true, role: true }).extend({
  repository: z.string(),
  downloadBytes: z.number(),
});
export type EmbeddingEntry = z.infer<typeof EmbeddingEntry>;

/** For long texts. The traits are only for the list: once a model is here, its file is read. */
const ReadingEntry = EmbeddingEntry.omit({ downloadBytes: true }).extend({ quant: z.string(), traits: Traits });
export type ReadingEntry = z.infer<typeof ReadingEntry>;

export const CATALOGUE = z
  .object({
    default: z.string(),
    fallback: z.string(),
    models: z.array(Entry),
    reading: z.array(ReadingEntry),
    embedding: z.array(EmbeddingEntry),
  })
  .parse(JSON.parse(readFileSync(installedFile('resources', 'catalogue.json'), 'utf8')));

export const catalogueEntry = (name: string): CatalogueEntry | undefined =>
  CATALOGUE.models.find((entry) => entry.name === name.toLowerCase());

export const readingEntry = (name: string): ReadingEntry | undefined =>
  CATALOGUE.reading.find((entry) => entry.name === name.toLowerCase());

/** By its name or its repository. */
export const embeddingEntry = (text: string): EmbeddingEntry | undefined =>
  CATALOGUE.embedding.find(({ name, repository }) => [name, repository.toLowerCase()].includes(text.toLowerCase()));

/** The repository that Python tools would load for a model that came from `repository`. */
export const originalWeights = (repository: string): string =>
  CATALOGUE.models.find(({ gguf }) => gguf === repository)?.weights ?? repository;
