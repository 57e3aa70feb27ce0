// Runs the grammar in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const path = "syntaxes/wf.tmLanguage.json";
const registry = new Registry({
  onigLib: loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm")).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar: async () => parseRawGrammar(readFileSync(path, "utf8"), path),
});

/** The innermost scope of each token's text, and whether anything is still open at the end. */
async function tokenize(text: string): Promise<{ scopes: Map<string, string | undefined>; isOpen: boolean }> {
  const grammar = await registry.loadGrammar("source.wf");
  assert(grammar);
  const scopes = new Map<string, string | undefined>();
  let stack = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    for (const token of tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    }
    stack = ruleStack;
  }
  return { scopes, isOpen: stack.depth > 1 };
}

test("max is a keyword in a loop's header and a function elsewhere", async () => {
  assert.equal((await tokenize("repeat max 3 { }")).scopes.get("max"), "keyword.control.limit.wf");
  assert.equal((await tokenize("let most = max(sizes)")).scopes.get("max"), "entity.name.function.wf");
});

test("a string holds expressions, and those hold strings", async () => {
  const { scopes, isOpen } = await tokenize('llm("# not {{ join(names, "}}") }} \\{{ 5s") # why');
  assert.equal(scopes.get("# not"), "string.quoted.double.wf");
  assert.equal(scopes.get("join"), "entity.name.function.wf");
  assert.equal(scopes.get("5s"), "string.quoted.double.wf");
  assert.equal(scopes.get("# why"), "comment.line.number-sign.wf");
  assert(!isOpen);
});

test("every example ends with nothing left open", async () => {
  const names = readdirSync("../../examples").filter((name) => name.endsWith(".wf"));
  assert(names.length > 0);
  for (const name of names) {
    assert(!(await tokenize(readFileSync(`../../examples/${name}`, "utf8"))).isOpen, name);
  }
});
