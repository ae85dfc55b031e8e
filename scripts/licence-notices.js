import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The licence of kloupe and of each package in the `outputs` of esbuild's metafile. */
export function licenceNotices(root, outputs) {
  const files = Object.values(outputs).flatMap(({ inputs }) =>
    Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0),
  );
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  const namesByText = new Map();
  for (const folder of [root, ...[...folders].sort().map((folder) => join(root, folder))]) {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const text = licenceOf(folder, name).trim();
    namesByText.set(text, [...(namesByText.get(text) ?? []), `${name} ${version}`]);
  }
  return [...namesByText].map(([text, names]) => `==== ${names.join(', ')} ====\n\n${text}\n`).join('\n');
}

function licenceOf(folder, name) {
  const file = readdirSync(folder).find((file) => /^(licen[cs]e|copyright)/i.test(file));
  if (file) return readFileSync(join(folder, file), 'utf8');
  // Yoga is published without its licence file, whose text is React's: both are Meta's, under the MIT licence.
  if (name === 'yoga-layout') return licenceOf(join(folder, '../react'), 'react');
  if (name === '@tootallnate/zstd-wasm') return readFileSync(join(folder, 'c/ZSTD-LICENSE'), 'utf8');
  if (name === 'xz-decompress') {
    return /^\/\*![^]*?\*\//.exec(readFileSync(join(folder, 'dist/package/xz-decompress.js'), 'utf8'))[0];
  }
  throw new Error(`${name} has no licence file to include.`);
}
