// Loaded into the program with --import, so that the benchmark can ask about it without its knowing.

import { renameSync, writeFileSync } from 'node:fs';
import process from 'node:process';

const path = `${process.env.HOME}/probe.json`;
let ownMicros = 0;

function writeReport() {
  const { user, system } = process.cpuUsage();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const report = {
    heapBytes: heapUsed + arrayBuffers,
    peakBytes: process.resourceUsage().maxRSS * 1024,
    // Without what the probe itself has used.
    cpuMs: (user + system - ownMicros) / 1000,
  };
  writeFileSync(`${path}.part`, JSON.stringify(report));
  renameSync(`${path}.part`, path);
  const own = process.cpuUsage({ user, system });
  ownMicros += own.user + own.system;
}

process.on('SIGUSR2', writeReport).on('exit', writeReport);
