// @ts-check

/**
 * Runs a program, and gives how it ended as JSON.
 * @param {"Script" | "Body" | "Main"} form
 * @param {string} source
 * @param {string} argumentsJson
 * @param {(text: string) => boolean} print Gives whether the run goes on.
 * @param {(what: string) => void} lack Stops the run: the sandbox does not have this.
 * @returns {Promise<string>}
 */
async (form, source, argumentsJson, print, lack) => {
  const { parse, stringify } = JSON;
  const AsyncFunction = (async () => {}).constructor;
  // biome-ignore lint/security/noGlobalEval: running the program is the job of this file
  const evaluate = eval;

  /** @param {string} what */
  const stop = (what) => {
    lack(what);
    throw new Error(what);
  };
  /** @param {unknown[]} values */
  const log = (...values) => {
    const words = values.map((value) => (typeof value === "object" ? stringify(value) : String(value)));
    if (!print(`${words.join(" ")}\n`)) throw new Error("too much is printed");
  };

  const ofNode = "Blob Buffer FormData Intl TextDecoder TextEncoder URL URLSearchParams AbortController crypto fetch process setInterval setTimeout";
  for (const name of ofNode.split(" ")) {
    Object.defineProperty(globalThis, name, { get: () => stop(`\`${name}\``), configurable: true });
  }
  Object.assign(globalThis, {
    console: { log, info: log, debug: log, warn() {}, error() {} },
    module: { exports: {} },
    require: (/** @type {string} */ name) => stop(`the module \`${name}\``),
    structuredClone: (/** @type {unknown} */ value) => parse(stringify(value)),
  });

  try {
    const given = parse(argumentsJson);
    if (form !== "Main") Object.assign(globalThis, given);
    const result =
      form === "Script" ? evaluate(source)
      : form === "Body" ? await AsyncFunction(source)()
      : await (await AsyncFunction(`${source}\n;return main`)())(given);
    return `{"result":${stringify(result) ?? "null"}}`;
  } catch (error) {
    const imported = /^ReferenceError: could not load module '(.*)'/.exec(String(error));
    if (imported) lack(`the module \`${imported[1]}\``);
    return stringify({ raised: String(error) });
  }
};
