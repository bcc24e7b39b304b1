// Checks logged requests, and their replies, against GitHub's published OpenAPI description.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { TOOLS } from '../../../scripts/tools.mjs';

const tools = createRequire(`${TOOLS}/`);

/** Real answers to almost any route, which the description lists for only a few. */
const UNDESCRIBED = [304, 403];

/** Returns a function from an entry of the simulator's `requests` to what is wrong with it. */
export function openApiCheck() {
  // The package's own index would load all ten descriptions.
  const file = tools.resolve('@octokit/openapi/generated/api.github.com.json');
  const { paths, components } = JSON.parse(readFileSync(file, 'utf8'));
  const description = { paths, components };
  for (const part of [paths, components.schemas]) fixNullable(part);

  const Ajv = tools('ajv');
  const ajv = new Ajv({ strict: false, allErrors: true, validateSchema: false, logger: false });
  tools('ajv-formats')(ajv);
  ajv.addSchema(description, 'github');

  const at = (keys) => keys.reduce((node, key) => node?.[key], description);
  const followed = (keys) => at(keys)?.$ref?.split('/').slice(1) ?? keys;
  const faults = (what, keys, value) => {
    if (!at(keys)) return [];
    const pointer = keys.map((key) => encodeURIComponent(String(key).replaceAll('/', '~1'))).join('/');
    const validate = ajv.getSchema(`github#/${pointer}`);
    return validate(value) ? [] : validate.errors.map((error) => `${what}${error.instancePath} ${error.message}`);
  };
  const bodyFaults = (what, keys, body) =>
    at(keys)
      ? faults(what, [...followed(keys), 'content', 'application/json', 'schema'], body)
      : [`${what} is not described`];

  const queryFaults = (operation, name, text) => {
    const parameters = (at(operation).parameters ?? []).map((_, index) =>
      followed([...operation, 'parameters', index]),
    );
    const keys = parameters.find((candidate) => at(candidate).in === 'query' && at(candidate).name === name);
    if (!keys) return [`?${name} is not described`];
    return faults(`?${name}`, [...keys, 'schema'], at(keys).schema.type === 'integer' ? Number(text) : text);
  };

  return ({ method, path, route = `${method} ${path}`, query = {}, body, status, reply }) => {
    const operation = ['paths', route.split(' ')[1], method.toLowerCase()];
    if (!at(operation)) return [`${route} is not described`];
    return [
      ...Object.entries(query).flatMap(([name, text]) => queryFaults(operation, name, text)),
      ...(body === undefined ? [] : bodyFaults('request', [...operation, 'requestBody'], body)),
      ...(UNDESCRIBED.includes(status)
        ? []
        : bodyFaults(`reply ${status}`, [...operation, 'responses', status], reply)),
    ].map((fault) => `${route}: ${fault}`);
  };
}

/** Ajv rejects `nullable` without `type`, and wants null listed in a nullable enum. */
function fixNullable(node) {
  if (node === null || typeof node !== 'object') return;
  for (const [key, child] of Object.entries(node)) if (!/^examples?$/.test(key)) fixNullable(child);
  if (typeof node.nullable !== 'boolean') return;
  if (node.nullable && node.enum && !node.enum.includes(null)) node.enum.push(null);
  if (node.type) return;
  const { nullable, ...rest } = node;
  for (const key of Object.keys(node)) delete node[key];
  Object.assign(node, nullable ? { anyOf: [{ type: 'null' }, rest] } : rest);
}
