import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const OPTIONS = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert', '--use', 'abort='];

/**
 * Compiles each `src/…/NAME/assembly/index.ts`, with the `asconfig.json` beside it if there is one. The program, the
 * tests and the benchmark all get its bytes from `#wasm/NAME`.
 */
export async function compileWasm(root) {
  const entries = readdirSync(join(root, 'src'), { recursive: true }).filter((path) =>
    /assembly\/index\.ts$/.test(path),
  );
  for (const entry of entries) {
    const folder = dirname(join(root, 'src', entry));
    const output = join(root, 'build/wasm', `${basename(dirname(folder))}.js`);
    // The compiler takes seconds, so it runs only after a change.
    const heading = `// Compiled from src/${entry}, ${hashOf(folder)}\n`;
    if (existsSync(output) && readFileSync(output, 'utf8').startsWith(heading)) continue;

    const base64 = Buffer.from(await compile(folder)).toString('base64');
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, `${heading}export default Buffer.from('${base64}', 'base64');\n`);
  }
}

async function compile(folder) {
  const { main } = await import('assemblyscript/asc');
  let bytes;
  const { error, stderr } = await main(['index.ts', '--baseDir', folder, '--outFile', 'out.wasm', ...OPTIONS], {
    writeFile: (_name, contents) => void (bytes = contents),
  });
  if (error) throw new Error(`${folder} does not compile:\n${stderr}`);
  return bytes;
}

function hashOf(folder) {
  const hash = createHash('sha256').update(OPTIONS.join());
  for (const file of readdirSync(folder).sort()) hash.update(readFileSync(join(folder, file)));
  return hash.digest('hex');
}
