import { describe, expect, test } from 'vitest';
import { eventsOf } from '../support/parse';
import { klogLine, linesOf } from './logs';

const INFO = klogLine('Version: v1.29.4');
const STACK = [
  '',
  'goroutine 1 [running]:',
  'main.(*server).run(0xc0)',
  '\t/src/main.go:4 +0x1',
  'created by main.main',
  '\t/src/main.go:2 +0x1',
];
const textsOf = (...lines) => eventsOf(linesOf(...lines)).map(({ text }) => text);

test.each([
  ['Error: unknown flag: --insecure-port', 'error'],
  ['error: failed to create listener: address already in use', 'error'],
  ['Error from server (NotFound): pods "api-1" not found', 'error'],
  ['[restful] 2026/05/09 16:49:06 log.go:33: swagger is available', 'info'],
  ['http-proxy: 2026/05/09 16:49:06 ERROR dial failed', 'error'],
  ['WARN[2026-05-09T16:49:06Z] disk almost full', 'warning'],
  ['kern:     err: [2026-05-09T16:49:06.016242704Z]: Out of memory', 'error'],
  ['[ 5120.300000] Out of memory: Killed process 900', 'info'],
  ['10.0.0.7 - - [09/May/2026:16:49:06 +0000] "GET / HTTP/1.1" 200', 'info'],
])('%s starts an event of its own, which is %s', (line, severity) => {
  expect(eventsOf(linesOf(INFO, line))).toMatchObject([{ text: INFO }, { text: line, severity }]);
});

test.each([
  '[-]etcd failed: reason withheld',
  'creationTimestamp: 2026-05-09T16:49:06Z',
  'Output: mount failed',
  '\tError: nested',
])('%s continues the message above', (line) => {
  expect(textsOf(INFO, line)).toEqual([`${INFO}\n${line}`]);
});

test("a command's usage stays with its error", () => {
  const error = [
    'Error: unknown flag: --x',
    'Usage:',
    '  kube-apiserver [flags]',
    '',
    'Generic flags:',
    '  --port int',
  ];

  expect(textsOf(...error, 'Error: again', 'Waiting for port 6443')).toEqual([
    error.join('\n'),
    'Error: again',
    'Waiting for port 6443',
  ]);
});

describe('what the next process writes', () => {
  test.each([
    [['panic: boom', 'over two lines', '[signal SIGSEGV: segmentation violation]', ...STACK, 'exit status 2']],
    [['SIGQUIT: quit', 'PC=0x47 m=0 sigcode=0', ...STACK, '', 'rax    0xca', 'rflags 0x286']],
    [[klogLine('no etcd', { level: 'F' }), ...STACK]],
    [['{"level":"panic","ts":"2026-05-09T16:49:05Z","msg":"wal is corrupt"}', ...STACK]],
  ])('is no part of a crash: %j', (crash) => {
    expect(textsOf(...crash, 'Copying the trust bundle', 'Waiting for port 6443')).toEqual([
      crash.join('\n'),
      'Copying the trust bundle',
      'Waiting for port 6443',
    ]);
  });

  const FATAL = klogLine('no etcd', { level: 'F' });

  test.each([
    ['a later envelope', [`2026-05-09T16:49:05Z stderr F ${FATAL}`, '2026-05-09T16:49:25Z stderr F Starting']],
    ['another process id', [`May 09 16:49:05 cp-1 k3s[12]: ${FATAL}`, 'May 09 16:49:05 cp-1 k3s[13]: Starting']],
    ["a shell's trace", [FATAL, '+ exec kube-apiserver']],
  ])('is known by %s', (_, lines) => {
    expect(eventsOf(linesOf(...lines))).toMatchObject([{ text: FATAL }, { severity: 'info' }]);
  });
});

test('an access line goes on after its stack', () => {
  const lines = [
    klogLine('GET /healthz: (1ms) 500'),
    ...STACK.slice(1),
    '',
    'logging error output: "failed"',
    ' [curl/8 10.0.0.5:41000]',
  ];

  expect(eventsOf(linesOf(...lines))).toMatchObject([{ status: 500, ip: '10.0.0.5' }]);
});

test.each([
  [[klogLine('apply failed: exit status 1'), 'stderr:', 'error: no such file']],
  [[klogLine('state: {Healthy:false Error:cannot connect'), 'Error: no socket Fix:}']],
])('an error that a message quotes stays in it: %j', (lines) => {
  expect(textsOf(...lines)).toEqual([lines.join('\n')]);
});
