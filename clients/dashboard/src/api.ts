// The server's RPCs as JSON over HTTP, typed by what buf generates from the protos.
import type * as v1 from "maitre/v1";
import { askForToken, storedToken } from "./token";

/** A request: any field may be left out. */
export type Sparse<Message> = Message extends readonly (infer Item)[]
  ? Sparse<Item>[]
  : Message extends object
    ? { [Field in keyof Message]?: Sparse<Message[Field]> }
    : Message;

type Request<Method> = Method extends (request: infer Message) => unknown ? Sparse<Message> : never;
type Reply<Method> = Method extends (request: never) => Promise<infer Message> ? Message : never;
type Streamed<Method> = Method extends (request: never) => AsyncIterable<infer Message>
  ? Message
  : never;

interface Status {
  code: number;
  message: string;
}

const PERMISSION_DENIED = 7;

class RpcError extends Error {
  constructor(readonly status: Status) {
    super(status.message);
  }
}

export function isDenied(error: unknown): boolean {
  return error instanceof RpcError && error.status.code === PERMISSION_DENIED;
}

async function post(path: string, request: unknown, signal?: AbortSignal): Promise<Response> {
  const token = storedToken();
  const response = await fetch(path, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(request),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Is maitre-server still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    await askForToken(token);
    return post(path, request, signal);
  }
  // A proxy's error is not JSON.
  const unknown = { code: 2, message: `The server answered with HTTP status ${response.status}.` };
  throw new RpcError((await response.json().catch(() => unknown)) as Status);
}

class Service<Methods> {
  constructor(private readonly name: string) {}

  async call<Name extends keyof Methods & string>(
    method: Name,
    request: Request<Methods[Name]>,
  ): Promise<Reply<Methods[Name]>> {
    return (await post(`maitre.v1.${this.name}/${method}`, request)).json();
  }

  /** Reads a stream to its end, or hangs up when `signal` aborts. */
  async collect<Name extends keyof Methods & string>(
    method: Name,
    request: Request<Methods[Name]>,
    signal?: AbortSignal,
  ): Promise<Streamed<Methods[Name]>[]> {
    const text = await (await post(`maitre.v1.${this.name}/${method}`, request, signal)).text();
    const lines = text.split("\n").filter(Boolean);
    return lines.map((line) => {
      const message = JSON.parse(line) as Streamed<Methods[Name]> & { error?: Status };
      if (message.error) throw new RpcError(message.error);
      return message;
    });
  }
}

export const datasets = new Service<v1.DatasetService>("DatasetService");
export const learning = new Service<v1.LearningService>("LearningService");
export const predictions = new Service<v1.PredictionService>("PredictionService");
export const results = new Service<v1.ResultService>("ResultService");

async function allPages<Page extends { nextPageToken: string }>(
  read: (request: { pageToken: string }) => Promise<Page>,
): Promise<Page[]> {
  let page = await read({ pageToken: "" });
  const pages = [page];
  while (page.nextPageToken) pages.push((page = await read({ pageToken: page.nextPageToken })));
  return pages;
}

export async function allDatasets(): Promise<v1.Dataset[]> {
  const pages = await allPages((request) => datasets.call("ListDatasets", request));
  return pages.flatMap((page) => page.datasets);
}

export async function allModels(): Promise<v1.Model[]> {
  const pages = await allPages((request) => results.call("ListModels", request));
  return pages.flatMap((page) => page.models);
}

export async function allEvaluations(): Promise<v1.Evaluation[]> {
  const pages = await allPages((request) => results.call("ListEvaluations", request));
  return pages.flatMap((page) => page.evaluations);
}
