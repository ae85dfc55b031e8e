import { run } from './cli/run';

const { argv, env, stdout, stderr } = process;

void run(argv.slice(2), { env, stdout, stderr }).then((code) => {
  process.exitCode = code;
});
