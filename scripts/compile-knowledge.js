import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';

/** Only the tests and the reader need these. */
const LEFT_OUT = ['upstream', 'example', 'unlike'];

/** Joins the TOML files of `src/analysis/knowledge` into the module `#knowledge`, and checks what they say. */
export async function compileKnowledge(root) {
  const folder = join(root, 'src/analysis/knowledge');
  const output = join(root, 'build/knowledge.js');
  const json = JSON.stringify(readKnowledge(folder), (key, value) => (LEFT_OUT.includes(key) ? undefined : value), 1);
  const module = `export default ${json};\n`;
  if (existsSync(output) && readFileSync(output, 'utf8') === module) return;

  mkdirSync(join(root, 'build'), { recursive: true });
  writeFileSync(output, module);
  try {
    const { tsImport } = await import('tsx/esm/api');
    (await tsImport(join(folder, 'validate.ts'), import.meta.url)).checkKnowledge();
  } catch (error) {
    rmSync(output);
    throw error;
  }
}

export function readKnowledge(folder) {
  const read = (path) => parse(readFileSync(join(folder, path), 'utf8'));
  const rulesIn = (path) =>
    readdirSync(join(folder, path))
      .sort()
      .flatMap((name) => read(join(path, name)).rules);
  return {
    graph: read('graph.toml'),
    profiles: read('profiles.toml'),
    detected: read('detected.toml'),
    ...Object.assign(
      ...['components', 'landmarks', 'errors', 'targets', 'routine', 'blind-spots'].map((name) => read(`${name}.toml`)),
    ),
    causes: rulesIn('rules/causes'),
    symptoms: rulesIn('rules/symptoms'),
  };
}
