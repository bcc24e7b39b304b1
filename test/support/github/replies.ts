import { STATUS_CODES } from 'node:http';

/** Thrown by a route to answer with an error. */
export class Rejection extends Error {
  constructor(status, message = STATUS_CODES[status], { errors = undefined, headers = {} } = {}) {
    super(message);
    const body = { message, errors, documentation_url: 'https://docs.github.com/rest', status: String(status) };
    this.reply = { status, headers, body };
  }
}

export function invalid(resource, error) {
  return new Rejection(422, 'Validation Failed', { errors: [{ resource, ...error }] });
}

export function found(thing) {
  if (!thing) throw new Rejection(404);
  return thing;
}

export function checkText(resource, field, text, { required = false } = {}) {
  const limit = field === 'title' ? 256 : 65_536;
  if (required && !text?.trim()) throw invalid(resource, { field, code: 'missing_field' });
  if (text && [...text].length > limit) {
    throw invalid(resource, {
      field,
      code: 'custom',
      message: `${field} is too long (maximum is ${limit} characters)`,
    });
  }
}

export const ok = (body) => ({ status: 200, body });
export const created = (body) => ({ status: 201, body });

/** One page of the items. Its links go through /repositories/{id}, as GitHub's do. */
export function paged({ github, repo, path, query }, items, render, wrap = (list) => list) {
  const size = Math.min(Number(query.per_page ?? 30), github.maxPageSize);
  const page = Number(query.page ?? 1);
  const last = Math.ceil(items.length / size);
  const base = path.replace(/^\/repos\/[^/]+\/[^/]+/, `/repositories/${repo.id}`);
  const link = Object.entries({
    ...(page > 1 && { prev: page - 1, first: 1 }),
    ...(page < last && { next: page + 1, last }),
  })
    .map(([rel, to]) => `<${github.url}${base}?${new URLSearchParams({ ...query, page: to })}>; rel="${rel}"`)
    .join(', ');
  const body = wrap(items.slice((page - 1) * size, page * size).map((item) => render(item)));
  return { status: 200, headers: link ? { link } : {}, body };
}

/** Applies `since`, `sort` and `direction` to things with `createdAt` and `updatedAt`, given oldest first. */
export function ordered(items, { since, sort, direction }, defaultDirection) {
  const key = sort === 'updated' ? 'updatedAt' : 'createdAt';
  const sorted = items
    .filter((item) => !since || Date.parse(item.updatedAt) >= Date.parse(since))
    .sort((a, b) => Date.parse(a[key]) - Date.parse(b[key]));
  return (direction ?? defaultDirection) === 'desc' ? sorted.reverse() : sorted;
}
