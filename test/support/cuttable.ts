import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';

/** Another URL for a server, which `cut(true)` takes down and `cut(false)` brings back. */
export async function cuttable(target) {
  const url = new URL(target);
  const { hostname, port } = url;
  const sockets = new Set();
  let isCut = false;
  const server = createServer((socket) => {
    if (isCut) return void socket.destroy();
    sockets.add(socket);
    pipeline(socket, connect(port, hostname), socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  url.host = `127.0.0.1:${server.address().port}`;
  const cut = (now) => {
    isCut = now;
    if (isCut) for (const socket of sockets) socket.destroy();
  };
  return { url: url.href, cut };
}
