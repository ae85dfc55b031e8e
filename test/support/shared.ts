import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** Real logs with known answers. They cannot be redistributed, so tests that need them skip where they are absent. */
export const SHARED_LOGS = process.env.KLOUPE_SHARED_LOGS ?? resolve(import.meta.dirname, '../../../shared/logs');

export const hasSharedLogs = existsSync(SHARED_LOGS);

export const sample = (name) => resolve(import.meta.dirname, '../../samples', name);
