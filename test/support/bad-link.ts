import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const ONE_WAY_MS = 150;
const BYTES_PER_MS = 8;
const TICK_MS = 20;
/** Taken in turn, so that packets are cut at changing places. Pieces that are due on the same tick are joined. */
const PIECE_SIZES = [1, 7, 90, 3, 41, 200, 16];

/** A relay to a port on loopback that has a 300 ms round trip, carries 64 kbit/s, and splits and joins packets. */
export async function startBadLink(targetPort) {
  const sockets = [];
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    sockets.push(client, target);
    carry(client, target);
    carry(target, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    port: server.address().port,
    drop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Queues without limit, as the buffers along a real route seem to. */
function carry(from, to) {
  const queue = [];
  let idleAt = 0;
  let pieces = 0;
  from.on('data', (data) => {
    for (let start = 0; start < data.length;) {
      const bytes = data.subarray(start, (start += PIECE_SIZES[pieces++ % PIECE_SIZES.length]));
      idleAt = Math.max(idleAt, performance.now()) + bytes.length / BYTES_PER_MS;
      queue.push({ bytes, dueAt: idleAt + ONE_WAY_MS });
    }
  });
  from.on('error', () => from.destroy());

  const timer = setInterval(() => {
    const due = [];
    while (queue[0]?.dueAt <= performance.now()) due.push(queue.shift().bytes);
    if (due.length > 0 && to.writable) to.write(Buffer.concat(due));
    if (from.destroyed && queue.length === 0) to.end();
  }, TICK_MS);
  to.on('close', () => clearInterval(timer));
}
