import { randomUUID } from 'node:crypto';
import { Rejection } from './replies.ts';

const SIGNATURE_LIFE_MS = 5 * 60_000;

/**
 * Uploads. Their URLs are on the simulator's own host and redirect to storage, which rejects a token.
 * A private image opens only by the signed link in `body_html`; a private document opens with a token.
 */
export class Attachments {
  /** What storage was asked: `{url, authorization}`. */
  storageRequests = [];
  #files = [];
  #github;

  constructor(github) {
    this.#github = github;
  }

  add(bytes, { name, type = 'application/octet-stream', private: isPrivate = false }) {
    const uuid = randomUUID();
    const place = name ? `files/${this.#github.nextId('file')}/${encodeURIComponent(name)}` : `assets/${uuid}`;
    const path = `/user-attachments/${place}`;
    this.#files.push({ uuid, path, bytes, type, isPrivate, isImage: !name });
    return this.#github.url + path;
  }

  /** A signed link into storage, as a job's log has. */
  store(text) {
    const file = { uuid: randomUUID(), bytes: text, type: 'text/plain' };
    this.#files.push(file);
    return this.#signedUrl(file);
  }

  isUpload({ path }) {
    return path.startsWith('/user-attachments/');
  }

  redirect({ path, login }) {
    const file = this.#files.find((candidate) => candidate.path === path);
    if (!file || (file.isPrivate && (file.isImage || !login))) return new Rejection(404).reply;
    return { status: 302, headers: { location: this.#signedUrl(file) } };
  }

  /** Enough of GitHub's rendering for its links to be found. */
  html(markdown) {
    const escaped = markdown.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    const signed = this.#files
      .filter((file) => file.isImage && file.isPrivate && markdown.includes(file.path))
      .map((file) => `<a href="${this.#signedUrl(file)}"><img src="${this.#signedUrl(file)}" alt=""></a>`);
    return `<p dir="auto">${escaped}${signed.join('')}</p>`;
  }

  serveStorage({ url, headers: { authorization } }, response) {
    this.storageRequests.push({ url, authorization });
    const file = this.#files.find(({ uuid }) => url.includes(uuid));
    const expiry = Number(/jwt=signed\.(\d+)/.exec(url)?.[1]);
    if (authorization) response.writeHead(400).end('Only one auth mechanism allowed');
    else if (!file || !(expiry > this.#github.clock())) response.writeHead(404).end('Not Found');
    else response.setHeader('content-type', file.type).end(file.bytes);
  }

  #signedUrl({ uuid }) {
    return `${this.#github.storageUrl}/1/1-${uuid}.png?jwt=signed.${this.#github.clock() + SIGNATURE_LIFE_MS}`;
  }
}
