// Loaded into the explorer with --import, so that the benchmark can ask about it without the program knowing.

import { renameSync, writeFileSync } from 'node:fs';
import process from 'node:process';

const path = process.env.PROBE_FILE;

process.on('SIGUSR2', () => {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const report = {
    heapBytes: heapUsed + arrayBuffers,
    peakBytes: process.resourceUsage().maxRSS * 1024,
    idleMs: globalThis.performance.eventLoopUtilization().idle,
  };
  writeFileSync(`${path}.part`, JSON.stringify(report));
  renameSync(`${path}.part`, path);
});
