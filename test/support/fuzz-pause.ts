import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach } from 'vitest';

// vitest gives up on a progress report after a minute. This lets it finish before a long fuzz run blocks the thread.
if (process.env.FUZZ_RUNS) beforeEach(() => sleep(200));
