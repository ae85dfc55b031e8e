import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

/**
 * For `npm install -g GIT_URL`, npm prepares a temporary clone with an inner `npm install`, which inherits `-g` and so
 * puts a link to the clone where the package belongs. npm would then unpack through that link, delete the clone and
 * report success. This puts the empty folder back, and touches nothing but a link to this very clone.
 */
export function mendGlobalInstall(root) {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInner } = process.env;
  if (!prefix || !name || isInner || !basename(root).startsWith('git-clone')) return;

  const target = join(prefix, 'lib/node_modules', name);
  if (existsSync(target) && realpathSync(target) === realpathSync(root)) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
