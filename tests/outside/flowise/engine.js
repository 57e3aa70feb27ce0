// Runs flows on Flowise's own Agentflow V2 engine, with its database, server and sandbox replaced.
// Usage: node engine.js FOLDER_OF_PACKAGES CASES.json
const Module = require('node:module');
const fs = require('node:fs');
const path = require('node:path');

const [packages, casesFile] = process.argv.slice(2).map((name) => path.resolve(name));
const server = path.join(packages, 'flowise/dist/utils');
const components = path.join(packages, 'flowise-components/dist');
const folders = { start: 'Start', condition: 'Condition', loop: 'Loop', iteration: 'Iteration', directReply: 'DirectReply' };
const componentNodes = Object.fromEntries(
  Object.entries(folders).map(([kind, name]) => [`${kind}Agentflow`, { filePath: `${components}/nodes/agentflow/${name}/${name}.js` }]),
);
const real = new Set([
  ...Object.values(componentNodes).map((node) => node.filePath),
  ...['buildAgentflow', 'index'].map((name) => `${server}/${name}.js`),
  ...['src/utils', 'nodes/agentflow/utils'].map((name) => `${components}/${name}.js`),
]);

/** @returns {any} a value that takes any use and does nothing */
function inert() {
  function nothing() {}
  return new Proxy(nothing, {
    get: (target, key) => {
      if (key === 'prototype') return target.prototype;
      if (key === Symbol.toPrimitive) return () => '';
      return key === 'then' ? undefined : inert();
    },
    apply: () => undefined,
    construct: () => ({}),
  });
}

const load = Module._load;
Module._load = (request, parent, ...rest) => {
  if (!real.has(parent?.filename) || ['lodash', 'turndown', 'json5', 'remove-markdown', 'path'].includes(request)) {
    return load(request, parent, ...rest);
  }
  if (request.endsWith('errors/utils')) return { getErrorMessage: (/** @type {Error} */ error) => error.message };
  const file = /^[./]/.test(request) ? Module._resolveFilename(request, parent) : '';
  return real.has(file) ? load(request, parent, ...rest) : inert();
};
console.error = () => {};

const { executeAgentFlow } = require(`${server}/buildAgentflow.js`);
const table = {
  find: async () => [],
  findBy: async () => [],
  findOne: async () => ({ id: 'run' }),
  findOneBy: async () => ({ id: 'run' }),
  create: () => ({ id: 'run' }),
  merge: () => {},
  save: async (/** @type {object} */ row) => row,
};

/**
 * @param {{flow: object, question: string}} given
 * @returns {Promise<object>} the nodes in the order in which they started, the reply and the state
 */
async function run({ flow, question }) {
  /** @type {string[]} */
  const started = [];
  const note = (/** @type {string} */ _, /** @type {{nodeId: string, status: string}} */ event) =>
    event.status === 'INPROGRESS' && started.push(event.nodeId);
  try {
    const result = await executeAgentFlow({
      componentNodes,
      incomingInput: { question },
      chatflow: { id: 'flow', flowData: JSON.stringify(flow) },
      chatId: 'chat',
      appDataSource: { getRepository: () => table },
      telemetry: inert(),
      sseStreamer: new Proxy({}, { get: (_, key) => (key === 'streamNextAgentFlowEvent' ? note : () => {}) }),
    });
    return { path: started, output: result.text, state: result.agentFlowExecutedData.at(-1).data.state };
  } catch (error) {
    return { path: started, error: String(error.stack) };
  }
}

(async () => {
  const results = [];
  for (const given of JSON.parse(fs.readFileSync(casesFile, 'utf8'))) results.push(await run(given));
  process.stdout.write(JSON.stringify(results));
})();
