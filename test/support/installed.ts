import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The path of a program that a test needs, or undefined so that the test can be skipped. */
export function findInstalled(name) {
  return [...process.env.PATH.split(':'), '/usr/sbin'].map((folder) => join(folder, name)).find(existsSync);
}
