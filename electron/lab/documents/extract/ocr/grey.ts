import type { Canvas } from '@napi-rs/canvas';

/** A picture with one byte a pixel, row by row. */
export interface Grey {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8Array;
}

export function greyOf(canvas: Canvas): Grey {
  const { width, height } = canvas;
  const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
  const pixels = new Uint8Array(width * height);
  for (let to = 0, from = 0; to < pixels.length; to++, from += 4)
    pixels[to] = (77 * (data[from] ?? 0) + 150 * (data[from + 1] ?? 0) + 29 * (data[from + 2] ?? 0)) >> 8;
  return { width, height, pixels };
}

/** By quarter turns, anticlockwise. */
export function turned(grey: Grey, turns: number): Grey {
  if (turns === 0) return grey;
  const [width, height, pixels] = [grey.height, grey.width, new Uint8Array(grey.pixels.length)];
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) pixels[y * width + x] = grey.pixels[x * height + height - 1 - y] ?? 0;
  return turned({ width, height, pixels }, turns - 1);
}

/** White but for these boxes. */
export function keepingOnly(grey: Grey, boxes: readonly { x0: number; y0: number; x1: number; y1: number }[]): Grey {
  const pixels = new Uint8Array(grey.pixels.length).fill(255);
  for (const { x0, y0, x1, y1 } of boxes)
    for (let row = y0 * grey.width; row < y1 * grey.width; row += grey.width)
      pixels.set(grey.pixels.subarray(row + x0, row + x1), row + x0);
  return { ...grey, pixels };
}

const TILE = 100;
const SAMPLE_TILES = 5;
const CONTRAST = 40;

/** Counts the pixels at which a stroke begins or ends, and cuts out the square that has the most. */
export function survey({ width, height, pixels }: Grey): { edges: number; sample: Grey } {
  const [columns, rows] = [Math.ceil(width / TILE), Math.ceil(height / TILE)];
  const tiles = Array.from({ length: rows }, () => new Array<number>(columns).fill(0));
  for (const [row, counts] of tiles.entries())
    for (let y = row * TILE; y < Math.min(height, (row + 1) * TILE); y++)
      for (let x = 3, at = y * width + x; x < width; x++, at++) {
        const column = Math.floor(x / TILE);
        if (Math.abs((pixels[at] ?? 0) - (pixels[at - 3] ?? 0)) > CONTRAST) counts[column] = (counts[column] ?? 0) + 1;
      }
  const edgesIn = (part: number[][]): number => part.flat().reduce((a, b) => a + b, 0);
  let best = { left: 0, top: 0, edges: -1 };
  for (let row = 0; row <= Math.max(0, rows - SAMPLE_TILES); row++)
    for (let column = 0; column <= Math.max(0, columns - SAMPLE_TILES); column++) {
      const square = tiles.slice(row, row + SAMPLE_TILES).map((counts) => counts.slice(column, column + SAMPLE_TILES));
      if (edgesIn(square) > best.edges) best = { left: column * TILE, top: row * TILE, edges: edgesIn(square) };
    }
  const [across, down] = [
    Math.min(SAMPLE_TILES * TILE, width - best.left),
    Math.min(SAMPLE_TILES * TILE, height - best.top),
  ];
  const sample = { width: across, height: down, pixels: new Uint8Array(across * down) };
  for (let y = 0, from = best.top * width + best.left; y < down; y++, from += width)
    sample.pixels.set(pixels.subarray(from, from + across), y * across);
  return { edges: edgesIn(tiles), sample };
}
