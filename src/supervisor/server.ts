import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server as Listener, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { createJSONRPCErrorResponse, JSONRPCErrorCode, JSONRPCErrorException, JSONRPCServer } from 'json-rpc-2.0';
import * as z from 'zod';
import type { LogLine } from '../overview/rows.ts';
import { tally } from '../overview/task-rows.ts';
import type { Environment } from '../processes/spawn.ts';
import { hasCode, messageOf, Refusal } from '../text/errors.ts';
import { Connection } from './connection.ts';
import { FAILED, REFUSED } from './framing.ts';
import { type Changes, type LogFilter, METHODS, type Method, type Params, type Result } from './protocol.ts';
import { socketPath, withAddress } from './socket-path.ts';

type Question = Exclude<Method, 'snapshot' | 'glance' | 'subscribe' | 'followLog'>;
type Answers = { [M in Question]: (params: Params<M>) => Result<M> | Promise<Result<M>> };

/** What stands behind the socket. The first two are synchronous, so that nothing falls between past and stream. */
export type Handlers = {
  snapshot(): Result<'snapshot'>;
  pastLog(filter: LogFilter, count: number): LogLine[];
  /** Awaited before each snapshot. */
  refresh?(): Promise<void>;
} & Answers;

export interface Server {
  readonly path: string;
  /** Makes the socket anew. Its clients stay connected. */
  listen(): Promise<void>;
  /** Sends changed rows to every subscriber. */
  publish(changes: Changes): void;
  /** Sends a line to every client that follows it. */
  log(line: LogLine): void;
  hasSubscribers(): boolean;
  close(): Promise<void>;
}

/** Listens on the home's socket, in place of whatever is there: the caller must be the home's only supervisor. */
export async function serve(env: Environment, handlers: Handlers): Promise<Server> {
  const path = socketPath(env);
  const rpc = methodsOf(handlers);
  const connections = new Set<Connection>();
  const listeners: Listener[] = [];
  const accept = (socket: Socket): void => {
    const connection = new Connection(socket);
    connections.add(connection);
    socket.on('close', () => connections.delete(connection));
    void connection.answer(async (request) => rpc.receiveJSON(request, connection));
  };
  // An earlier listener stays open, since closing it would delete the new socket.
  async function listen(): Promise<void> {
    const listener = createServer({ allowHalfOpen: true }, accept);
    listeners.push(listener);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    await withAddress(path, (address) => once(listener.listen(address), 'listening'));
    try {
      chmodSync(path, 0o600);
    } catch (error) {
      // Deleted already, which the supervisor fixes as it would later.
      if (!hasCode(error, 'ENOENT')) throw error;
    }
  }

  await listen();
  return {
    path,
    listen,
    publish(changes) {
      for (const connection of connections) connection.publish(changes);
    },
    log(line) {
      for (const connection of connections) connection.log(line);
    },
    hasSubscribers: () => [...connections].some((connection) => connection.subscribed),
    async close() {
      rmSync(path, { force: true });
      for (const connection of connections) connection.close();
      await Promise.all(listeners.map((listener) => new Promise((closed) => listener.close(closed))));
    },
  };
}

function methodsOf(handlers: Handlers): JSONRPCServer<Connection> {
  // Errors go to the client that asked, and the library would print them as well.
  const rpc = new JSONRPCServer<Connection>({ errorListener: () => {} });
  rpc.mapErrorToJSONRPCErrorResponse = (id, error) => createJSONRPCErrorResponse(id, codeOf(error), messageOf(error));

  const add = <M extends Method>(method: M, handle: (params: Params<M>, from: Connection) => unknown) =>
    rpc.addMethod(method, (raw, from) => {
      const params = METHODS[method].params.safeParse(raw ?? {});
      if (params.success) return handle(params.data as Params<M>, from);
      throw new JSONRPCErrorException(z.prettifyError(params.error), JSONRPCErrorCode.InvalidParams);
    });

  add('snapshot', async () => {
    await handlers.refresh?.();
    return handlers.snapshot();
  });
  add('glance', async ({ tasks: count }) => {
    await handlers.refresh?.();
    const { tasks, ...rest } = handlers.snapshot();
    return { ...rest, tasks: tasks.slice(0, count), tally: tally(tasks) };
  });
  add('subscribe', async (_, from) => {
    await handlers.refresh?.();
    const snapshot = handlers.snapshot();
    from.subscribe();
    return snapshot;
  });
  add('followLog', ({ past, ...filter }, from) => ({
    lines: handlers.pastLog(filter, past),
    stream: from.follow(filter),
  }));
  const forward = <M extends Question>(method: M, to: Answers): void => add(method, (params) => to[method](params));
  for (const method of Object.keys(METHODS)) if (!rpc.hasMethod(method)) forward(method as Question, handlers);
  return rpc;
}

function codeOf(error: unknown): number {
  if (error instanceof JSONRPCErrorException) return error.code;
  return error instanceof Refusal ? REFUSED : FAILED;
}
