import type { Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';

const LENGTH_BYTES = 4;

export interface Call {
  id: number;
  method: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  value?: unknown;
  error?: string;
}

export function send(socket: Socket, message: Call | Reply): void {
  const body = serialize(message);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(body.length);
  if (socket.writable) socket.write(Buffer.concat([length, body]));
}

export function receive<Message>(socket: Socket, onMessage: (message: Message) => void): void {
  let length: number | undefined;
  socket.on('readable', () => {
    for (let bytes = socket.read(length ?? LENGTH_BYTES); bytes; bytes = socket.read(length ?? LENGTH_BYTES)) {
      // Only a socket that has ended gives less than was asked for.
      if (bytes.length < (length ?? LENGTH_BYTES)) return;
      if (length !== undefined) onMessage(deserialize(bytes));
      length = length === undefined ? bytes.readUInt32LE() : undefined;
    }
  });
}
