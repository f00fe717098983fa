// Bundles the renderer, and lists the libraries that end up in it for the third-party notices.
import { build } from 'vite';

await build({ build: { license: { fileName: 'licences.json' } } });
